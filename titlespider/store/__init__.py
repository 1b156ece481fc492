"""The SQLite file that lets a crawl resume, and compares it with the one before.

A crawl calls `store`, and an export `export`. `runs`, `rows`, `pages` and `listed` each look after
their table of schema.sql, and `earlier` after the rows of a resumed run. `comparison` and `changes`
say how two fetches differ. `database` and `migration` open the file.
"""
