"""A finished hand with its cards open: all that were dealt, and never the three buried ones."""

from euchre_agents.coach.wording import sorted_hand
from euchre_agents.table.session import Session
from euchre_agents.table.snapshot import Json, plays_json, suit_letter
from euchre_agents.table.wording import Narrator, bid_label, move_label
from euchre_env.notation import ACTION_NAMES


def review(session: Session, number: int) -> Json:
    hand, narrator = session.finished_hand(number), Narrator(session)
    return {
        "number": number,
        "result": narrator.hand_result(number),
        "game_result": narrator.game_result() if hand.is_over else None,
        "score": hand.score,
        "dealer": hand.dealer,
        "maker": hand.maker,
        "sitting_out": hand.sitting_out,
        "trump": suit_letter(hand.trump),
        "upcard": ACTION_NAMES[hand.upcard],
        # The dealer's open hand and five plays give the discard away, so it is shown too.
        "discard": None if hand.discard is None else ACTION_NAMES[hand.discard],
        "dealt": [
            [ACTION_NAMES[card] for card in sorted_hand(cards, hand.trump)] for cards in hand.dealt
        ],
        "bids": [{"seat": seat, "label": bid_label(bid, seat, hand)} for seat, bid in hand.bids],
        "tricks": [
            {"plays": plays_json(trick), "winner": winner}
            for trick, winner in zip(hand.tricks, hand.trick_winners, strict=True)
        ],
        "decisions": [
            {
                "action": ACTION_NAMES[action],
                "label": move_label(view, action),
                "hand": [ACTION_NAMES[card] for card in sorted_hand(view.hand, view.trump)],
                "trick": plays_json(view.trick),
            }
            for view, action in session.decisions(number)
        ],
    }
