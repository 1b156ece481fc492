"""The SQLite file that lets a crawl resume, and compares it with the one before.

`store` is what a crawl calls. `runs`, `rows`, `pages` and `listed` each look after their table of
schema.sql, `changes` says how two fetches differ, and `database` opens the file.
"""
