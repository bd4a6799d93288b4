"""Writing games as EGN 1.4."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from euchre_env.engine.cards import PASS
from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import RecordError
from euchre_env.files import write_atomically
from euchre_env.game import FinishedHand, Game, OpenPosition
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS
from euchre_env.records.rulesets import rules_note, ruleset_of

FILE_TYPE = "Euchre Game Notation"
VERSION = "1.4"
BIDDING, TRICK_PLAY = "EUCHRE_BIDDING", "TRICK_PLAY"
SEAT_NAMES = ("North", "East", "South", "West")
MAX_DEALS = 100  # these two are the format's own limits
MAX_NAME = 64


def to_egn(
    game: Game | Iterable[FinishedHand],
    players: Sequence[str] | None = None,
    *,
    in_progress: bool = False,
) -> dict[str, Any]:
    """The record of a game's finished hands, with every card open, ready for `egn_text`.

    `in_progress` adds the hand that a `Game` is in the middle of. Names are cut to the format's
    64 characters. More than its 100 deals are refused: `write_egn` spreads those over files.
    """
    hands = _hands(game, in_progress)
    if len(hands) > MAX_DEALS:
        raise RecordError(
            f"An EGN record holds at most {MAX_DEALS} deals, and this game has {len(hands)}. "
            f"Pass a part such as game.history[:{MAX_DEALS}], or use write_egn, which splits it."
        )
    return _document(hands, game if isinstance(game, Game) else hands[0], players)


def write_egn(
    path: str | os.PathLike[str],
    game: Game | Iterable[FinishedHand],
    players: Sequence[str] | None = None,
    *,
    in_progress: bool = False,
) -> list[Path]:
    """Write what `to_egn` gives, and return the paths written.

    Deals past the hundredth go on in `NAME.part2.egn` and so on, each from the score so far.
    """
    hands, first = _hands(game, in_progress), Path(path)
    any_position = game if isinstance(game, Game) else hands[0]
    written = []
    for part, start in enumerate(range(0, len(hands) or 1, MAX_DEALS), 1):
        text = egn_text(_document(hands[start : start + MAX_DEALS], any_position, players))
        target = first if part == 1 else first.with_suffix(f".part{part}{first.suffix}")
        try:
            write_atomically(target, text.encode(), sync=False)
        except OSError as error:
            raise RecordError(
                f"Cannot write {target}: {error.strerror}. Choose a file in a writable folder."
            ) from None
        written.append(target)
    return written


def egn_text(document: dict[str, Any]) -> str:
    """A record as indented JSON, with each hand and each trick on one line."""
    # Half a surrogate pair in a name cannot be stored in UTF-8, but its JSON escape can.
    return _indented(document, "").encode("utf-8", "backslashreplace").decode() + "\n"


def _indented(value: Any, margin: str) -> str:
    inner = margin + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(key)}: {_indented(value[key], inner)}" for key in value]
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        lines = [inner + _indented(item, inner) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{margin}]"
    return json.dumps(value, ensure_ascii=False)


def _hands(game: Game | Iterable[FinishedHand], in_progress: bool) -> list[OpenPosition]:
    if isinstance(game, Game):
        return [*game.history, game] if in_progress and not game.is_over else [*game.history]
    hands: list[OpenPosition] = list(game) if isinstance(game, Iterable) else []
    if not hands or not all(isinstance(hand, FinishedHand) for hand in hands):
        raise RecordError("A record is made from a Game, or from one or more hands of its history.")
    if len({hand.rules for hand in hands}) > 1:
        raise RecordError("These hands were played under different rules. Write a record for each.")
    return hands


def _document(
    hands: list[OpenPosition], any_position: OpenPosition, players: Sequence[str] | None
) -> dict[str, Any]:
    first, last = (hands[0], hands[-1]) if hands else (any_position, any_position)
    metadata = {
        "players": _names(players),
        "initialScore": [first.score[team] - first.points[team] for team in (0, 1)],
        "finalScore": list(last.score),
        "ruleset": ruleset_of(first.rules),
    }
    if note := rules_note(first.rules):
        metadata["description"] = note
    deals = [_deal(hand) for hand in hands]
    return {"fileType": FILE_TYPE, "version": VERSION, "metadata": metadata, "deals": deals}


def _names(players: Sequence[str] | None) -> list[str]:
    if players is None:
        return list(SEAT_NAMES)
    if isinstance(players, str) or not hasattr(players, "__len__") or len(players) != NUM_SEATS:
        raise RecordError("players must be a list of four names, for seats 0 to 3.")
    names = map(str, players)
    return [name if len(name) <= MAX_NAME else name[: MAX_NAME - 1] + "…" for name in names]


def _deal(hand: OpenPosition) -> dict[str, Any]:
    call = "Order" if hand.ordered_up else SUIT_LETTERS[hand.trump or 0]
    calls = ["Pass" if bid.action == PASS else call for bid in hand.bids]
    bidding = {"phaseNumber": 0, "type": BIDDING, "calls": calls, "isAlone": hand.alone}
    if hand.discard is not None:
        bidding["discard"] = ACTION_NAMES[hand.discard]
    tricks = [
        [ACTION_NAMES[move.action] for move in trick]
        for trick in (*hand.tricks, hand.trick)
        if trick
    ]
    play = {"phaseNumber": 1, "type": TRICK_PLAY, "tricks": tricks}
    return {
        "dealNumber": hand.hands_played - isinstance(hand, FinishedHand),
        "initialState": {
            "dealer": hand.dealer,
            "upCard": ACTION_NAMES[hand.upcard],
            "playerCards": [[ACTION_NAMES[card] for card in cards] for cards in hand.dealt],
        },
        "phases": [bidding, play] if tricks else [bidding] if calls else [],
    }
