from threading import Event

import pytest

from tests.crawl import conftest
from tests.crawl.sites import named_by_path

crawl, serve = conftest.crawl, conftest.serve


@pytest.fixture
def halting(serve):
    """A site whose /held/ pages wait until it is `released`."""

    def route(request):
        if "held" in request.path:
            site.released.wait(30)
        return named_by_path(request)

    site = serve(route)
    site.released = Event()
    site.listed = [*site.urls(5), f"{site.url}/held/1", f"{site.url}/held/2"]
    yield site
    site.released.set()
