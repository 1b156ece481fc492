"""What watches a crawl: its feeds, its progress and its summary."""
