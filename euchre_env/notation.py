"""Cards and actions as words, written one way and read as people type them."""

import operator
import re
import reprlib
import unicodedata
from collections.abc import Iterable
from typing import SupportsIndex

from euchre_env.engine.cards import CALL, CALL_ALONE, HEARTS, NUM_ACTIONS, NUM_CARDS, PASS
from euchre_env.errors import UnreadableActionError
from euchre_env.rules import RANKS

SUIT_LETTERS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
RANK_LETTERS = RANKS
RANK_NAMES = ("nine", "ten", "jack", "queen", "king", "ace")

ACTION_NAMES = (
    *(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS),
    "pass",
    *(f"call {suit}" for suit in SUIT_LETTERS),
    *(f"call {suit} alone" for suit in SUIT_LETTERS),
)

_MAX_TEXT = 1000
_INVISIBLE = dict.fromkeys(map(ord, "\ufe0e\ufe0f\ufeff\u200b"))  # emoji selectors, BOM
_SUITS = {
    word: suit
    for suit, name in enumerate(SUIT_NAMES)
    for word in (name, name[:-1], name[0], SUIT_SYMBOLS[suit], "♧♢♡♤"[suit])
} | {"\N{HEAVY BLACK HEART}": HEARTS}  # the heart that phones offer first
_RANKS = {"10": 1} | {
    word: rank
    for rank, name in enumerate(RANK_NAMES)
    for word in (name, RANK_LETTERS[rank].lower())
}
_SUIT = "|".join(sorted(_SUITS, key=len, reverse=True))
_RANK = "|".join(sorted(_RANKS, key=len, reverse=True))
_CARD = re.compile(f"({_RANK}) ?(?:of )?({_SUIT})")
_CALL = re.compile(f"call ?({_SUIT})( ?alone)?")
_SEPARATORS = re.compile("[ ,;]*")


def action_name(action: SupportsIndex) -> str:
    """The word for an action id: `"Jh"`, `"pass"`, `"call h alone"`."""
    return ACTION_NAMES[parse_action(action)]


def parse_action(action: SupportsIndex | str) -> int:
    """The id of an action given as an id or as text: `JH`, `j♥`, `10c`, `call hearts`."""
    if type(action) is int and 0 <= action < NUM_ACTIONS:  # every step of an environment comes here
        return action
    if not isinstance(action, str):
        return _checked_id(action)
    text = _tidy(action)
    if text == "pass":
        return PASS
    if card := _CARD.fullmatch(text):
        return _card_id(card)
    if call := _CALL.fullmatch(text):
        return (CALL_ALONE if call[2] else CALL) + _SUITS[call[1]]
    raise UnreadableActionError(
        f"Cannot read {reprlib.repr(action)} as an action. Write a card such as 'Jh' or '10c' "
        "(ranks 9 T J Q K A, suits c d h s), 'pass', 'call h' or 'call h alone'."
    )


def parse_card(card: SupportsIndex | str) -> int:
    """The id of a card given as an id or as text."""
    if not isinstance(card, str):
        if (action := _checked_id(card)) < NUM_CARDS:
            return action
    elif match := _CARD.fullmatch(_tidy(card)):
        return _card_id(match)
    raise _not_a_card(card)


def parse_cards(cards: str | Iterable[SupportsIndex | str]) -> list[int]:
    """The ids of several cards, given as a list or as one text such as `"Jh, Jd 10c"`."""
    if not isinstance(cards, str):
        if not isinstance(cards, Iterable):
            raise UnreadableActionError(
                f"Cannot read {reprlib.repr(cards)} as cards. Give a list such as ['Jh', 'Tc']."
            )
        return [parse_card(card) for card in cards]
    text, found = _tidy(cards), []
    while text := _SEPARATORS.sub("", text, count=1):
        match = _CARD.match(text)
        if not match:
            raise _not_a_card(re.split("[ ,;]", text)[0])
        found.append(_card_id(match))
        text = text[match.end() :]
    return found


def _tidy(text: str) -> str:
    if len(text) > _MAX_TEXT:
        raise UnreadableActionError(f"Cards and actions take at most {_MAX_TEXT} characters.")
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).lower().split())


def _card_id(match: re.Match[str]) -> int:
    return 6 * _SUITS[match[2]] + _RANKS[match[1]]


def _not_a_card(card: object) -> UnreadableActionError:
    return UnreadableActionError(
        f"Cannot read {reprlib.repr(card)} as a card. Write a rank (9 T J Q K A) and then a suit "
        "(c d h s), such as 'Jh' or '10c'."
    )


def _checked_id(action: SupportsIndex) -> int:
    try:
        number = -1 if isinstance(action, bool) else operator.index(action)
    except TypeError:
        number = -1
    if 0 <= number < NUM_ACTIONS:
        return number
    shown = "That number" if abs(number) > 10**18 else reprlib.repr(action)
    raise UnreadableActionError(
        f"{shown} is not an action. Give a whole number from 0 to {NUM_ACTIONS - 1} "
        "or a word such as 'Jh' or 'pass'."
    )
