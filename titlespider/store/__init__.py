"""The SQLite file that lets a crawl resume and remembers it for the next."""
