"""Errors for bad input. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

# House rules that people play and we do not, by their names in EGN.
LACKING_RULES = {
    "defend_alone": "defending alone",
    "joker": "the joker",
    "allow_no_trump": "no-trump calls",
    "farmers": "the farmer's hand",
    "go_under": "going under",
    "partners_best": "partner's best",
    "fast_break": "the fast break",
    "four_trick_tokens": "four-trick tokens",
}


class EuchreError(ValueError):
    """Bad input of any kind. Commands print it without a traceback and exit with status 2."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Python would call the class with `args`, which a subclass's own __init__ may not take.
        return _unpickled, (type(self), self.args), vars(self)


def _unpickled(kind: type[EuchreError], args: tuple[Any, ...]) -> EuchreError:
    return kind.__new__(kind, *args)


class IllegalActionError(EuchreError):
    """A move that cannot be made now. The game is left as it was."""


class UnreadableActionError(IllegalActionError):
    """Something that names no card and no action."""


class RulesError(EuchreError):
    """An unknown preset, or house rules that are mistyped or contradict each other."""


class DealError(EuchreError):
    """A deal, seat, score or seed that no game could have."""


class RecordError(EuchreError):
    """A game record that cannot be read or written. An illegal deal in one is not this error."""


def nearest_hint(word: object, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice nearest to `word`, or else lists them all.

    Among house rules or presets, a word that is nearest to a rule that we lack is told so.
    """
    choices = list(choices)
    lacking = LACKING_RULES if {"going_alone", "tournament"} & {*choices} else {}
    close = get_close_matches(str(word)[:100].strip().lower(), [*choices, *lacking], n=1)
    if close and close[0] in lacking:
        others = ", ".join(rule for name, rule in lacking.items() if name != close[0])
        return f"This program does not play {lacking[close[0]]}. Nor does it have {others}."
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."
