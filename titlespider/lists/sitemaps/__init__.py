"""Sitemaps, their indexes, and RSS and Atom feeds -> entries."""
