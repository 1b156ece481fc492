"""`crawl` and `acrawl`. They run the spider in a child process, and only that imports Scrapy."""
