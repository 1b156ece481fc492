"""The same crawl in worker processes or on Dask: a part of the list goes in, rows come out."""
