import pytest

from tests.crawl.conftest import crawl, crawl_module, serve, serve_module  # noqa: F401


@pytest.fixture(scope="session")
def browser():
    pytest.importorskip("playwright")
    from scrapy.settings import Settings

    from titlespider.errors import UserError
    from titlespider.render.browser import find_browser

    try:
        return find_browser(Settings())
    except UserError as error:
        pytest.skip(str(error))
