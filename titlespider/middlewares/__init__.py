"""Downloader middlewares, one rule of fetching to a file."""
