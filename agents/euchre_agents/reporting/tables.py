"""Results as tables of text, which the terminal and a page both show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Where a long name may be broken across lines, which is never within a number.
NAME_BREAKS = re.compile(
    r"""(?<!\de[+-])                            # not within 1e-3
    (?: (?<=\w[/\\,+@=:])                       # after a mark that parts a name
      | (?<=[^\W\d][._-]) | (?<=\d[._-])(?=\D)  # or a word, but not within 0.5 or 1_000
      | (?<=[^\W\d]{12})(?=[^\W\d])             # in a long run of letters
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    lead: float = 0.0  # an established gain or loss, from -0.5 to 0.5, for colour


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]  # each begins with its label
    note: str = ""
    names: Sequence[str] = ()  # of the columns in full, if the header only numbers them


@dataclass(frozen=True)
class Report:
    title: str
    summary: str  # what was measured
    tables: list[Table]
    conclusions: list[str]
    notes: list[str]  # what a reader of the conclusions should know


def percent(share: float, interval: Sequence[float] | None = None, lead: float = 0.0) -> Cell:
    """As in 76.7% (74.9 to 78.4), with a further digit if the interval is narrow."""
    digits = 2 if interval and interval[1] - interval[0] < 0.005 else 1
    ends = " to ".join(f"{100 * end:.{digits}f}" for end in interval or ())
    return Cell(f"{share:.{digits}%}", ends, lead)


def signed(
    value: float, interval: Sequence[float] | None = None, digits: int = 3, scale: int = 1
) -> Cell:
    """As in +0.306 (+0.290 to +0.323)."""
    text, *ends = (f"{scale * each:+z.{digits}f}" for each in (value, *(interval or ())))
    return Cell(text, " to ".join(ends))
