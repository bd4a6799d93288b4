"""Replaying one deal on the engine, with unseen cards that contradict nothing in its record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from euchre_env.engine.bits import members
from euchre_env.engine.cards import DECK, NONE, NUM_CARDS, printed_cards
from euchre_env.engine.table import NUM_SEATS
from euchre_env.engine.views import void_cards
from euchre_env.errors import IllegalActionError
from euchre_env.game import Game, OpenPosition
from euchre_env.records.tracing import Stop, Trace
from euchre_env.records.words import CARD_IDS
from euchre_env.rules import MAX_GAME_LENGTH, Rules
from euchre_env.view import View

_LAST_NUMBER = 2**30  # deal numbers are free text to the format, but 32 bits to the engine


@dataclass(frozen=True)
class Decision:
    """A recorded move. `view` is what its player knew, or None if the record hides that hand."""

    seat: int
    action: int
    view: View | None


@dataclass(frozen=True)
class Deal:
    status: str  # "ok", "illegal", "unfinished" or "thrown_in"
    points: tuple[int, int] | None  # None unless "ok"
    score: tuple[int, ...]  # before the deal
    stop: Stop | None  # where and why, if illegal or unfinished
    # After the last legal move; None if the upcard is unknown. It holds the `made_up` cards.
    position: OpenPosition | None = None
    made_up: frozenset[int] = frozenset()
    discard_known: bool = False
    decisions: tuple[Decision, ...] = ()  # none in an illegal deal, whose hands are suspect

    def recorded(self, view: View) -> View | None:
        """A view of this deal with nothing made up in it, or None if its hand is in doubt."""
        return _as_recorded(view, self.made_up, self.discard_known)


def replay_deal(
    entry: dict[str, Any], rules: Rules, score: tuple[int, ...], players: Sequence[str]
) -> Deal:
    """Replay the main line of `entry`, one of a tidy document's deals."""
    start = entry["initialState"]
    if start["upCard"] not in CARD_IDS:
        return Deal("unfinished", None, score, Stop("unfinished", "The upcard is unknown."))

    def new_game(hands: list[list[int]]) -> Game:
        game = Game.from_deal(hands, upcard, start["dealer"], _playable(score, rules), rules)
        game.record["hands_played"] = min(entry["dealNumber"], (rules.hands or _LAST_NUMBER) - 1)
        return game

    upcard = CARD_IDS[start["upCard"]]
    others = [card for card in range(NUM_CARDS) if card != upcard]
    names = [f"{name} (seat {seat})" for seat, name in enumerate(players)]
    trace = Trace(new_game([others[5 * seat : 5 * seat + 5] for seat in range(NUM_SEATS)]), names)
    trace.follow(entry)
    rebuilt = rebuild(trace)
    game = new_game(rebuilt.hands)
    if rebuilt.possible:
        decisions, stop = _replay(game, trace, rebuilt)
    else:
        reason = "So many players fail to follow suit that the unplayed cards fit in no hands."
        decisions, stop = [], Stop("illegal", reason)
    stop = stop or trace.stop
    if not stop and not game.history:
        where = f"after {len(game.plays)} cards" if game.plays else "before the first lead"
        stop = Stop("unfinished", f"The record stops {where}.")
    position = game.history[0] if game.history else game
    status = stop.status if stop else "thrown_in" if position.maker is None else "ok"
    points = position.points if status == "ok" else None
    kept = () if status == "illegal" else tuple(decisions)
    return Deal(status, points, score, stop, position, rebuilt.made_up, rebuilt.discard_known, kept)


class Rebuilt(NamedTuple):
    hands: list[list[int]]  # as dealt
    discard: int | None
    made_up: frozenset[int]  # the cards whose holder the record does not show
    discard_known: bool
    possible: bool  # False if the unseen cards cannot be shared out as the voids demand


def rebuild(trace: Trace) -> Rebuilt:
    game, dealer = trace.game, trace.game.dealer
    allowed = [DECK & ~void_cards(game.record[0], seat) for seat in range(NUM_SEATS)]
    slots = [seat for seat in range(NUM_SEATS) for _ in range(5 - len(trace.dealt[seat]))]
    wants = [allowed[seat] for seat in slots]
    discard, discard_known, discard_slot = trace.discard, True, None
    if game.ordered_up and discard is None:
        upcard = [game.upcard] if game.rules.may_discard_upcard else []
        unplayed = [c for c in (*sorted(trace.dealt[dealer]), *upcard) if c not in trace.plays]
        shown_out_of = [card for card in unplayed if not allowed[dealer] >> card & 1]
        if shown_out_of:
            discard = shown_out_of[0]
        elif dealer in slots:
            discard_slot, discard_known = slots.index(dealer), False
            wants[discard_slot] = DECK
        elif unplayed:
            discard, discard_known = unplayed[0], len(unplayed) == 1
        else:
            discard = game.upcard  # against the rules, as the engine will say
    unseen = DECK & ~sum(1 << card for card in set().union(*trace.dealt, [game.upcard]))
    cards = _share_out(unseen, wants)
    if game.rules.must_hold_trump and game.trump is not None:
        # Better still if one of the maker's unknown cards justifies the call.
        for slot in (slot for slot, seat in enumerate(slots) if seat == game.maker):
            stricter = [*wants[:slot], wants[slot] & printed_cards(game.trump), *wants[slot + 1 :]]
            cards = _share_out(unseen, stricter) or cards
    possible = cards is not None
    cards = members(unseen)[: len(slots)] if cards is None else cards
    hands = [sorted(hand) for hand in trace.dealt]
    for seat, card in zip(slots, cards, strict=True):
        hands[seat].append(card)
    discard = discard if discard_slot is None else cards[discard_slot]
    made_up = set(cards)
    if not discard_known and game.rules.may_discard_upcard and game.upcard not in trace.plays:
        made_up.add(game.upcard)  # that the dealer kept it is a guess too
    return Rebuilt(hands, discard, frozenset(made_up), discard_known, possible)


def _share_out(cards: int, wants: list[int]) -> list[int] | None:
    """A different one of `cards` from each mask in `wants`, by augmenting paths."""
    holder: dict[int, int] = {}

    def place(slot: int, tried: set[int]) -> bool:
        for card in members(cards & wants[slot]):
            if card not in tried:
                tried.add(card)
                if card not in holder or place(holder[card], tried):
                    holder[card] = slot
                    return True
        return False

    if not all(place(slot, set()) for slot in range(len(wants))):
        return None
    return sorted(holder, key=holder.__getitem__)


def _playable(score: tuple[int, ...], rules: Rules) -> list[int]:
    """A deal that follows the end of the game is judged as the first of a new one."""
    if not rules.hands and max(score) >= rules.target_score:
        return [0, 0]
    return [min(max(points, 0), MAX_GAME_LENGTH) for points in score]


def _replay(game: Game, trace: Trace, rebuilt: Rebuilt) -> tuple[list[Decision], Stop | None]:
    discards = rebuilt.discard is not None and (rebuilt.discard_known or trace.plays)
    decisions: list[Decision] = []
    for action in (*trace.bids, *([rebuilt.discard or 0] if discards else []), *trace.plays):
        seat = int(game.record["to_act"][0])
        view = game.view(seat)
        try:
            game.apply(action)
        except IllegalActionError as error:
            reason = trace.names[seat] + str(error).removeprefix(f"Seat {seat}")
            trick = len(view.tricks) + 1 if view.phase == "play" else None
            return decisions, Stop("illegal", reason, seat, trick)
        if view.phase != "discard" or rebuilt.discard_known:
            known = _as_recorded(view, rebuilt.made_up, rebuilt.discard_known)
            decisions.append(Decision(seat, action, known))
    return decisions, None


def _as_recorded(view: View, made_up: frozenset[int], discard_known: bool) -> View | None:
    if not made_up.isdisjoint(view.hand):
        return None
    if view.discard is None or discard_known:
        return view
    if view.discard not in made_up:
        return None  # any of the dealer's unplayed cards may have been the one put away
    record = view.record.copy()
    record["discard"] = NONE
    return View(record)
