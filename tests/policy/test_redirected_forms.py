"""What becomes of a user's own form, such as a login, when it is redirected."""

from types import SimpleNamespace

import pytest
from scrapy import FormRequest
from scrapy.http import Response
from scrapy.settings import Settings

from titlespider.middlewares.redirects import Redirects


@pytest.mark.parametrize(
    ("status", "is_sent_on"),
    [(200, False), (301, False), (302, False), (303, False), (307, True), (308, True)],
)
def test_a_form_is_sent_on_only_where_a_browser_would(status, is_sent_on):
    form = FormRequest("http://a.test/login", formdata={"password": "hunter2"})
    headers = {"Location": "http://b.test/", "Refresh": "0; url=http://b.test/"}
    redirects = Redirects(SimpleNamespace(settings=Settings()))
    onward = redirects.process_response(form, Response(form.url, status, headers))
    assert onward.url == "http://b.test/"
    assert (onward.method, onward.body, "Content-Type" in onward.headers) == (
        ("POST", form.body, True) if is_sent_on else ("GET", b"", False)
    )
