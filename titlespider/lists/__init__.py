"""The user's list, in whatever form they have it -> entries."""

from titlespider.lists.entries import Entry, Fetch, UrlList
from titlespider.lists.limits import MAX_LIST_BYTES
from titlespider.lists.opening import open_list, open_remote_list

__all__ = ["MAX_LIST_BYTES", "Entry", "Fetch", "UrlList", "open_list", "open_remote_list"]
