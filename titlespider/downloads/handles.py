"""libcurl's handles: the options that they all have, and those of one request."""

import re

import pycurl
from scrapy import Request
from scrapy.settings import BaseSettings

from titlespider.downloads import trust
from titlespider.downloads.addresses import as_address
from titlespider.downloads.proxies import looks_up_names
from titlespider.downloads.routes import Route

_AROUND_TARGET = re.compile(r"^[^/]*//[^/?#]*/?|#.*")


def new_handle(settings: BaseSettings, chain: bytes | None = None) -> pycurl.Curl:
    """`chain` is a completed certificate chain, to stand in for the bundle."""
    curl = pycurl.Curl()
    curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
    curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
    curl.setopt(pycurl.NOSIGNAL, True)
    curl.setopt(pycurl.NOPROXY, "")  # the router has applied no_proxy already
    curl.setopt(pycurl.BUFFERSIZE, 64 * 1024)
    curl.setopt(pycurl.LOW_SPEED_LIMIT, 1)
    # libcurl goes through all its addresses after each transfer, and `aim` gives them afresh.
    curl.setopt(pycurl.DNS_CACHE_TIMEOUT, 5)
    curl.setopt(pycurl.CAINFO, trust.bundle())
    curl.setopt(pycurl.PROXY_CAINFO, trust.bundle())
    # With a folder of authorities as well, libcurl reloads the file for every handshake.
    curl.unsetopt(pycurl.CAPATH)
    if chain:
        curl.setopt(pycurl.CAINFO_BLOB, chain)
        # Or libcurl would take each link for a root, and skip the limits set on it from above.
        curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN)
    if folders := trust.folders():
        curl.setopt(pycurl.PROXY_CAPATH, folders)
    if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        curl.setopt(pycurl.SSL_VERIFYPEER, 0)
        curl.setopt(pycurl.SSL_VERIFYHOST, 0)
    if source := settings["DOWNLOAD_BIND_ADDRESS"]:
        curl.setopt(pycurl.INTERFACE, source if isinstance(source, str) else source[0])
    return curl


def aim(curl: pycurl.Curl, request: Request, route: Route, timeout: float) -> None:
    curl.setopt(pycurl.URL, request.url)
    curl.setopt(pycurl.TIMEOUT_MS, int(timeout * 1000))
    curl.setopt(pycurl.PROXY, route.proxy)
    if route.proxy:
        login = request.headers.get(b"Proxy-Authorization")
        curl.setopt(pycurl.PROXYHEADER, [b"Proxy-Authorization: " + login] if login else [])
    if not looks_up_names(route.proxy) and not as_address(route.host):
        # Connect to the addresses that were judged; "+" lets libcurl forget them later.
        pinned = ",".join(f"[{a}]" if a.version == 6 else str(a) for a in route.addresses)
        curl.setopt(pycurl.RESOLVE, [f"+{route.host}:{route.port}:{pinned}"])


def target_of(request: Request) -> str:
    """The path and query, spelled exactly as in the URL."""
    return "/" + _AROUND_TARGET.sub("", request.url)


def header_lines(request: Request) -> list[bytes]:
    return [
        b"%b: %b" % (name, value.translate(None, b"\r\n\0"))
        for name, values in dict.items(request.headers)
        if name.lower() != b"proxy-authorization"
        for value in values
    ]
