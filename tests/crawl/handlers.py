"""Download handlers and event loops that a user might put in place of ours."""

from ipaddress import ip_address

import pycurl
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response


class Unknown(BaseDownloadHandler):
    async def download_request(self, request):
        raise AssertionError("nothing may be fetched")


class Rebound(BaseDownloadHandler):
    """Its own look-up gave another address than the one that was judged."""

    fetches_only_the_url = True

    async def download_request(self, request):
        body = b"<title>Inside</title>"
        return Response(request.url, body=body, ip_address=ip_address("127.0.0.1"))


class RefusedLoop:
    """pycurl then behaves as it does on Windows' default event loop."""

    def __init__(self):
        def refuse(multi, curl):
            raise RuntimeError("AsyncCurlMulti requires a selector-style event loop")

        pycurl.AsyncCurlMulti.add_handle = refuse


class FlagsAsTitle:
    def process_response(self, request, response):
        return response.replace(body=f"<title>flags {' '.join(response.flags)}</title>".encode())
