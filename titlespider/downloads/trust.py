"""The certificate authorities that are trusted."""

import os
import ssl
import sys

import certifi


def bundle() -> str:
    """The file that every certificate is checked against first."""
    return _named("SSL_CERT_FILE") or ssl.get_default_verify_paths().cafile or certifi.where()


def folders() -> str | None:
    """Folders of further authorities, in OpenSSL's layout and listed as in PATH."""
    return ssl.get_default_verify_paths().capath if _trusts_system() else _named("SSL_CERT_DIR")


def native_roots() -> list[bytes]:
    """Those in the store of Windows or macOS, where a company adds its own. In DER."""
    if sys.platform not in ("win32", "darwin") or not _trusts_system():
        return []
    import wassima  # installed only there

    return wassima.root_der_certificates()


def _trusts_system() -> bool:
    return not (_named("SSL_CERT_FILE") or _named("SSL_CERT_DIR"))


def _named(variable: str) -> str | None:
    return os.environ.get(variable) or None
