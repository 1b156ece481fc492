"""Which network addresses a request may reach."""

import socket
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from titlespider.crawl.failures import NoPage
from titlespider.items import Outcome

Address = IPv4Address | IPv6Address
_NAT64 = IPv6Network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def as_address(host: str) -> Address | None:
    """The address that `host` spells, also as 2130706433 or 0x7f.1; None for a name."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host.rstrip(".")))
    return None


def address_without_lookup(host: str) -> Address | None:
    """All that can be known of a host when a proxy does the look-up."""
    is_localhost = host.rstrip(".").rpartition(".")[2] == "localhost"  # RFC 6761, section 6.3
    return as_address("127.0.0.1" if is_localhost else host)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address at which some IPv6 addresses really arrive."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@lru_cache(maxsize=4096)
def is_public(address: Address) -> bool:
    real = _unwrapped(address)
    site_local = isinstance(real, IPv6Address) and real.is_site_local
    return real.is_global and not (real.is_multicast or real.is_reserved or site_local)


@lru_cache(maxsize=4096)
def _is_link_local(address: Address) -> bool:
    return _unwrapped(address).is_link_local


def permitted(addresses: list[Address], *, public_only: bool) -> list[Address]:
    """Those of a host's addresses that may be connected to; NoPage if there are none.

    Link-local ones never may, since cloud machines serve their own credentials there.
    """
    if public_only:
        allowed = [address for address in addresses if is_public(address)]
    else:
        allowed = [address for address in addresses if not _is_link_local(address)]
    if not allowed:
        detail = f"This leads to {addresses[0]}, which is not on the public internet, so it was"
        raise NoPage(Outcome.PRIVATE_ADDRESS, f"{detail} not fetched.", unreached=True)
    return allowed
