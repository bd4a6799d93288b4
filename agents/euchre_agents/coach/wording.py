"""Cards, moves and figures as people read them."""

import unicodedata
from collections.abc import Iterable

from euchre_agents.coach.estimate import Mean
from euchre_env.engine.cards import CALL, CALL_ALONE, PASS, power, suit_of
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Position


def move_words(position: Position, action: int) -> str:
    """`action` as it would be said at `position`: "order up alone", "lead Jh"."""
    if action == PASS:
        return "pass"
    if action > PASS:
        call = (
            "order up" if position.phase == "round_1" else f"call {SUIT_NAMES[(action - CALL) % 4]}"
        )
        return f"{call} alone" if action >= CALL_ALONE else call
    verb = "discard" if position.phase == "discard" else "play" if position.trick else "lead"
    return f"{verb} {ACTION_NAMES[action]}"


def moment_words(position: Position) -> str:
    """When in the hand `position` is: "round 2", "discard", "trick 3"."""
    if position.phase == "play":
        return f"trick {len(position.tricks) + 1}"
    return position.phase.replace("_", " ")


def sorted_cards(cards: Iterable[int], trump: int) -> list[int]:
    """Trumps first, then suit by suit, each from the top."""
    return sorted(cards, key=lambda card: (suit_of(card, trump) ^ trump, -power(card, trump)))


def hand_words(cards: Iterable[int], position: Position) -> str:
    trump = position.upcard // 6 if position.trump is None else position.trump
    return " ".join(ACTION_NAMES[card] for card in sorted_cards(cards, trump))


def percent(mean: Mean) -> str:
    return f"{mean.value:.1%} ± {100 * _reach(mean):.1f}"


def points(mean: Mean, sign: str = "") -> str:
    return f"{mean.value:{sign}z.2f} ± {_reach(mean):.2f}"


def _reach(mean: Mean) -> float:
    return max(mean.value - mean.interval[0], mean.interval[1] - mean.value)


def printable(text: str) -> str:
    """Someone's text on one line, with no characters that a terminal would obey."""
    hidden = ("Cc", "Cs", "Zl", "Zp")
    reordering = ("LRE", "RLE", "LRO", "RLO", "LRI", "RLI", "FSI")
    return "".join(
        " "
        if unicodedata.category(char) in hidden or unicodedata.bidirectional(char) in reordering
        else char
        for char in text
    )
