"""The one place where whatever went wrong becomes an outcome and a sentence."""

import re
import socket
from http import HTTPStatus

import pycurl
from scrapy import exceptions

from titlespider.items import Outcome
from titlespider.lists.urls import InvalidUrl


class NoPage(Exception):
    """Why an entry has no page.

    `passing`: another try may succeed. `unreached`: the site was never spoken to, so its other
    pages would fail in the same way.
    """

    def __init__(
        self, outcome: Outcome, detail: str, *, passing: bool = False, unreached: bool = False
    ) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.passing = passing
        self.unreached = unreached

    def again(self) -> "NoPage":
        """The same failure for another entry. A copy, since a raised one grows its traceback."""
        return NoPage(self.outcome, self.detail, passing=self.passing, unreached=self.unreached)


_STATUS_ADVICE = {
    401: "the page needs a user name and password",
    403: "the site does not allow access to this page",
    404: "there is no page at this address",
    407: "the proxy needs a user name and password",
    410: "the page has been removed",
    429: "the site wants fewer requests, so try again later",
    451: "the page is withheld for legal reasons",
}
# Words of OpenSSL's messages, and what they say of the site's certificate.
_CERTIFICATE_FAULTS = {
    "expired": "has expired",
    "not yet valid": "is not valid yet",
    "self-signed": "is self-signed",
    "subject name": "is for a different name",
    "local issuer": "comes from an unknown authority, or its chain is incomplete",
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


def of_curl(error: pycurl.error, *, connected: bool, proxied: bool) -> NoPage:
    code, message = error.args[0], str(error.args[-1]).lower()
    if code == pycurl.E_OPERATION_TIMEDOUT:
        detail = _NO_ANSWER if connected else "The site did not accept a connection in time."
        return NoPage(Outcome.TIMEOUT, detail, unreached=not connected)
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        faults = (fault for words, fault in _CERTIFICATE_FAULTS.items() if words in message)
        detail = f"The site's security certificate {next(faults, 'cannot be trusted')}."
        return NoPage(Outcome.TLS_ERROR, detail, unreached=True)
    if code == pycurl.E_SSL_CACERT_BADFILE:
        detail = "No certificate can be checked, because the file in SSL_CERT_FILE is unreadable."
        return NoPage(Outcome.TLS_ERROR, detail, unreached=True)
    if code == pycurl.E_SSL_CONNECT_ERROR:
        cut_off = "reset" in message or "eof" in message
        return NoPage(Outcome.TLS_ERROR, _NO_HTTPS, passing=cut_off, unreached=True)
    if code == pycurl.E_COULDNT_RESOLVE_HOST:
        return NoPage(Outcome.DNS_ERROR, _NO_SUCH_HOST, unreached=True)
    if code == pycurl.E_URL_MALFORMAT:
        return NoPage(Outcome.INVALID_URL, "This is not a well-formed web address.")
    if proxied and not connected:
        # Not libcurl's own words, which can quote the proxy's password.
        answer = re.search(r"response (\d{3})", message)
        cause = f"it answered {answer[1]}" if answer else "check its address and password"
        detail = f"The proxy could not be used to reach the site; {cause}."
        return NoPage(Outcome.CONNECTION_ERROR, detail, passing=True, unreached=True)
    if code in _UNSENT:
        return NoPage(Outcome.CONNECTION_ERROR, _NO_CONNECTION, passing=True, unreached=True)
    return NoPage(Outcome.CONNECTION_ERROR, _HUNG_UP, passing=True, unreached=not connected)


def of_exception(error: BaseException) -> NoPage:
    """Also for what a user's own handler or middleware raises."""
    match error:
        case NoPage():
            return error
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
        case ConnectionError() | exceptions.DownloadFailedError():
            return NoPage(Outcome.CONNECTION_ERROR, _HUNG_UP, passing=True)
        case exceptions.IgnoreRequest():
            reason = f" ({error})" if str(error) else ""
            return NoPage(Outcome.UNREADABLE, f"A Scrapy component skipped this address{reason}.")
    cause = f"{type(error).__name__}: {error}"[:200]
    return NoPage(Outcome.UNREADABLE, f"The page could not be read ({cause}).")
