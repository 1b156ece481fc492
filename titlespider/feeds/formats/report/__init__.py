"""One self-contained page for people: page.html, with its style, script and rows written in."""

from titlespider.feeds.formats.report.exporter import ReportExporter

__all__ = ["ReportExporter"]
