-- Version 2. docs/store.md describes it for people who query it.
-- migration.py gives a version 1 file's runs and pages their last columns, and keeps its texts.

-- What turned pages into fields. A 304 can stand only for a page that was read by today's method.
CREATE TABLE methods (
    id INTEGER PRIMARY KEY,
    release TEXT NOT NULL,      -- of titlespider; empty for version 1
    fields TEXT NOT NULL,       -- JSON: the page's optional and own fields, with any selector
    own_code TEXT NOT NULL,     -- a digest of the user's subclass and spider middlewares
    UNIQUE (release, fields, own_code)
);

CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY,
    reading TEXT NOT NULL,      -- the text mode, then any encoding, select, drop and render
    entries INTEGER NOT NULL,   -- of the list
    columns TEXT NOT NULL,      -- JSON: the names of a table's own columns
    appended TEXT NOT NULL,     -- JSON: each -o file's size before this run
    started_at TEXT NOT NULL,
    finished_at TEXT,
    method INTEGER NOT NULL REFERENCES methods,
    added TEXT NOT NULL,        -- JSON: the names of the optional and own fields in its rows
    shard TEXT NOT NULL,        -- such as 1/8
    gap TEXT                    -- why its rows may not be the whole list
);

-- The last good fetch of each URL. One that was only ever gone has no title, fields or text.
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    reading TEXT NOT NULL,
    digest BLOB,                -- of title and text; null while the page is gone
    untold TEXT,                -- new, changed or gone, until a run that had it is finished
    final_url TEXT,
    etag TEXT,
    last_modified TEXT,
    title TEXT,
    fields TEXT,                -- JSON: the other fields of its row
    method INTEGER REFERENCES methods,
    previous TEXT,              -- JSON: while it is untold, the earlier values of what changed
    from_public INTEGER,        -- 0 if its links may lead to private addresses
    UNIQUE (url, reading)
);

-- Apart from pages, so that an unchanged text is never written again.
CREATE TABLE IF NOT EXISTS texts (
    page INTEGER PRIMARY KEY REFERENCES pages,
    text TEXT
);

-- Each URL that had a row before the latest run, until a finished run has given it as removed.
CREATE TABLE listed (
    url TEXT PRIMARY KEY,
    line INTEGER NOT NULL,      -- 0 if it was never on the list, and so cannot be removed
    shard TEXT NOT NULL,
    outcome TEXT,               -- in the last finished run that had it
    status INTEGER,
    is_removed INTEGER NOT NULL DEFAULT 0   -- whether the latest run has said so
) WITHOUT ROWID;

-- The latest run's rows.
CREATE TABLE rows (
    id INTEGER PRIMARY KEY,
    line INTEGER NOT NULL,
    url TEXT NOT NULL,
    outcome TEXT NOT NULL,
    status INTEGER,
    title TEXT,
    detail TEXT,
    notes TEXT NOT NULL,        -- JSON
    final_url TEXT,
    redirects TEXT NOT NULL,    -- JSON
    content_type TEXT,
    encoding TEXT,
    declared_encoding TEXT,
    encoding_source TEXT,
    title_source TEXT,
    h1 TEXT,
    description TEXT,
    lang TEXT,
    canonical TEXT,
    meta_robots TEXT,
    fetched_at TEXT,
    change TEXT NOT NULL,
    own_text TEXT,              -- only when it is not the page's last good text
    page INTEGER REFERENCES pages,
    columns TEXT NOT NULL,      -- JSON: a table's own columns, and a subclass's fields
    added TEXT NOT NULL DEFAULT '{}',   -- JSON: the optional and own fields, less any earlier text
    led_to TEXT,                -- JSON: the URLs of the requests that a subclass made from it
    is_claimed INTEGER NOT NULL DEFAULT 1   -- 0 in a resumed run, until an entry has its URL
);

CREATE VIEW results AS
SELECT line, url, outcome, status, title, detail, notes, final_url, redirects, content_type,
       encoding, declared_encoding, encoding_source, title_source, h1, description, lang,
       canonical, meta_robots, fetched_at, change, coalesce(own_text, text) AS text, columns, added
FROM rows LEFT JOIN texts USING (page) WHERE is_claimed;
