"""The site that the version 1 files were crawled from. Its address is in them, so it is fixed."""

from tests.crawl.sites import page, redirect, reply
from tests.store.sites import tagged

ADDRESS, PORT = "127.7.0.1", 17016
URL = f"http://{ADDRESS}:{PORT}"
PATHS = ["/tagged", "/plain", "/edited", "/moved", "/gone", "/outage", "/plain"]
TOKEN = "s3cr3tT0ken"
URLS = [*(URL + path for path in PATHS), f"http://{TOKEN}@{ADDRESS}:{PORT}/private", "no address"]
LIST = "id,url\n" + "".join(f"{n:02},{url}\n" for n, url in enumerate(URLS))


def routes():
    return {
        "/tagged": tagged(page("Tagged", "Café au lait.")),
        "/moved": redirect("/plain", 301),
        "/gone": reply(status=404),
        "*": page("Plain", "Tea costs 4 pounds."),
    }
