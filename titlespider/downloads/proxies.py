"""Which proxy a request goes through, by the environment's variables as curl reads them."""

import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple
from urllib.request import getproxies, getproxies_environment, proxy_bypass

from titlespider.downloads.addresses import as_address

# These are told an address. Every other kind is told a name, and looks it up itself.
_TOLD_AN_ADDRESS = ("socks://", "socks4://", "socks5://")
_SOCKS = re.compile(r"socks\w*://", re.I)
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]+)")


class _Exemption(NamedTuple):
    """One entry of no_proxy."""

    hosts: str | IPv4Network | IPv6Network
    port: int | None

    def covers(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        address = as_address(host)
        if not isinstance(self.hosts, str):
            return address is not None and address in self.hosts
        in_domain = address is None and f".{host.rstrip('.')}".endswith(f".{self.hosts}")
        return in_domain or self.hosts == "*"


def _exemption(entry: str) -> _Exemption:
    with_port = _WITH_PORT.fullmatch(entry)
    hosts, port = (with_port[1], int(with_port[2])) if with_port else (entry, None)
    with suppress(ValueError):
        return _Exemption(ip_network(re.sub(r"[][]", "", hosts), strict=False), port)
    return _Exemption(hosts.lower().removeprefix("*.").strip("."), port)


class Proxies:
    def __init__(self) -> None:
        self._by_scheme = getproxies()
        # Without the variables, Windows and macOS give the proxies and exemptions of their own.
        self._from_system = not getproxies_environment()
        entries = self._by_scheme.get("no", "").replace(",", " ").split()
        self._exemptions = list(map(_exemption, entries))

    def to(self, scheme: str, host: str, port: int) -> str | None:
        proxy = self._by_scheme.get(scheme) or self._by_scheme.get("all")
        if not proxy or (self._from_system and proxy_bypass(host)):
            return None
        return None if any(each.covers(host, port) for each in self._exemptions) else proxy


def speaks_http(proxy: str) -> bool:
    return bool(proxy) and not _SOCKS.match(proxy)


def looks_up_names(proxy: str) -> bool:
    return bool(proxy) and not proxy.lower().startswith(_TOLD_AN_ADDRESS)
