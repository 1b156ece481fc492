"""Getting bytes from a server or the disk, as Scrapy download handlers."""
