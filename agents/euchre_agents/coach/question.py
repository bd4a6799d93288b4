"""A position as a player types it: a hand, the upcard, a seat, the score and the moves so far."""

import re
import reprlib
from dataclasses import dataclass, field
from typing import Any

from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_CARDS, PASS
from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import DealError, UnreadableActionError
from euchre_env.game import Game
from euchre_env.notation import (
    ACTION_NAMES,
    SUIT_LETTERS,
    SUIT_NAMES,
    parse_action,
    parse_card,
    parse_cards,
)
from euchre_env.records.replay import replay_deal
from euchre_env.records.writing import BIDDING, TRICK_PLAY
from euchre_env.rules import EXACT_INSTEAD, Rules
from euchre_env.view import View

# The dealer is seat 0, so the engine's seat numbers are the players' own.
SEAT_NAMES = ("dealer", "first seat", "second seat", "third seat")

_SEATS = {
    word: seat
    for seat, words in enumerate(
        ("0 4 4th fourth dealer", "1 1st first left", "2 2nd second partner", "3 3rd third right")
    )
    for word in words.split()
}
_ORDER = re.compile("(order|ordered|pick|picked)( ?(it )?up)?|assist")
_MAX_TEXT = 1000
_LONGEST_MOVE = 4  # words, as in "discard nine of clubs"


@dataclass
class _Moves:
    calls: list[str] = field(default_factory=list)
    alone: bool = False
    discard: int | None = None
    cards: list[int] = field(default_factory=list)


def read_question(
    hand: str,
    upcard: str,
    seat: str,
    moves: str = "",
    score: str = "0-0",
    rules: Rules | None = None,
    hands_played: int = 0,
) -> View:
    """The asker's view, or a `DealError` that says why no game could be in this position.

    `hand` is the five cards as dealt, or those left. Without `moves`, the earlier seats passed.
    """
    rules, me, turned = rules or Rules(), _read_seat(seat), parse_card(upcard)
    rules.require_full_game("The coach", EXACT_INSTEAD)
    made = _read_moves(moves if moves.strip() else "pass " * ((me - 1) % NUM_SEATS), turned)
    ordered = "Order" in made.calls
    if made.discard is not None and me != 0:
        raise DealError("Only the dealer knows the discard. Leave it out of the moves.")
    if rules.hands and hands_played >= rules.hands:
        raise DealError(f"The game ends after {rules.hands} hands. Give fewer as played.")
    held = parse_cards(hand)
    if me == 0 and ordered and turned in held:
        held.remove(turned)
    entry = _as_record(made, held, turned, me) | {"dealNumber": hands_played}
    ours, theirs = _read_score(score, rules)
    names = [name.capitalize() for name in SEAT_NAMES]
    deal = replay_deal(entry, rules, (theirs, ours) if me % 2 else (ours, theirs), names)
    if deal.stop and deal.status == "illegal":
        where = f" in trick {deal.stop.trick}" if deal.stop.trick else ""
        raise DealError(f"This position is impossible{where}. {deal.stop.reason}")
    game = deal.position
    if not isinstance(game, Game):
        raise DealError("These moves end the hand. Give only the moves before your decision.")
    if game.phase == "discard" and me != 0:
        game.apply(game.legal_actions()[0])  # unseen, so any card serves
    if game.sitting_out == me and game.to_act != me:
        raise DealError("Your partner goes alone, so you have no move to make.")
    if game.to_act != me:
        raise DealError(
            f"After these moves it is the turn of the {SEAT_NAMES[game.to_act or 0]}, and you are "
            f"the {SEAT_NAMES[me]}. Give every move since the deal, the passes too."
        )
    if view := deal.recorded(game.view(me)):
        return view
    if missing := deal.made_up.intersection(game.dealt[me]):
        raise DealError(
            f"Your hand and the cards you played come to {5 - len(missing)} dealt cards. "
            "Give all five."
        )
    raise DealError("Say which card you put away, after the call, as in 'order, discard 9c'.")


def _read_seat(text: str) -> int:
    word = text.lower().replace("seat", "").strip()
    if word not in _SEATS:
        raise DealError(
            f"Cannot read {reprlib.repr(text)} as a seat. Count from the dealer's left: "
            "first, second (the dealer's partner), third or dealer."
        )
    return _SEATS[word]


def _read_score(text: str, rules: Rules) -> tuple[int, int]:
    match = re.fullmatch(
        r"\s*(\d{1,3})(?:\s*(?:[-\u2013\u2014:,/]|to)\s*|\s+)(\d{1,3})\s*", text.lower()
    )
    if not match:
        raise DealError(
            f"Cannot read {reprlib.repr(text)} as a score. Give yours first, as in 7-4."
        )
    ours, theirs = int(match[1]), int(match[2])
    if not rules.hands and max(ours, theirs) >= rules.target_score:
        raise DealError(f"At {ours}-{theirs} the game is over: it ends at {rules.target_score}.")
    return ours, theirs


def _read_moves(text: str, upcard: int) -> _Moves:
    if len(text) > _MAX_TEXT:
        raise UnreadableActionError(f"The moves take at most {_MAX_TEXT} characters.")
    words, moves = re.sub(r"[,;/|.]", " ", text.lower()).split(), _Moves()
    while words:
        for size in range(min(len(words), _LONGEST_MOVE), 0, -1):
            if _add_move(moves, " ".join(words[:size]), upcard):
                break
        else:
            raise UnreadableActionError(
                f"Cannot read {reprlib.repr(words[0])} in the moves. Write 'pass', 'order', a suit "
                "such as 'hearts', 'alone' after a call, 'discard 9c', or a card such as 'Jh'."
            )
        del words[:size]
    return moves


def _add_move(moves: _Moves, text: str, upcard: int) -> bool:
    """Add `text` to `moves` if it is exactly one move."""
    called = any(call != "Pass" for call in moves.calls)
    action = _action(text.removeprefix("discard "))
    if action is not None and action < NUM_CARDS:
        if not text.startswith("discard "):
            moves.cards.append(action)
        elif moves.cards or moves.discard is not None:
            raise DealError("The dealer discards once, straight after the call.")
        else:
            moves.discard = action
        return True
    if text == "alone":
        calls = [] if called else ["Order"]
        moves.alone = True
    elif text in ("pass", "p"):
        calls = ["Pass"]
    elif _ORDER.fullmatch(text):
        calls = ["Order"]
    elif (call := _action(f"call {text.removeprefix('call ')}")) and call < CALL_ALONE:
        calls = [_call_word(call - CALL, len(moves.calls), upcard)]
    else:
        return False
    if moves.cards:
        raise DealError(f"{text!r} comes after a card. Give the bids first, then the cards.")
    if calls == ["Order"] and len(moves.calls) >= NUM_SEATS and not called:
        raise DealError("After four passes the upcard is turned down. Name the suit called.")
    moves.calls += calls
    return True


def _action(text: str) -> int | None:
    try:
        action = parse_action(text)
    except UnreadableActionError:
        return None
    return None if action == PASS else action


def _call_word(suit: int, turn: int, upcard: int) -> str:
    if turn >= NUM_SEATS:
        return SUIT_LETTERS[suit]
    if suit != upcard // 6:
        raise DealError(
            f"{SUIT_NAMES[suit].capitalize()} cannot be called in round 1, with "
            f"{ACTION_NAMES[upcard]} turned up. Give all four passes of that round first."
        )
    return "Order"


def _as_record(moves: _Moves, held: list[int], upcard: int, seat: int) -> dict[str, Any]:
    """The question as an unfinished deal of a record, whose replay checks every move."""
    cards, size = [ACTION_NAMES[card] for card in moves.cards], NUM_SEATS - moves.alone
    hands = [[ACTION_NAMES[card] for card in held if other == seat] for other in range(NUM_SEATS)]
    bidding = {"type": BIDDING, "calls": moves.calls, "isAlone": moves.alone}
    if moves.discard is not None:
        bidding["discard"] = ACTION_NAMES[moves.discard]
    tricks = [cards[start : start + size] for start in range(0, len(cards), size)]
    return {
        "initialState": {"dealer": 0, "upCard": ACTION_NAMES[upcard], "playerCards": hands},
        "phases": [bidding, {"type": TRICK_PLAY, "tricks": tricks}],
    }
