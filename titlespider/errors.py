"""The one kind of error that people are shown."""


class UserError(Exception):
    """A problem the user can mend, told in one sentence and without a traceback."""
