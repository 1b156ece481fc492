"""A folder of saved pages -> its files, in name order."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

# Browsers save a page's images and scripts beside it, in a folder named in the user's language.
_ASSETS = re.compile(r"(.+)(?:[_.]files|-Dateien|_fichiers|_archivos|_arquivos|_bestanden|_pliki)")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_HIDDEN_ON_WINDOWS = ("thumbs.db", "desktop.ini")


def saved_pages(
    folder: Path, skip: Collection[Path], parents: tuple[Path, ...] = ()
) -> Iterator[Path]:
    real = folder.resolve()
    if real in parents:  # a link back up
        return
    paths = sorted(folder.iterdir(), key=lambda path: path.name)
    pages = {path.stem for path in paths if path.suffix.lower() in _PAGE_SUFFIXES}
    for path in paths:
        if path.name.startswith(".") or path.name.lower() in _HIDDEN_ON_WINDOWS:
            continue
        if skip and real / path.name in skip:
            continue
        if path.is_file() or not path.exists():  # a broken link gets its row too
            yield path
        elif path.is_dir():
            assets = _ASSETS.fullmatch(path.name)
            if not (assets and assets[1] in pages):
                yield from saved_pages(path, skip, (*parents, real))
