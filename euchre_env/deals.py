"""Checking seeds, seats, scores and scripted deals before they reach a kernel."""

import secrets
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, TypeAlias

from euchre_env.engine.batch import restart_hand
from euchre_env.engine.table import NUM_SEATS, NUM_TRICKS, Tables
from euchre_env.errors import DealError, UnreadableActionError
from euchre_env.notation import ACTION_NAMES, parse_card, parse_cards
from euchre_env.rules import MAX_GAME_LENGTH, Rules

Hands: TypeAlias = Sequence[str | Iterable[int | str]]


def checked_seed(seed: int | None) -> int:
    """`seed` as the 63-bit number that kernels take; None draws a fresh one."""
    if seed is None:
        return secrets.randbits(63)
    if not _is_whole(seed) or seed < 0:
        raise DealError(f"A seed is a whole number, 0 or more, not {seed!r}.")
    return int(seed) % 2**63


def checked_seat(seat: Any, role: str = "seat") -> int:
    if not _is_whole(seat) or not 0 <= seat < NUM_SEATS:
        raise DealError(f"The {role} must be 0, 1, 2 or 3, not {seat!r}.")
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
    cards = None if hands is None or upcard is None else _checked_cards(hands, upcard)
    if dealer is not None:
        dealer = checked_seat(dealer, "dealer")
    if score is not None:
        record["score"][0] = _checked_score(score, Rules.unpacked(record["rules"][0]))
    if dealer is not None:
        restart_hand(record, 0, dealer)
    if cards is not None:
        record["hands"][0], record["upcard"][0] = cards


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _checked_cards(hands: Hands, upcard: int | str) -> tuple[list[int], int]:
    if isinstance(hands, str) or not hasattr(hands, "__len__") or len(hands) != NUM_SEATS:
        raise DealError("A deal needs a list of four hands, one for each of seats 0 to 3.")
    try:
        up, held = parse_card(upcard), [parse_cards(hand) for hand in hands]
    except UnreadableActionError as error:
        raise DealError(f"In the deal: {error}") from None
    places = {up: "as the upcard"}
    for seat, hand in enumerate(held):
        if len(hand) != NUM_TRICKS:
            raise DealError(f"Seat {seat} has {len(hand)} cards. Give every seat five.")
        for card in hand:
            if card in places:
                raise DealError(
                    f"{ACTION_NAMES[card]} is dealt twice: {places[card]} and to seat {seat}. "
                    "Each card may appear only once."
                )
            places[card] = f"to seat {seat}"
    return [sum(1 << card for card in hand) for hand in held], up


def _checked_score(score: Sequence[int], rules: Rules) -> tuple[int, int]:
    limit = MAX_GAME_LENGTH if rules.hands else rules.target_score - 1
    pair = tuple(score) if isinstance(score, Iterable) else ()
    if len(pair) != 2 or not all(_is_whole(points) and 0 <= points <= limit for points in pair):
        raise DealError(
            f"The score must be two whole numbers from 0 to {limit}, (team 0, team 1), "
            f"not {score!r}."
        )
    return pair[0], pair[1]
