"""The public suffix list: com, co.uk and the like."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract


@cache
def public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract  # slow to import, and few crawls need it

    # These options keep it to the list that it ships with, off the network and the disk.
    return TLDExtract(suffix_list_urls=(), cache_dir=None)
