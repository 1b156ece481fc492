"""What libcurl's codes say of a failed transfer."""

import re

import pycurl

# OpenSSL's own code reaches us only inside the message, as in "error:0A000126:SSL routines".
_OPENSSL_CODE = re.compile(r"error:([0-9A-F]{8}):")
_UNEXPECTED_EOF = 0x0A000126
_NO_RFC_5746 = 0x0A000152
# After the handshake, no code tells this from a response that libcurl could not parse.
_NO_GOODBYE = "close_notify"
_OUR_OWN = (pycurl.E_FAILED_INIT, pycurl.E_UNKNOWN_OPTION, pycurl.E_SSL_CACERT_BADFILE)
_BAD_HTTP = (
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_FTP_WEIRD_SERVER_REPLY,  # of any protocol, despite the name
    pycurl.E_BAD_CONTENT_ENCODING,
    100,  # CURLE_TOO_LARGE, of a header
)
_TLS = (pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION)


class CurlError(Exception):
    """A pycurl.error, with the codes that its handle forgets at the next transfer."""

    def __init__(
        self, error: pycurl.error, curl: pycurl.Curl, proxy: str, *, connected: bool
    ) -> None:
        super().__init__(*error.args)
        self.code = int(error.args[0])
        self.connected = connected
        found = _OPENSSL_CODE.search(str(error.args[-1]))
        self.openssl_code = int(found[1], 16) if found else None
        self.errno: int = curl.getinfo(pycurl.OS_ERRNO)
        self.tunnel_status: int = curl.getinfo(pycurl.HTTP_CONNECTCODE)
        untrusted = self.code == pycurl.E_PEER_FAILED_VERIFICATION
        self.verify_code: int | None = curl.getinfo(pycurl.SSL_VERIFYRESULT) if untrusted else None
        # TLS is with the site once a tunnel stands, and SOCKS has no TLS of its own.
        tunnelled = self.tunnel_status // 100 == 2 or proxy.lower().startswith("socks")
        self.at_proxy = bool(proxy) and not connected and not (tunnelled and self.code in _TLS)

    @property
    def timed_out(self) -> bool:
        return self.code == pycurl.E_OPERATION_TIMEDOUT

    @property
    def is_our_own(self) -> bool:
        """Whether every other site would fail like this too."""
        return self.code in _OUR_OWN

    @property
    def is_abrupt_close(self) -> bool:
        return self.openssl_code == _UNEXPECTED_EOF or _NO_GOODBYE in str(self)

    @property
    def is_old_tls(self) -> bool:
        return self.openssl_code == _NO_RFC_5746 and not self.at_proxy

    @property
    def is_bad_http(self) -> bool:
        # A failure to receive that is neither the system's nor OpenSSL's is libcurl's parser's.
        by_parser = self.code == pycurl.E_RECV_ERROR and not (self.errno or self.openssl_code)
        return self.connected and not self.is_abrupt_close and (by_parser or self.code in _BAD_HTTP)
