"""How much a list may hold. docs/lists.md states these."""

from titlespider.errors import UserError

MAX_LIST_BYTES = 512 * 2**20  # of one file, packed or unpacked, and of the text in its cells
MAX_MARKDOWN_BYTES = 16 * 2**20  # its parser needs about sixty times as much memory
MAX_LINES = 20_000_000
MAX_CELL_CHARS = 16 * 2**20
MAX_CELLS = 100_000_000  # calamine's own limit too
# calamine keeps 32 bytes for each cell of a sheet's area, so a large one must not be all but empty.
MAX_SPARSE_CELLS = 5_000_000
MAX_CELLS_FOR_A_FILLED_ONE = 20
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


class SheetSize:
    """Adds up what calamine would allocate for sheets, which a tiny file can make enormous."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._height = self._width = self._filled = self._chars = 0

    def add(self, bottom: int, right: int, cells: int, chars: int) -> None:
        """Count filled cells that end at this row and column, and all their characters."""
        self._height = max(self._height, bottom + 1)
        self._width = max(self._width, right + 1)
        self._filled += cells
        self._chars += chars

        check_size(self._name, self._chars)

    def end_sheet(self) -> None:
        allowed = max(MAX_SPARSE_CELLS, MAX_CELLS_FOR_A_FILLED_ONE * self._filled)
        if self._height * self._width > min(allowed, MAX_CELLS):
            raise too_many_cells(self._name)
        self._height = self._width = self._filled = 0


def too_many_cells(name: str) -> UserError:
    return UserError(
        f"A sheet of {name} spans too many cells; "
        "delete stray cells far from the table, or save it as CSV."
    )
