"""The one kind of error that people are shown."""

INTERRUPTED = "The crawl was stopped before every entry had its row."


class UserError(Exception):
    """A problem the user can mend, told in one sentence and without a traceback."""
