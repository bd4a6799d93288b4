"""The `rules` bot: seven beginner's strategies and nothing more."""

import numpy as np

from euchre_agents.bots.base import CheckingBot, mover_record
from euchre_agents.bots.card_sense import opponent_behind
from euchre_agents.bots.strategies import (
    call_with_two_high_trumps,
    dont_overtake_partner,
    lead_outside_trump,
    makers_lead_trump,
    never_trump_partners_ace,
    throw_low_or_win_cheaply,
    watch_what_is_played,
)
from euchre_env.engine.cards import CALL_ALONE, DECK, NONE, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import PLAY, Ints, Table, Tables, left_of
from euchre_env.position import checked_views
from euchre_env.view import View

STRATEGY_NAMES = {
    1: "Makers lead their highest trump",
    2: "Lead the highest card outside trump",
    3: "Call with two high trumps",
    4: "Don't overtake partner without need",
    5: "Never trump partner's ace",
    6: "Throw low when the trick is lost, or win it cheaply",
    7: "Watch what is played",
}


class RulesBot(CheckingBot):
    """The yardstick. It is deterministic, and its play is the same in every release."""

    def act_unchecked(self, views: Tables) -> Ints:
        return _rules_moves(views, False)[0]

    def explain(self, view: View) -> tuple[int, str]:
        """The move, and the strategy that chose it, in words that fit that move."""
        actions, strategies = self.explain_batch(mover_record(view))
        action, strategy = int(actions[0]), int(strategies[0])
        return action, STRATEGY_NAMES[strategy] if view.phase == "play" else _bidding(view, action)

    def explain_batch(self, views: Tables) -> tuple[Ints, Ints]:
        """The moves and their strategies' numbers. 7 marks a move that watching changed."""
        return _rules_moves(checked_views(views), True)


def _bidding(view: View, action: int) -> str:
    """The part of strategy 3 that led to `action`."""
    legal = view.legal_actions()
    if view.phase == "discard":
        return "Discard the lowest card"
    if PASS not in legal:
        return "When stuck, call the suit with the most high trumps"
    if action != PASS:
        return STRATEGY_NAMES[3]
    must_go_alone = len(legal) > 1 and legal[1] >= CALL_ALONE
    return "Pass rather than go alone" if must_go_alone else "Pass without two high trumps"


@kernel
def _rules_moves(views: Tables, credit_watching: bool) -> tuple[Ints, Ints]:
    actions, strategies = np.empty(len(views), np.int64), np.empty(len(views), np.int64)
    for row in range(len(views)):
        view = views[row]
        if view.phase != PLAY:
            actions[row], strategies[row] = call_with_two_high_trumps(view), 3
            continue
        actions[row], strategies[row] = _choose_card(view, _threat(view, True))
        if credit_watching and _choose_card(view, _threat(view, False))[0] != actions[row]:
            strategies[row] = 7
    return actions, strategies


@kernel
def _threat(view: Table, watching: bool) -> int:
    """The cards that the opponents still to play in this trick may hold."""
    if view.trick_size == 0:
        if not watching:
            return DECK
        left = left_of(view, view.viewer)
        right = left if view.rules.two_handed else left ^ 2
        return watch_what_is_played(view, left) | watch_what_is_played(view, right)
    opponent = opponent_behind(view)
    if opponent == NONE:
        return 0
    return watch_what_is_played(view, opponent) if watching else DECK


@kernel
def _choose_card(view: Table, threat: int) -> tuple[int, int]:
    if view.trick_size == 0:
        card = makers_lead_trump(view, threat)
        return (card, 1) if card != NONE else (lead_outside_trump(view), 2)
    if view.winning_seat != view.viewer ^ 2:
        return throw_low_or_win_cheaply(view, threat), 6
    card = never_trump_partners_ace(view)
    return (card, 5) if card != NONE else (dont_overtake_partner(view, threat), 4)
