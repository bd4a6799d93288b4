"""EGN's words for cards and calls, in whatever letter case they come."""

import re
import reprlib

from euchre_env.engine.cards import NUM_CARDS
from euchre_env.errors import RecordError, UnreadableActionError
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS, parse_card
from euchre_env.records.rulesets import unsupported

UNKNOWN_CALL = "x"
CARD_IDS = {name: card for card, name in enumerate(ACTION_NAMES[:NUM_CARDS])}


def tidy_card(text: str) -> str:
    """The card as we write it. One with an unknown rank or suit is absent from `CARD_IDS`."""
    word = text.strip().lower()
    if not word:
        return "Xx"
    if re.fullmatch("x[cdhsx]|[n9tjqka]x", word):
        return word.capitalize()
    if word == "b":
        raise unsupported("the joker")
    if re.fullmatch("[78][cdhsxtng]", word):
        raise unsupported("a deck with sevens and eights")
    if re.fullmatch("[rl]|[n9tjqkax][tng]", word):
        raise RecordError(
            f"{text.strip()!r} is an abstract card, named by its relation to trump, and those are "
            "not read. Write the card as printed, such as 'Jh'."
        )
    try:
        return ACTION_NAMES[parse_card(re.sub("^n(?=[cdhs]$)", "9", word))]
    except UnreadableActionError as error:
        raise RecordError(str(error)) from None


def tidy_call(text: str) -> str:
    word = text.strip().lower()
    if word in ("pass", "order"):
        return word.capitalize()
    if word == "n":
        raise unsupported("a no-trump call")
    if word in (*SUIT_LETTERS, UNKNOWN_CALL):
        return word
    raise RecordError(
        f"cannot read {reprlib.repr(text)} as a call. Write 'Pass', 'Order', 'c', 'd', 'h' or 's'."
    )


def tidy_keyword(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value
