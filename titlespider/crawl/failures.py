"""The one place where whatever went wrong becomes an outcome and a sentence."""

import socket
import ssl
from collections.abc import Sequence
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address
from typing import Self

import pycurl
from scrapy import exceptions

from titlespider.crawl.curl_error import CurlError
from titlespider.items import Outcome
from titlespider.lists.urls import InvalidUrl


class NoPage(Exception):
    """Why an entry has no page.

    `passing`: another try may succeed. `unreached`: the site was never spoken to, so its other
    pages would fail in the same way. `bad_certificate`: the site has https, and it is not trusted.
    """

    resolver_is_down = False  # other names got no answer either
    addresses: Sequence[IPv4Address | IPv6Address] = ()  # the site's, if we went there directly

    def __init__(
        self,
        outcome: Outcome,
        detail: str,
        *,
        passing: bool = False,
        unreached: bool = False,
        bad_certificate: bool = False,
    ) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.passing = passing
        self.unreached = unreached
        self.bad_certificate = bad_certificate

    @classmethod
    def like(cls, failure: "NoPage") -> Self:
        """A copy, since a raised exception grows its traceback."""
        copy = cls(failure.outcome, failure.detail)
        vars(copy).update(vars(failure))
        return copy


class RobotsFailure(NoPage):
    """The site's robots.txt could not be fetched."""

    status: int | None = None


class GivenUp(NoPage):
    """An earlier request to the site failed like this, so this one was not made."""


_STATUS_ADVICE = {
    401: "the page needs a user name and password",
    403: "the site does not allow access to this page",
    404: "there is no page at this address",
    407: "the proxy needs a user name and password",
    410: "the page has been removed",
    429: "the site wants fewer requests, so try again later",
    451: "the page is withheld for legal reasons",
}
# OpenSSL's X509_V_ERR codes.
UNKNOWN_ISSUER = (2, 20, 21)
_SELF_SIGNED, _UNKNOWN_ROOT = 18, 19
_CERTIFICATE_FAULTS = {
    9: "is not valid yet",
    10: "has expired",
    _SELF_SIGNED: "is self-signed",
    _UNKNOWN_ROOT: "comes from an unknown authority",
    **dict.fromkeys(UNKNOWN_ISSUER, "comes from an unknown authority, or its chain is incomplete"),
    # libcurl compares the names itself, and leaves the code at 0 or 1.
    **dict.fromkeys([0, 1, 62, 64], "is for a different name"),
}
_UNSENT = (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_INTERFACE_FAILED)
_NO_ANSWER = "The site did not answer in time."
_NO_SUCH_HOST = "No site has this name; check the spelling of the address."
_NO_CONNECTION = "The site refused the connection or could not be reached."
_NO_HTTPS = "No secure connection could be made; the site has no https, or an outdated kind."
_HUNG_UP = "The site closed the connection without sending a page."


def of_status(status: int) -> NoPage:
    try:
        name = f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        name = str(status)
    usual = "the site has a problem of its own" if status >= 500 else "it gave no page"
    advice = _STATUS_ADVICE.get(status, usual)
    return NoPage(Outcome.HTTP_ERROR, f"The site answered {name}: {advice}.")


def of_libcurl(error: Exception) -> str:
    """The sentence that ends a run in which libcurl cannot work."""
    if isinstance(error, CurlError) and error.code == pycurl.E_SSL_CACERT_BADFILE:
        return "No certificate can be checked, because the file in SSL_CERT_FILE is unreadable."
    return f"Nothing can be downloaded, because libcurl does not work here ({error.args[-1]})."


def is_from_unknown_authority(error: Exception | None) -> bool:
    """Whether a longer chain, or a root from another store, might make the site trusted."""
    if isinstance(error, CurlError) and error.at_proxy:
        return False
    codes = (*UNKNOWN_ISSUER, _SELF_SIGNED, _UNKNOWN_ROOT)
    return getattr(error, "verify_code", None) in codes


def _of_certificate(verify_code: int) -> NoPage:
    fault = _CERTIFICATE_FAULTS.get(verify_code, "cannot be trusted")
    detail = f"The site's security certificate {fault}."
    return NoPage(Outcome.TLS_ERROR, detail, unreached=True, bad_certificate=True)


def _of_proxy(error: CurlError) -> NoPage:
    # Not libcurl's own words, which can quote the proxy's password.
    untrusted = error.code == pycurl.E_PEER_FAILED_VERIFICATION
    if untrusted:
        cause = "its own security certificate cannot be trusted"
    elif error.tunnel_status:
        cause = f"it answered {error.tunnel_status}"
    else:
        cause = "check its address and password"
    detail = f"The proxy could not be used to reach the site; {cause}."
    return NoPage(Outcome.CONNECTION_ERROR, detail, passing=not untrusted, unreached=True)


def _of_curl(error: CurlError) -> NoPage:
    code, connected = error.code, error.connected
    if error.timed_out:
        detail = _NO_ANSWER if connected else "The site did not accept a connection in time."
        return NoPage(Outcome.TIMEOUT, detail, unreached=not connected)
    if code == pycurl.E_COULDNT_RESOLVE_HOST:
        return NoPage(Outcome.DNS_ERROR, _NO_SUCH_HOST, unreached=True)
    if code == pycurl.E_URL_MALFORMAT:
        return NoPage(Outcome.INVALID_URL, "This is not a well-formed web address.")
    if error.at_proxy:
        return _of_proxy(error)
    if error.verify_code is not None:
        return _of_certificate(error.verify_code)
    if code == pycurl.E_SSL_CONNECT_ERROR:
        cut_off = error.is_abrupt_close or not error.openssl_code
        return NoPage(Outcome.TLS_ERROR, _NO_HTTPS, passing=cut_off, unreached=True)
    if code in _UNSENT:
        return NoPage(Outcome.CONNECTION_ERROR, _NO_CONNECTION, passing=True, unreached=True)
    return NoPage(Outcome.CONNECTION_ERROR, _HUNG_UP, passing=True, unreached=not connected)


def of_exception(error: BaseException) -> NoPage:
    """Also for what a user's own handler or middleware raises."""
    match error:
        case NoPage():
            return error
        case CurlError():
            return _of_curl(error)
        case ssl.SSLCertVerificationError():
            return _of_certificate(error.verify_code)
        case ssl.SSLError():
            return NoPage(Outcome.TLS_ERROR, _NO_HTTPS, unreached=True)
        case exceptions.DownloadConnectionRefusedError(__cause__=ssl.SSLError() as wrapper):
            return of_exception(wrapper.__cause__ or wrapper)  # as Scrapy's aiohttp handler has it
        case InvalidUrl():
            return NoPage(Outcome.INVALID_URL, str(error))
        case socket.gaierror(errno=socket.EAI_AGAIN):
            detail = "The site's name could not be looked up; check your connection and try again."
            return NoPage(Outcome.DNS_ERROR, detail, passing=True, unreached=True)
        case socket.gaierror() | exceptions.CannotResolveHostError():
            return NoPage(Outcome.DNS_ERROR, _NO_SUCH_HOST, unreached=True)
        case TimeoutError() | exceptions.DownloadTimeoutError():
            return NoPage(Outcome.TIMEOUT, _NO_ANSWER)
        case exceptions.DownloadConnectionRefusedError():
            return NoPage(Outcome.CONNECTION_ERROR, _NO_CONNECTION, passing=True, unreached=True)
        case (
            ConnectionError()
            | exceptions.DownloadFailedError()
            | exceptions.ResponseDataLossError()
        ):
            return NoPage(Outcome.CONNECTION_ERROR, _HUNG_UP, passing=True)
        case exceptions.IgnoreRequest():
            reason = f" ({error})" if str(error) else ""
            return NoPage(Outcome.UNREADABLE, f"A Scrapy component skipped this address{reason}.")
    cause = f"{type(error).__name__}: {error}"[:200]
    return NoPage(Outcome.UNREADABLE, f"The page could not be read ({cause}).")
