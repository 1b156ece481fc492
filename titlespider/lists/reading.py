"""From a file's content to the reader of its format. Slow imports wait until needed."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.cells import has_scheme
from titlespider.lists.documents.html import html_lines
from titlespider.lists.documents.links import Line, Span, read_document
from titlespider.lists.entries import Fetch, NoList, UrlList
from titlespider.lists.formats import Format, format_of
from titlespider.lists.plain import MARKDOWN_LINK, is_document, plain_rows
from titlespider.lists.sitemaps.walk import SitemapWalk
from titlespider.lists.source import CHUNK, Source, read_source
from titlespider.lists.tables.delimited import delimited_rows, find_dialect
from titlespider.lists.tables.records import read_json, read_parquet
from titlespider.lists.tables.table import read_table

_FROM_TEXT = (Format.TEXT, Format.HTML, Format.XML, Format.JSON)
_WITH_COLUMNS = (Format.TEXT, Format.JSON, Format.PARQUET, Format.WORKBOOK)
_NAMES_NO_PAGE = re.compile(r"[.=](?:xml|rss|txt|[ct]sv|xlsx|jsonl?)(?:\.gz)?(?:\Z|[?&#])", re.I)
_NOT_THE_LIST = re.compile(r"(?:\A|/)(?:\.[^./]|__MACOSX/|readme\b|licen[cs]e\b|\Z)", re.I)
_BOOKMARKS = re.compile(r"<!doctype\s+netscape-bookmark", re.I)
_PEEKED_ENTRIES = 50


@dataclass(frozen=True)
class ListOptions:
    fetch: Fetch
    column: str | None
    sheet: str | None
    encoding: str | None
    several_files: bool = False  # so an option may be meant for another one

    def refuse_unused(self, name: str, *, table: bool = False, workbook: bool = False) -> None:
        for option, value, purpose, applies in (
            ("column", self.column, "tables", table),
            ("sheet", self.sheet, "workbooks", workbook),
        ):
            if value is not None and not applies and not self.several_files:
                raise UserError(f"{option}= is for {purpose}, and {name} is not one; leave it out.")


def read_list(source: Source, options: ListOptions) -> UrlList:
    list_format = format_of(source)
    if list_format is Format.ZIP:
        return _read_zip(source, options)
    options.refuse_unused(
        source.name, table=list_format in _WITH_COLUMNS, workbook=list_format is Format.WORKBOOK
    )
    listed = _read_format(list_format, source, options)
    if list_format in _FROM_TEXT and not source.encoding:
        encoding, text = source.decoded
        if not (encoding.startswith("utf") or text.isascii()):
            listed.remarks.append(
                f"{source.name} is not Unicode and was read as {encoding}; "
                "if letters or signs look wrong, name its encoding with -a list_encoding=."
            )
    return listed


def _read_format(list_format: Format, source: Source, options: ListOptions) -> UrlList:
    match list_format:
        case Format.TEXT:
            return _read_text(source, options)
        case Format.XML:
            return SitemapWalk(source, options.fetch).listed
        case Format.JSON:
            return read_json(source, options.column)
        case Format.PARQUET:
            return read_parquet(source, options.column)
        case Format.HTML:
            return _read_html(source)
        case Format.MAIL:
            from titlespider.lists.documents.mail import mail_lines

            return read_document(source.name, mail_lines(source))
        case Format.WORD:
            from titlespider.lists.documents.word import word_lines

            return read_document(source.name, word_lines(source))
        case _:
            from titlespider.lists.workbooks.workbook import read_workbook

            return read_workbook(source, options.column, options.sheet)


def _read_text(source: Source, options: ListOptions) -> UrlList:
    name, column = source.name, options.column
    if dialect := find_dialect(
        source, column_given=column is not None and not options.several_files
    ):
        return read_table(name, partial(delimited_rows, source, dialect), column, dialect.separator)
    if not is_document(source):
        return read_table(
            name, partial(plain_rows, source), None if options.several_files else column
        )
    options.refuse_unused(name)
    listed = read_document(name, _text_lines(source))
    listed.remarks.append(f"{name} was read as a document, so only its links have rows.")
    return listed


def _text_lines(source: Source) -> Iterator[Line]:
    if source.is_named_markdown or MARKDOWN_LINK.search(source.text):
        from titlespider.lists.documents.markdown import markdown_lines

        return markdown_lines(source)
    return ([Span(line)] for line in source.lines() if not line.startswith("#"))


def _read_html(source: Source) -> UrlList:
    if source.url and _NAMES_NO_PAGE.search(source.url):
        raise NoList(
            f"{source.name} is an HTML page, not the list that its address promises; "
            "check that it exists and needs no sign-in."
        )
    listed = read_document(source.name, html_lines(source.text, source.url))
    if not _BOOKMARKS.search(source.text[:CHUNK]):  # which nobody means as a page to read
        listed.remarks.append(
            f"{source.name} is an HTML page, so its links are the list"
            f"{'' if source.url else ', except those to files beside it'}; "
            "for the page itself, give its URL or its folder as urls=."
        )
    return listed


def _read_zip(source: Source, options: ListOptions) -> UrlList:
    """Exports come with files that hold no URLs, or only a few that look like bare hosts."""
    from titlespider.lists.archive import open_archive

    with open_archive(source) as archive:
        names = [name for name in archive.namelist() if not _NOT_THE_LIST.search(name)]
        limits.check_count(source.name, len(names), limits.MAX_ZIP_FILES, "files")
        files = {name: archive.read(name) for name in names}
    options = replace(options, several_files=options.several_files or len(files) > 1)
    lists: dict[str, UrlList] = {}
    with_whole_urls: dict[str, UrlList] = {}
    size = 0
    for name, data in files.items():
        inner = read_source(f"{source.name}/{name}", io.BytesIO(data), source.encoding)
        limits.check_size(source.name, size := size + len(inner.data))
        with suppress(NoList):
            if format_of(inner) is not Format.ZIP:
                listed = lists[name] = read_list(inner, options)
                top = list(islice(listed.entries, _PEEKED_ENTRIES))
                listed.entries = chain(top, listed.entries)
                if sum(has_scheme(entry.url) for entry in top) > len(top) / 2:
                    with_whole_urls[name] = listed
    if not lists:
        raise NoList(f"{source.name} is a zip archive with no list in it.")
    if len(lists := with_whole_urls or lists) > 1:
        raise UserError(
            f"{source.name} holds several lists ({', '.join(map(repr, lists))}); "
            "unpack it and name those to read."
        )
    name, listed = lists.popitem()
    if len(files) > 1:
        listed.remarks.append(f"Of the files in {source.name}, {name!r} was read as the list.")
    return listed
