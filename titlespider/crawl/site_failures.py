"""Failures that are a whole site's, and that one of its pages is given."""

from typing import Self

from titlespider.crawl.failures import NoPage


class _SiteFailure(NoPage):
    @classmethod
    def like(cls, failure: NoPage) -> Self:
        """A copy, since a raised exception grows its traceback."""
        copy = cls(failure.outcome, failure.detail)
        vars(copy).update(vars(failure))
        return copy


class RobotsFailure(_SiteFailure):
    """The site's robots.txt could not be fetched."""

    status: int | None = None


class GivenUp(_SiteFailure):
    """An earlier request failed like this, so this one was not made."""
