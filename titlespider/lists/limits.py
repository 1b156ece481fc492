"""How much a list may hold. docs/lists.md states these."""

MAX_LIST_BYTES = 512 * 2**20  # of one file, packed or unpacked
MAX_CELL_CHARS = 16 * 2**20
MAX_SITEMAP_DEPTH = 5  # counting the first
MAX_SITEMAPS = 50_000  # what the protocol allows one index
