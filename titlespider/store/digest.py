"""What tells whether a page's title and text are those that the store has already."""

from hashlib import sha256

from titlespider.items import Row


def digest_of(row: Row) -> bytes:
    """The row remembers it, so a worker can spare the main process."""
    title, text = content = row["title"], row["text"]
    if not row.digest or row.digest[0] != content:
        digest = sha256(f"{title or ''}\n".encode())
        digest.update((text or "").encode())
        row.digest = content, digest.digest()[:16]
    return row.digest[1]
