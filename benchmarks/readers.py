"""CPU time of each list reader: `python -m benchmarks.readers [--rows N] [READER ...]`.

Exits with 1 if a row costs over 1.5 times as much in a list five times as long.
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import xlsxwriter

from titlespider.lists.opening import open_list

LONGER = 5
MAX_GROWTH = 1.5


def urls(count: int) -> Iterator[str]:
    return (f"https://site{n % 997}.example/articles/{n}" for n in range(count))


def write_text(path: Path, count: int) -> None:
    path.write_text("\n".join(urls(count)))


def write_gzip(path: Path, count: int) -> None:
    path.write_bytes(gzip.compress("\n".join(urls(count)).encode()))


def write_csv(path: Path, count: int) -> None:
    rows = (f'{n:06},"Müller, Ann",{url}\n' for n, url in enumerate(urls(count)))
    path.write_text("id,name,url\n" + "".join(rows), encoding="utf-8")


def write_sitemap(path: Path, count: int) -> None:
    items = (f"<url><loc>{url}</loc><lastmod>2024-01-01</lastmod></url>" for url in urls(count))
    path.write_text(f"<urlset>{''.join(items)}</urlset>")


def write_markdown(path: Path, count: int) -> None:
    path.write_text("".join(f"[A]({url})\n\n" for url in urls(count)))


def write_html(path: Path, count: int) -> None:
    path.write_text("".join(f'<li><a href="{url}">Ann</a>\n' for url in urls(count)))


def write_json_lines(path: Path, count: int) -> None:
    rows = (json.dumps({"id": n, "name": "Ann", "url": url}) for n, url in enumerate(urls(count)))
    path.write_text("\n".join(rows))


def write_xlsx(path: Path, count: int, cell: str = "{}") -> None:
    with xlsxwriter.Workbook(path, {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "name", "url"])
        for n, url in enumerate(urls(count), 1):
            sheet.write_row(n, 0, [n, "Ann", cell.format(url)])


def write_xlsx_formulas(path: Path, count: int) -> None:
    write_xlsx(path, count, '=HYPERLINK("{}","open")')


def write_ods(path: Path, count: int) -> None:
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    row = f"<table:table-row>{cell * 3}</table:table-row>"
    rows = "".join(row.format(n, "Ann", url) for n, url in enumerate(urls(count)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Links">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def write_folder(path: Path, count: int) -> None:
    path.mkdir()
    for n in range(count):
        (path / f"{n}.html").touch()


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "Text": write_text,
    "Text, gzipped": write_gzip,
    "CSV": write_csv,
    "Sitemap": write_sitemap,
    "Markdown": write_markdown,
    "HTML": write_html,
    "JSON Lines": write_json_lines,
    "XLSX": write_xlsx,
    "XLSX of link formulas": write_xlsx_formulas,
    "ODS": write_ods,
    "Folder": write_folder,
}


def no_fetch(url: str) -> bytes:
    raise AssertionError(f"a local list asked for {url}")


def cpu_seconds(write: Callable[[Path, int], None], count: int) -> float:
    """Those of child processes count, as a workbook is tried in one."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "list")
        write(path, count)
        start = sum(os.times()[:4])
        entries = sum(1 for _ in open_list(str(path), no_fetch).entries)
        assert entries == count
        return sum(os.times()[:4]) - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("readers", nargs="*", default=list(WRITERS))
    parser.add_argument("--rows", type=int, default=100_000, help="in the longer list")
    arguments = parser.parse_args()
    counts = arguments.rows // LONGER, arguments.rows
    print(f"| Reader | {counts[0]:,} rows | {counts[1]:,} rows |\n|---|--:|--:|")
    linear = True
    for name in arguments.readers:
        cpu_seconds(WRITERS[name], 10)  # Imports are no cost of a row.
        short, long = (cpu_seconds(WRITERS[name], count) for count in counts)
        linear &= long <= MAX_GROWTH * LONGER * short
        print(f"| {name} | {short:.2f} | {long:.2f} |", flush=True)
    return 0 if linear else 1


if __name__ == "__main__":
    sys.exit(main())
