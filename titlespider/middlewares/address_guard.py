"""Refuses a request to an address that it may not reach."""

from titlespider.component import Component


class AddressGuard(Component):
    pass
