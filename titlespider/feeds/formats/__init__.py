"""The feed formats.

Scrapy imports every exporter at start-up, so each imports its heavy library only once it is used.
"""

FORMATS: dict[str, str] = {
    name: f"{__name__}.{exporter}"
    for exporter, names in {
        "json.JsonExporter": ["json"],
        "json.JsonLinesExporter": ["jsonl", "jsonlines", "jl", "ndjson"],
        "csv.CsvExporter": ["csv"],
        "csv.TsvExporter": ["tsv"],
        "xml.XmlExporter": ["xml"],
        "xlsx.XlsxExporter": ["xlsx"],
        "parquet.ParquetExporter": ["parquet"],
        "report.ReportExporter": ["html"],
        "bulk.BulkExporter": ["bulk", "opensearch", "elasticsearch"],
    }.items()
    for name in names
}
