"""Following links.

`frontier` gives finished pages to `sites`, which judges their links by `rules`, keeps its records
in `ledger`, and gives new pages back.
"""
