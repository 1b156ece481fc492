"""How much a list may hold. docs/lists.md states these."""

from titlespider.errors import UserError

MAX_LIST_BYTES = 512 * 2**20  # of one file, packed or unpacked, and of the text that it stands for
MAX_MARKDOWN_BYTES = 16 * 2**20  # its parser needs about sixty times as much memory
MAX_LINES = 20_000_000
MAX_CELL_CHARS = 16 * 2**20
MAX_CELLS = 100_000_000  # calamine's own limit too
# What loading a workbook may take: this much, and so many bytes for each of its own, unpacked.
WORKBOOK_MEMORY = 256 * 2**20
WORKBOOK_MEMORY_FOR_A_BYTE = 10
MAX_ZIP_FILES = 100
MAX_SITEMAP_DEPTH = 5  # counting the first
MAX_SITEMAPS = 50_000  # below the first, as the protocol allows one index


def check_size(name: str, size: int, limit: int | None = None) -> None:
    limit = limit or MAX_LIST_BYTES
    if size > limit:
        raise UserError(f"{name} holds more than the limit of {limit // 2**20} MB; split the list.")


def check_count(name: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise UserError(f"{name} has more than the limit of {limit:,} {things}; split the list.")
