"""Sites that a browser trusts are trusted, and no others."""

import asyncio
import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from types import SimpleNamespace

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from OpenSSL import crypto

from tests.crawl.old_tls import OldTlsSite
from tests.crawl.sites import page, redirect, reply
from titlespider.downloads.chains import Chains

TRUSTING = {"SSL_CERT_FILE": "ca.pem", "SSL_CERT_DIR": ""}


class Certificate:
    """An authority's, or with `address` a site's. `issuer_at` is where its issuer's is served."""

    def __init__(self, name, issuer=None, issuer_at=None, *, address=None, days=1, only=None):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now = issuer or self, datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer.name,
            self.name,
            self.key.public_key(),
            x509.random_serial_number(),
            now - timedelta(9),
            now + timedelta(days),
        ).add_extension(x509.BasicConstraints(not address, None), True)
        extensions = []
        if address:
            extensions += [x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])]
        if only:
            extensions += [x509.NameConstraints(None, [x509.IPAddress(only)])]
        if issuer_at:
            way = x509.AccessDescription(
                x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(issuer_at)
            )
            extensions += [x509.AuthorityInformationAccess([way])]
        for extension in extensions:
            builder = builder.add_extension(extension, False)
        self.x509 = builder.sign(issuer.key, hashes.SHA256())
        self.pem, self.der = map(self.x509.public_bytes, (Encoding.PEM, Encoding.DER))

    def served(self, *others):
        form = serialization.PrivateFormat.PKCS8
        key = self.key.private_bytes(Encoding.PEM, form, serialization.NoEncryption())
        return trustme.LeafCert(key, self.pem, [other.pem for other in others])


@pytest.fixture
def root(crawl):
    root = Certificate("Root")
    (crawl.folder / "ca.pem").write_bytes(root.pem)
    return root


@pytest.fixture
def issuers(serve):
    site = serve({}, public=True)

    def publish(data):
        path = f"/{len(site.routes)}"
        site.routes[path] = (
            data if data.startswith(b"HTTP") else reply(data, kind="application/pkix-cert")
        )
        return site.url + path

    site.publish = publish
    return site


@pytest.fixture
def secure(serve):
    def site(issuer, issuer_at=None, *also_sent, address="127.9.200.1", named=None, days=1):
        own = Certificate("Site", issuer, issuer_at, address=named or address, days=days)
        return serve(page("Safe"), address=address, certificate=own.served(*also_sent))

    return site


def test_a_missing_intermediate_is_fetched_once(crawl, root, issuers, secure):
    middle = Certificate("Middle", root)
    middle_at = issuers.publish(middle.der)
    lower = Certificate("Lower", middle, middle_at)
    sites = [
        secure(middle, middle_at),
        secure(middle, middle_at),
        secure(middle, issuers.publish(redirect(issuers.publish(middle.pem)))),
        secure(middle, issuers.publish(pkcs7.serialize_certificates([middle.x509], Encoding.DER))),
        secure(lower, issuers.publish(lower.der)),
        secure(lower, None, lower),
    ]
    urls = [url.replace("//", "//ann:pw@") for site in sites for url in site.urls(3)]
    assert crawl(urls, env=TRUSTING).column("title") == ["Safe"] * len(urls)
    assert issuers.hits == dict.fromkeys(issuers.routes, 1)
    assert not any(request.headers["Authorization"] for request in issuers.seen)


def test_a_fetched_certificate_is_not_trusted_for_that(serve, crawl, root, issuers, secure):
    stranger, impostor, middle = (
        Certificate("Stranger"),
        Certificate("Root"),
        Certificate("M", root),
    )
    below = Certificate("Below", stranger, issuers.publish(stranger.der))
    forged, no_authority = Certificate("Forged", impostor), Certificate("S", root, address="::1")
    limited = Certificate("Limited", root, only=ip_network("127.0.0.0/8"))
    lapsed, inside = Certificate("Lapsed", root, days=-1), serve(reply(middle.der))
    middle_at = issuers.publish(middle.der)
    sites = [
        *(
            secure(issuer, issuers.publish(issuer.der))
            for issuer in (stranger, impostor, below, forged, no_authority, limited)
        ),
        secure(stranger, None, stranger),
        secure(middle, issuers.publish(b"not a certificate")),
        secure(middle, f"{issuers.url}/absent"),
        secure(middle, f"{issuers.url}/absent"),
        secure(middle, inside.url),
        secure(middle, issuers.publish(redirect(inside.url))),
        secure(lapsed, issuers.publish(lapsed.der)),
        secure(middle, middle_at, days=-1),
        secure(middle, middle_at, named="127.9.200.2"),
    ]
    result = crawl([site.url for site in sites], env=TRUSTING)
    assert result.column("outcome") == ["tls_error"] * len(sites)
    for detail, cause in zip(
        result.column("detail")[-3:], ["expired", "expired", "name"], strict=True
    ):
        assert cause in detail
    assert not any(site.seen for site in [*sites, inside])
    assert set(issuers.hits.values()) == {1}


def test_a_root_in_ssl_cert_dir(crawl, root, secure):
    company = Certificate("Company")
    name = f"{crypto.X509.from_cryptography(company.x509).subject_name_hash():08x}.0"
    (crawl.folder / name).write_bytes(company.pem)
    urls = [secure(each, None, *sent).url for each, *sent in ([company], [company] * 2, [root])]
    result = crawl([*urls, secure(Certificate("Other")).url], env=TRUSTING | {"SSL_CERT_DIR": "."})
    assert result.column("outcome") == ["ok", "ok", "ok", "tls_error"]


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_a_root_in_the_store_of_windows_or_macos(monkeypatch, platform):
    company = Certificate("Company")
    store = SimpleNamespace(root_der_certificates=lambda: [company.der])
    monkeypatch.setitem(sys.modules, "wassima", store)
    for name in TRUSTING:
        monkeypatch.delenv(name, raising=False)

    async def complete():
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            own = Certificate("Site", company, address="::1")
            return await Chains().complete([own.pem], None, public=True)

    assert asyncio.run(complete()) == company.pem


def test_tls_without_secure_renegotiation(crawl, root, issuers):
    middle, home = Certificate("Middle", root), "127.0.0.1"
    certificates = [
        Certificate("Site", root, address=home),
        Certificate("Site", middle, issuers.publish(middle.der), address=home),
        Certificate("Site", Certificate("Stranger"), address=home),
        Certificate("Site", root, address="127.0.0.2"),
    ]
    with ExitStack() as stack:
        answer = page("Old", length=False)
        sites = [stack.enter_context(closing(OldTlsSite(answer, c.served()))) for c in certificates]
        rows = crawl([site.url for site in sites], env=TRUSTING).rows
    assert [(row["title"], row["notes"]) for row in rows[:2]] == [("Old", [])] * 2
    assert "unknown authority" in rows[2]["detail"] and "different name" in rows[3]["detail"]
    assert not sites[2].seen and not sites[3].seen


def test_a_bad_certificate_of_the_proxy_is_not_the_sites(crawl, root, secure):
    proxy = secure(Certificate("Stranger"))
    result = crawl(["https://a.test/", "http://a.test/"], env=TRUSTING | {"all_proxy": proxy.url})
    assert result.column("outcome") == ["connection_error"] * 2
    assert all("proxy" in detail and "certificate" in detail for detail in result.column("detail"))


def test_an_unreadable_bundle_fails_the_run(crawl, root, secure):
    result = crawl.attempt(secure(root).url, env={"SSL_CERT_FILE": "absent.pem"})
    assert result.status != 0 and "SSL_CERT_FILE" in result.stderr
