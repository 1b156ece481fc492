"""An Excel workbook that gives the user's table back, with our columns after theirs."""

from titlespider.feeds.formats.xlsx.exporter import XlsxExporter

__all__ = ["XlsxExporter"]
