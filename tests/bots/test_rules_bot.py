import numpy as np
import pytest

from bot_tools import HOUSE_RULES, mixed_games, play_checksum, scripted
from euchre_agents.bots.base import BotError
from euchre_agents.bots.rules_bot import RulesBot
from euchre_env import Game, Rules, View
from euchre_env.engine.cards import CALL_ALONE


def test_its_play_never_changes():
    assert play_checksum(RulesBot()) == "b827b5d64520bf3d", "every learning curve rests on this bot"


@pytest.mark.parametrize(
    ("hands", "moves", "words"),
    [
        ({0: "Jh Ah 9c Tc Qc"}, "", "Call with two high trumps"),
        ({0: "Jh Th 9c Tc Qc"}, "", "Pass without two high trumps"),
        ({1: "Jh Ah 9c Tc Qc"}, "pass", "Pass rather than go alone"),
        ({}, "call h", "Discard the lowest card"),
        ({}, "pass," * 7, "When stuck, call the suit with the most high trumps"),
    ],
)
def test_bids_and_discards_are_explained_in_words_that_fit_them(hands, moves, words):
    game = scripted(hands, "9h", moves, Rules(True, True, canadian_loner=True))

    assert RulesBot().explain(game.view(game.to_act))[1] == words


def test_every_strategy_is_credited_and_it_never_goes_alone():
    credited = set()
    for _, views, _ in mixed_games(RulesBot(), len(HOUSE_RULES)):
        actions, strategies = RulesBot().explain_batch(views)
        assert np.array_equal(actions, RulesBot().act_batch(views))
        assert actions.max() < CALL_ALONE
        credited.update(strategies.tolist())
    assert credited == set(range(1, 8))


def test_it_refuses_to_explain_out_of_turn():
    game = Game(seed=1)
    with pytest.raises(BotError, match="no move to make"):
        RulesBot().explain(game.view((game.to_act + 1) % 4))


def test_its_cards_match_a_plain_reading_of_the_strategies():
    checked = 0
    for _, views, _ in mixed_games(RulesBot(), len(HOUSE_RULES)):
        views = views[::3].copy()
        for row, action in enumerate(RulesBot().act_batch(views)):
            view = View(views[row : row + 1])
            if view.phase == "play":
                assert action == PlainReading(view).card()
                checked += 1
    assert checked > 5000


class PlainReading:
    """The strategies on lists and sets, sharing no code with the kernels."""

    def __init__(self, view):
        self.view, self.trump, self.trick = view, view.trump, view.trick
        self.left = {0: 20, 1: 14, 2: 8, 3: 2}[self.trump]
        self.right = 6 * self.trump + 2
        seen = {*view.hand, *(card for _, card in view.plays), view.discard}
        self.out = set(range(24)) - seen - (set() if view.ordered_up else {view.upcard})

    def suit(self, card):
        return self.trump if card == self.left else card // 6

    def rank(self, card):
        plain = card % 6 + 10 * (self.suit(card) == self.trump)
        return {self.right: 21, self.left: 20}.get(card, plain)

    def beats(self, card, other):
        return self.suit(card) in (self.suit(other), self.trump) and (
            self.rank(card) > self.rank(other)
        )

    def lowest(self, cards):
        return min(sorted(cards), key=self.rank)

    def highest(self, cards):
        return max(sorted(cards), key=self.rank)

    def has_none(self, seat, suit):
        possible = {card for card in self.out if self.suit(card) == suit}
        for trick in (*self.view.tricks, self.trick):
            for turn, (player, card) in enumerate(trick):
                if player == seat and self.suit(trick[0].action) == suit:
                    if self.suit(card) != suit:
                        return True
                    if any((s - seat) % 2 and self.beats(c, card) for s, c in trick[:turn]):
                        possible = {other for other in possible if self.beats(other, card)}
        return not possible

    def is_safe(self, card):
        view, led = self.view, self.suit(self.trick[0].action)
        behind = {(view.seat + 1) % 4, (view.seat + 3) % 4}
        behind -= {view.sitting_out, *(seat for seat, _ in self.trick)}
        higher = [c for c in self.out if self.suit(c) == self.suit(card) and self.beats(c, card)]
        ruff = self.suit(card) == self.trump != led
        return ruff or not higher or all(self.has_none(seat, led) for seat in behind)

    def card(self):
        seat, legal = self.view.seat, self.view.legal_actions()
        if not self.trick:
            trumps = [card for card in legal if self.suit(card) == self.trump]
            drawn = all(self.has_none((seat + step) % 4, self.trump) for step in (1, 3))
            if trumps and self.view.maker % 2 == seat % 2 and not drawn:
                return self.highest(trumps)
            return self.highest(set(legal) - set(trumps) or legal)
        winner, best = self.trick[0]
        for player, card in self.trick:
            if self.beats(card, best):
                winner, best = player, card
        winners = [card for card in legal if self.beats(card, best)]
        safe = [card for card in winners if self.is_safe(card)]
        if winner % 2 != seat % 2:
            return self.lowest(safe or winners or legal)
        if self.is_safe(best) or best % 6 == 5 or best in (self.left, self.right):
            return self.lowest(legal)
        return self.lowest(safe or legal)
