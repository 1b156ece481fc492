from tests.crawl.conftest import crawl, serve

__all__ = ["crawl", "serve"]
