"""Checking seeds, seats, scores and scripted deals before they reach a kernel."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from euchre_env.engine.dealing import start_hand
from euchre_env.engine.table import NUM_SEATS, Tables
from euchre_env.errors import DealError, UnreadableActionError
from euchre_env.notation import ACTION_NAMES, parse_card, parse_cards
from euchre_env.options import is_whole
from euchre_env.position import unpacked_rules
from euchre_env.rules import MAX_GAME_LENGTH, Rules

Hands: TypeAlias = Sequence[str | Iterable[int | str]]

_IN_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}


def checked_seat(seat: Any, players: int = NUM_SEATS, role: str = "seat") -> int:
    if not is_whole(seat) or not 0 <= seat < players:
        seats = "0 or 1 in a two-handed game" if players == 2 else "0, 1, 2 or 3"
        raise DealError(f"The {role} must be {seats}, not {seat!r}.")
    return int(seat)


def script_deal(
    record: Tables,
    hands: Hands | None = None,
    upcard: int | str | None = None,
    dealer: int | None = None,
    score: Sequence[int] | None = None,
) -> None:
    """Replace the given parts of a newly started game. On an error nothing is changed."""
    if (hands is None) != (upcard is None):
        raise DealError("A scripted deal needs both 'hands' and 'upcard'. Give the other too.")
    rules = unpacked_rules(record["rules"].item())
    cards = None if hands is None or upcard is None else _checked_cards(hands, upcard, rules)
    if dealer is not None:
        dealer = checked_seat(dealer, rules.players, "dealer")
    if score is not None:
        record["score"][0] = _checked_score(score, rules)
    if dealer is not None:
        start_hand(record[0], dealer)
    if cards is not None:
        record["hands"][0, : rules.players], record["upcard"][0] = cards


def _checked_cards(hands: Hands, upcard: int | str, rules: Rules) -> tuple[list[int], int]:
    if isinstance(hands, str) or not hasattr(hands, "__len__") or len(hands) != rules.players:
        raise DealError(
            f"A deal needs a list of {_IN_WORDS[rules.players]} hands, "
            f"one for each of seats 0 to {rules.players - 1}."
        )
    try:
        up, held = parse_card(upcard), [parse_cards(hand) for hand in hands]
    except UnreadableActionError as error:
        raise DealError(f"In the deal: {error}") from None
    places = {up: "as the upcard"}
    for seat, hand in enumerate(held):
        if len(hand) != rules.tricks:
            raise DealError(
                f"Seat {seat} has {len(hand)} cards. Give every seat {_IN_WORDS[rules.tricks]}."
            )
        for card in hand:
            if card in places:
                raise DealError(
                    f"{ACTION_NAMES[card]} is dealt twice: {places[card]} and to seat {seat}. "
                    "Each card may appear only once."
                )
            places[card] = f"to seat {seat}"
    for name in (ACTION_NAMES[card] for card in places):
        if name[0] not in rules.ranks:
            raise DealError(f"{name} is not in this game's deck, whose ranks are {rules.ranks}.")
    return [sum(1 << card for card in hand) for hand in held], up


def _checked_score(score: Sequence[int], rules: Rules) -> tuple[int, int]:
    limit = MAX_GAME_LENGTH if rules.hands else rules.target_score - 1
    pair = tuple(score) if isinstance(score, Iterable) else ()
    if len(pair) != 2 or not all(is_whole(points) and 0 <= points <= limit for points in pair):
        raise DealError(
            f"The score must be two whole numbers from 0 to {limit}, (team 0, team 1), "
            f"not {score!r}."
        )
    return pair[0], pair[1]
