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
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from OpenSSL import crypto

from titlespider.crawl.failures import UNKNOWN_ISSUER, NoPage
from titlespider.downloads import trust

_MAX_MISSING = 3
_MAX_ADDRESSES = 2
_MAX_IN_FILE = 16
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)
_MALFORMED = (ValueError, x509.InvalidVersion, x509.DuplicateExtension)

Download = Callable[[str], Awaitable[bytes]]


class Chains:
    def __init__(self) -> None:
        self._issuers = TTLCache[tuple[str, bool], asyncio.Task[list[x509.Certificate]]](256, 86400)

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
            if not isinstance(chain, x509.Certificate):
                break
            for url in _issuer_urls(chain):
                if found := await self._issuers_at(url, download, public):
                    known += found
                    break
            chain = self._follow(known)
        if not isinstance(chain, list):
            return None
        return b"".join(each.public_bytes(Encoding.PEM) for each in chain[1:] or chain)

    def _follow(
        self, known: list[x509.Certificate]
    ) -> list[x509.Certificate] | x509.Certificate | None:
        """The verified chain, or else the certificate whose issuer is missing, if that is why."""
        own, *links = map(crypto.X509.from_cryptography, known)
        try:
            chain = crypto.X509StoreContext(self._roots, own, links).get_verified_chain()
        except crypto.X509StoreContextError as error:
            is_missing = error.errors[0] in UNKNOWN_ISSUER
            return error.certificate.to_cryptography() if is_missing else None
        return [each.to_cryptography() for each in chain]

    @cached_property
    def _roots(self) -> crypto.X509Store:
        store = crypto.X509Store()
        store.load_locations(trust.bundle())
        for folder in filter(None, (trust.folders() or "").split(os.pathsep)):
            store.load_locations(None, folder)
        for data in trust.native_roots():
            for root in _read(data):
                store.add_cert(crypto.X509.from_cryptography(root))
        # Dates are left to the handshake that follows, so that the row can say "has expired".
        store.set_flags(_NO_CHECK_TIME)
        return store

    async def _issuers_at(
        self, url: str, download: Download, public: bool
    ) -> list[x509.Certificate]:
        async def fetch() -> list[x509.Certificate]:
            try:
                return _read(await download(url))[:_MAX_IN_FILE]
            except NoPage:
                self._issuers.pop(key, None)  # the next site may have more luck
                return []

        key = url, public
        if key not in self._issuers:
            self._issuers[key] = asyncio.create_task(fetch())
        return await asyncio.shield(self._issuers[key])


def _read(data: bytes) -> list[x509.Certificate]:
    for read in _READERS:
        with suppress(*_MALFORMED):
            return read(data)
    return []


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    try:
        ways = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (x509.ExtensionNotFound, *_MALFORMED):
        return []
    places = (w.access_location for w in ways if w.access_method == x509.OID_CA_ISSUERS)
    urls = [place.value for place in places if isinstance(place, x509.UniformResourceIdentifier)]
    # Not https, whose own chain might need completing in turn.
    return [url for url in urls if url.lower().startswith("http://")][:_MAX_ADDRESSES]
