"""Undoes a response's content coding."""

from titlespider.component import Component


class Decompression(Component):
    pass
