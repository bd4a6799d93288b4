"""What the page is told about the hand in play. Every card in it comes from South's view."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from euchre_agents.coach.wording import sorted_hand
from euchre_agents.table.seating import SOUTH
from euchre_agents.table.session import Session
from euchre_agents.table.wording import Narrator, bid_label, called_suit, rules_summary
from euchre_env.engine.cards import CALL_ALONE, PASS, suit_of
from euchre_env.engine.table import NUM_SEATS, NUM_TRICKS
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS
from euchre_env.position import Move
from euchre_env.view import View

Json: TypeAlias = dict[str, Any]


def snapshot(session: Session) -> Json:
    view, stage, narrator = session.view, session.stage, Narrator(session)
    legal = view.legal_actions() if stage == "move" else []
    last_trick = _last_trick(view)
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
        "dealer": view.dealer,
        "upcard": ACTION_NAMES[view.upcard],
        "ordered_up": view.ordered_up,
        "trump": suit_letter(view.trump),
        "maker": view.maker,
        "alone": view.alone,
        "hand": [
            {
                "card": ACTION_NAMES[card],
                "legal": card in legal,
                "trump": view.trump is not None and suit_of(card, view.trump) == view.trump,
            }
            for card in sorted_hand(view.hand, view.trump)
        ],
        "bids": [_bid(view, bid) for bid in legal if bid >= PASS],
        "trick": last_trick
        if stage == "trick"
        else {"plays": plays_json(view.trick), "winner": None},
        "last_trick": last_trick,
        "prompt": narrator.prompt(),
        "events": narrator.events(view),
        "sheet": [_sheet_line(session, number + 1) for number in range(session.hands_finished)],
    }


def summary(session: Session) -> Json:
    """A game in the list of unfinished ones."""
    setup, narrator = session.setup, Narrator(session)
    bots = [bot for seat, bot in enumerate(setup.bots) if setup.watching or seat != SOUTH]
    return {
        "standing": f"{narrator.hand_title()}: {narrator.pair(session.view.score)}",
        "bots": list(dict.fromkeys(bots)),
        "rules": rules_summary(setup.rules),
    }


def suit_letter(suit: int | None) -> str | None:
    return None if suit is None else SUIT_LETTERS[suit]


def plays_json(plays: Iterable[Move]) -> list[Json]:
    return [{"seat": seat, "card": ACTION_NAMES[card]} for seat, card in plays]


def _seat(session: Session, view: View, seat: int) -> Json:
    is_person = seat == SOUTH and not session.setup.watching
    holds_upcard = view.phase == "discard" and seat == view.dealer
    return {
        "name": Narrator(session).name(seat),
        "bot": None if is_person else session.setup.bots[seat],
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


def _last_trick(view: View) -> Json | None:
    if not view.tricks:
        return None
    return {"plays": plays_json(view.tricks[-1]), "winner": view.trick_winners[-1]}


def _sheet_line(session: Session, number: int) -> Json:
    hand = session.finished_hand(number)
    return {
        "maker": hand.maker,
        "trump": suit_letter(hand.trump),
        "alone": hand.alone,
        "points": hand.points,
    }
