"""Reports of made-up crawls."""

from collections import Counter
from types import SimpleNamespace

from tests.feeds.crawl import row
from titlespider.feeds.formats.report import ReportExporter
from titlespider.pipelines.tally import stats_of

NOT_FOUND = "The site answered 404 Not Found: there is no page at this address."


def failed(line, status=404, outcome="http_error", **values):
    usual = {"outcome": outcome, "status": status, "title": None, "detail": NOT_FOUND}
    return row(line, **usual | values)


def knowing(item, **unasked):
    item.unasked = unasked
    return item


def stats_for(rows, **stats):
    counted = Counter(name for each in rows for name in stats_of(each))
    stats = {"entries": len(rows), "compared": False} | stats
    return dict(counted) | {f"titlespider/{name}": value for name, value in stats.items()}


def write_report(path, rows, columns=(), **stats):
    stats = stats_for(rows, **stats)
    with path.open("wb") as file:
        collector = SimpleNamespace(get_stats=lambda: stats)
        exporter = ReportExporter(file, stats=collector, spider=SimpleNamespace(columns=columns))
        exporter.start_exporting()
        for item in rows:
            exporter.export_item(item)
        exporter.finish_exporting()
    return path


def library():
    """The second crawl of a library's links, with a row of every kind."""
    site = "https://example.org"
    worked = {"outcome": "ok", "status": 200}
    rows = [
        row(2, url=f"{site}/", title="Example Library: books, maps and archives"),
        knowing(
            failed(3, url=f"{site}/events/summer-reading", change="gone"),
            previous=worked | {"title": "Summer reading"},
        ),
        knowing(
            row(4, url=f"{site}/visit/hours", title="Opening hours from May", change="changed"),
            previous=worked | {"title": "Opening hours"},
            changed_fields=["title", "text"],
            text_diff="- Closed on Mondays\n+ Open every day",
        ),
        knowing(
            row(5, url="http://example.org/maps/1850", final_url=f"{site}/",
                title="Example Library: books, maps and archives", notes=["redirected_home"],
                redirects=["http://example.org/maps/1850", f"{site}/maps/1850"]),
            redirect_statuses=[301, 302],
        ),
        row(6, url="https://example.net/ru/%D0%BD%D0%BE%D0%B2%D0%BE%D1%81%D1%82%D0%B8",
            title="Новости городской библиотеки", notes=["encoding_corrected"], change="new"),
        row(7, url=f"{site}/visit/refreshments", title="Café", title_source="h1"),
        failed(8, 200, "not_html", url=f"{site}/annual-report.pdf", change="unknown",
               detail="This is a PDF file, not a web page."),
        failed(9, url=f"{site}/events/2019"),
        failed(10, None, "timeout", url="https://archive.example.net/", change="unknown",
               detail="The site did not answer in time."),
        failed(11, 403, "blocked", url="https://example.com/shop", change="unknown",
               detail="The site shows a bot challenge."),
        row(12, url=f"{site}/staff", title="Staff", meta_robots="noindex, follow"),
        row(13, url=f"{site}/history", meta_robots="max-image-preview:none",
            title="A history of the library, from the reading room of 1850 to the present day"),
        *(row(line, url=f"{site}/catalogue?page={line}", title="Catalogue") for line in (14, 15)),
    ]  # fmt: skip
    for item in rows:
        item["change"] = item["change"] or "unchanged"
        item["owner"] = "Events team" if "events" in item["url"] else "Web team"
    return rows
