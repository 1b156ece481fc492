"""The user's list, in whatever form they have it -> entries.

Start at `opening`. It is not imported here, since worker processes read no list.
"""

from titlespider.lists.entries import Entry, Fetch, OriginalTable, UrlList
from titlespider.lists.limits import MAX_LIST_BYTES

__all__ = ["MAX_LIST_BYTES", "Entry", "Fetch", "OriginalTable", "UrlList"]
