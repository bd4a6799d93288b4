"""What the page is told about a game."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from euchre_agents.coach.review_json import contract_json
from euchre_agents.coach.wording import called_suit, sorted_hand
from euchre_agents.table.seating import SOUTH
from euchre_agents.table.session import Session
from euchre_agents.table.wording import Narrator, bid_label, move_label, rules_summary
from euchre_env.engine.cards import CALL_ALONE, PASS, suit_of
from euchre_env.engine.table import NUM_SEATS, NUM_TRICKS
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS
from euchre_env.position import Move, Position
from euchre_env.view import View

Json: TypeAlias = dict[str, Any]


def snapshot(session: Session) -> Json:
    """The hand in play. Every card in it comes from South's view."""
    view, stage, narrator = session.view, session.stage, Narrator(session)
    legal = view.legal_actions() if stage == "move" else []
    last_trick = _tricks(view)[-1] if view.tricks else None
    return {
        "step": session.step,
        "stage": stage,
        "phase": view.phase,
        "watching": session.setup.watching,
        "coach": session.setup.coach,
        "can_hint": session.south_to_move,
        "rules": rules_summary(session.setup.rules),
        "notes": session.notes,
        "hand_number": session.hand_number,
        "hand_title": narrator.hand_title(),
        "under_way": session.under_way,
        "teams": [narrator.team(team) for team in range(2)],
        "score": view.score,
        "tricks_won": view.tricks_won,
        "seats": [_seat(session, view, seat) for seat in range(NUM_SEATS)],
        "to_act": view.to_act if stage in ("move", "bot") else None,
        **contract_json(view),
        "ordered_up": view.ordered_up,
        "hand": [
            {
                "card": ACTION_NAMES[card],
                "legal": card in legal,
                "trump": view.trump is not None and suit_of(card, view.trump) == view.trump,
            }
            for card in sorted_hand(view.hand, view.trump)
        ],
        "bids": [_bid(view, bid) for bid in legal if bid >= PASS],
        "trick": last_trick if stage == "trick" else {"plays": _plays(view.trick), "winner": None},
        "last_trick": last_trick,
        "prompt": narrator.prompt(),
        "events": narrator.events(view),
        "sheet": [_sheet_line(session, number + 1) for number in range(session.hands_finished)],
    }


def review(session: Session, number: int) -> Json:
    """A finished hand with every dealt card open, and never the three buried ones."""
    hand, narrator = session.finished_hand(number), Narrator(session)
    return {
        "number": number,
        "result": narrator.hand_result(number),
        "game_result": narrator.game_result() if hand.is_over else None,
        "score": hand.score,
        **contract_json(hand),
        "sitting_out": hand.sitting_out,
        # The dealer's open hand and five plays give the discard away, so it is shown too.
        "discard": None if hand.discard is None else ACTION_NAMES[hand.discard],
        "dealt": [_cards(cards, hand.trump) for cards in hand.dealt],
        "bids": [{"seat": seat, "label": bid_label(bid, seat, hand)} for seat, bid in hand.bids],
        "tricks": _tricks(hand),
        "decisions": [
            {
                "action": ACTION_NAMES[action],
                "label": move_label(view, action),
                "hand": _cards(view.hand, view.trump),
                "trick": _plays(view.trick),
            }
            for view, action in session.decisions(number)
        ],
    }


def summary(session: Session) -> Json:
    """A game in the list of unfinished ones."""
    setup, narrator = session.setup, Narrator(session)
    return {
        "standing": f"{narrator.hand_title()}: {narrator.pair(session.view.score)}",
        "bots": list(dict.fromkeys(setup.players.values())),
        "rules": rules_summary(setup.rules),
    }


def _cards(cards: Iterable[int], trump: int | None) -> list[str]:
    return [ACTION_NAMES[card] for card in sorted_hand(cards, trump)]


def _plays(plays: Iterable[Move]) -> list[Json]:
    return [{"seat": seat, "card": ACTION_NAMES[card]} for seat, card in plays]


def _tricks(hand: Position) -> list[Json]:
    tricks = zip(hand.tricks, hand.trick_winners, strict=True)
    return [{"plays": _plays(trick), "winner": winner} for trick, winner in tricks]


def _seat(session: Session, view: View, seat: int) -> Json:
    holds_upcard = view.phase == "discard" and seat == view.dealer
    return {
        "name": Narrator(session).name(seat),
        "bot": session.setup.players.get(seat),
        "cards": NUM_TRICKS + holds_upcard - sum(player == seat for player, _ in view.plays),
        "tricks": view.trick_winners.count(seat),
        "sitting_out": seat == view.sitting_out,
        "says": _says(view, seat),
    }


def _says(view: View, seat: int) -> str | None:
    """The seat's bid in the latest round, shown until its first card is played."""
    if any(player == seat for player, _ in view.plays) or view.tricks:
        return None
    latest_round = view.bids[NUM_SEATS:] or view.bids
    said = [bid for bidder, bid in latest_round if bidder == seat]
    if not said or (view.phase == "round_2" and seat == view.to_act):
        return None
    return None if view.plays and said[0] == PASS else bid_label(said[0], seat, view)


def _bid(view: View, bid: int) -> Json:
    return {
        "action": ACTION_NAMES[bid],
        "label": bid_label(bid, SOUTH, view),
        "suit": None if bid == PASS else SUIT_LETTERS[called_suit(bid)],
        "alone": bid >= CALL_ALONE,
    }


def _sheet_line(session: Session, number: int) -> Json:
    hand = session.finished_hand(number)
    trump = None if hand.trump is None else SUIT_LETTERS[hand.trump]
    return {"maker": hand.maker, "trump": trump, "alone": hand.alone, "points": hand.points}
