"""Completes a certificate chain that libcurl could not follow to an authority in its bundle.

A server may leave out an intermediate certificate, which browsers fetch from the address in the
certificate that it signed (RFC 5280, section 4.2.2.1). Or the root may be in a store other than
the bundle. Nothing fetched is trusted: it only serves as a link to a root that we already have.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property

from cachetools import TTLCache
from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from OpenSSL import crypto

from titlespider.crawl.failures import UNKNOWN_ISSUER, NoPage
from titlespider.downloads import trust

_MAX_MISSING = 3
_MAX_ADDRESSES = 2
_MAX_IN_FILE = 16
_FAILURE_SECONDS = 60
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME
_MALFORMED = (crypto.Error, ValueError, x509.InvalidVersion, x509.DuplicateExtension)

Download = Callable[[str], Awaitable[bytes]]


class Chains:
    def __init__(self) -> None:
        self._issuers = TTLCache[tuple[str, bool], asyncio.Task[list[crypto.X509]]](256, 86400)

    async def complete(
        self, sent: list[bytes], download: Download, *, public: bool
    ) -> bytes | None:
        """The chain above the server's own certificate, in PEM, if it ends at a trusted root.

        `public` says whether `download` is kept to public addresses.
        """
        known = [certificate for data in sent for certificate in _read(data)]
        if not known:
            return None
        chain = self._follow(known)
        for _ in range(_MAX_MISSING):
            if not isinstance(chain, crypto.X509):
                break
            for url in _issuer_urls(chain):
                if found := await self._issuers_at(url, download, public):
                    known += found
                    break
            else:
                return None
            chain = self._follow(known)
        if not isinstance(chain, list):
            return None
        return b"".join(
            crypto.dump_certificate(crypto.FILETYPE_PEM, each) for each in chain[1:] or chain
        )

    def _follow(self, known: list[crypto.X509]) -> list[crypto.X509] | crypto.X509 | None:
        """The verified chain, or else the certificate whose issuer is missing, if that is why."""
        own, *links = known
        try:
            return crypto.X509StoreContext(self._roots, own, links).get_verified_chain()
        except crypto.X509StoreContextError as error:
            is_missing = error.errors[0] in UNKNOWN_ISSUER
            return error.certificate if is_missing else None

    @cached_property
    def _roots(self) -> crypto.X509Store:
        store = crypto.X509Store()
        store.load_locations(trust.bundle())
        for folder in filter(None, (trust.folders() or "").split(os.pathsep)):
            store.load_locations(None, folder)
        for data in trust.native_roots():
            for root in _read(data):
                store.add_cert(root)
        # Dates are left to the handshake that follows, so that the row can say "has expired".
        store.set_flags(_NO_CHECK_TIME)
        return store

    async def _issuers_at(self, url: str, download: Download, public: bool) -> list[crypto.X509]:
        async def fetch() -> list[crypto.X509]:
            try:
                return _read(await download(url))[:_MAX_IN_FILE]
            except NoPage as failure:
                wait = 0 if failure.passing else _FAILURE_SECONDS
                asyncio.get_running_loop().call_later(wait, self._issuers.pop, key, None)
                return []

        key = url, public
        if key not in self._issuers:
            self._issuers[key] = asyncio.create_task(fetch())
        return await asyncio.shield(self._issuers[key])


def _read(data: bytes) -> list[crypto.X509]:
    # Not by cryptography where it can be helped: it warns of some well-known roots' serial numbers.
    for form in (crypto.FILETYPE_ASN1, crypto.FILETYPE_PEM):
        with suppress(*_MALFORMED):
            return [crypto.load_certificate(form, data)]
    for read in (pkcs7.load_der_pkcs7_certificates, pkcs7.load_pem_pkcs7_certificates):
        with suppress(*_MALFORMED):
            return list(map(crypto.X509.from_cryptography, read(data)))
    return []


def _issuer_urls(certificate: crypto.X509) -> list[str]:
    try:
        extensions = certificate.to_cryptography().extensions
        ways = extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (x509.ExtensionNotFound, *_MALFORMED):
        return []
    places = (w.access_location for w in ways if w.access_method == x509.OID_CA_ISSUERS)
    urls = [place.value for place in places if isinstance(place, x509.UniformResourceIdentifier)]
    # Not https, whose own chain might need completing in turn.
    return [url for url in urls if url.lower().startswith("http://")][:_MAX_ADDRESSES]
