"""The download handler for pages saved in a folder."""

import mimetypes
from pathlib import Path

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Visit
from titlespider.downloads.transfer import size_limit
from titlespider.items import Outcome

# Python's own table: the machine's would make rows differ from one machine to the next.
_TYPES = mimetypes.MimeTypes()


class SavedPageHandler(BaseDownloadHandler):
    lazy = True

    async def download_request(self, request: Request) -> Response:
        # The path comes from the folder's listing, never from a URL that someone could write.
        path = Visit.of(request).entry.path
        if path is None:
            raise NoPage(Outcome.INVALID_URL, "Only http and https addresses are fetched.")
        limit = size_limit(request, self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        try:
            with Path(path).open("rb") as file:
                body = file.read(limit + 1)  # one more, so that it is seen to be cut
        except OSError as error:
            detail = f"The file could not be opened: {error.strerror}."
            raise NoPage(Outcome.UNREADABLE, detail) from None
        # Only HTML's own endings are believed: a saved index.php or page.pl is a page too.
        media_type = _TYPES.types_map[True].get(Path(path).suffix.lower())
        headers = {"Content-Type": media_type} if media_type == "text/html" else None
        request.meta["dont_cache"] = True
        return Response(request.url, headers=headers, body=body)
