"""Our stats, and the totals that the terminal, the report and the workbook all show.

Here are the names that more than one module uses. docs/reference.md lists all of them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from titlespider.items import Change, Note, Outcome
from titlespider.verdicts import Verdict

ENTRIES_STAT = "titlespider/entries"
ROWS_STAT = "titlespider/rows"
OUTCOME_STAT = "titlespider/outcome/"
OWN_STAT = "titlespider/own/"
VERDICT_STAT = "titlespider/verdict/"
NOTE_STAT = "titlespider/note/"
REDIRECTED_STAT = "titlespider/redirected"
RETRYABLE_STAT = "titlespider/retryable"
CHANGE_STAT = "titlespider/change/"
NEWLY_BROKEN_STAT = "titlespider/newly_broken"
COMPARED_STAT = "titlespider/compared"
LEFT_OUT_STAT = "titlespider/left_out"
RESUMED_STAT = "titlespider/resumed"
DB_STAT = "titlespider/db"
OUTPUTS_STAT = "titlespider/outputs"
REMARKS_STAT = "titlespider/remarks"
FOUND_STAT = "titlespider/found"
FAILURE_STAT = "titlespider/failure"


@dataclass(frozen=True, slots=True)
class Totals:
    """The whole crawl's counts, whichever rows were exported. The dicts hold no zeros."""

    entries: int  # listed or found
    found: int
    done: int  # entries that have their row
    working: int
    doubtful: int
    broken: int
    outcomes: dict[str, int]
    notes: dict[str, int]
    redirected: int
    retryable: int
    compared: bool  # with an earlier crawl, without which nothing has changed
    changes: dict[str, int]
    newly_broken: int
    own: int  # rows of a subclass's own requests, which are in none of the other counts
    resumed: int
    left_out: int
    unfinished: bool
    remarks: tuple[str, ...]

    @classmethod
    def of(cls, stats: Mapping[str, Any]) -> Self:
        def count(name: str) -> int:
            return int(stats.get(name, 0))

        def counts(prefix: str, names: Iterable[str]) -> dict[str, int]:
            return {str(name): n for name in names if (n := count(prefix + name))}

        own = counts(OWN_STAT, Outcome)
        outcomes = {
            name: of_entries
            for name, rows in counts(OUTCOME_STAT, Outcome).items()
            if (of_entries := rows - own.get(name, 0))
        }
        done = sum(outcomes.values())
        compared = bool(stats.get(COMPARED_STAT))
        return cls(
            entries=max(count(ENTRIES_STAT), done),
            found=count(FOUND_STAT),
            done=done,
            working=count(VERDICT_STAT + Verdict.WORKING),
            doubtful=count(VERDICT_STAT + Verdict.DOUBTFUL),
            broken=count(VERDICT_STAT + Verdict.BROKEN),
            outcomes=outcomes,
            notes=counts(NOTE_STAT, Note),
            redirected=count(REDIRECTED_STAT),
            retryable=count(RETRYABLE_STAT),
            compared=compared,
            changes=counts(CHANGE_STAT, Change) if compared else {},
            newly_broken=count(NEWLY_BROKEN_STAT),
            own=sum(own.values()),
            resumed=count(RESUMED_STAT),
            left_out=count(LEFT_OUT_STAT),
            unfinished=bool(stats.get(FAILURE_STAT)) or done < count(ENTRIES_STAT),
            remarks=tuple(stats.get(REMARKS_STAT, ())),
        )

    def table(self) -> list[tuple[str, str | int]]:
        """Labels and values for a reader. Past the verdicts, what is zero is left out."""
        checked = f"{self.done:,} of {self.entries:,} URLs were checked"
        further = {
            "Not checked": self.entries - self.done,
            "Found by following links": self.found,
            "Redirected": self.redirected,
            **{f"Outcome: {name}": n for name, n in self.outcomes.items()},
            **{f"Note: {name}": n for name, n in self.notes.items()},
            "Since the last crawl: newly broken": self.newly_broken,
            **{f"Since the last crawl: {name}": n for name, n in self.changes.items()},
            "Rows of the spider's own requests": self.own,
            "Rows left out, as asked": self.left_out,
        }
        return [
            *([("Unfinished", checked)] if self.unfinished else []),
            ("URLs", self.entries),
            ("Working", self.working),
            ("Doubtful", self.doubtful),
            ("Broken", self.broken),
            *((label, n) for label, n in further.items() if n),
            *(("Remark", remark) for remark in self.remarks),
        ]
