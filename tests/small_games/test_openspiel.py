"""The OpenSpiel bridge, and our exploitability against OpenSpiel's.

OpenSpiel takes minutes to walk all of `tiny` through Python. So a best response is compared for a
few of the responder's hands, and for the whole game only if EUCHRE_SLOW_TESTS is set.
"""

import os
import pickle
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import best_response

from bot_tools import new_tables, steps
from euchre_agents import PolicyBot, exploitability, load_bot, play_match
from euchre_agents.bots.policy import CHAMPION_1
from euchre_agents.exact.plans import realisation_plan
from euchre_agents.exact.sequence_form import best_values
from euchre_agents.exact.tree import game_tree, swap_suits
from euchre_agents.openspiel import BotPolicy, OpenSpielBot
from euchre_env import EuchreError, Game, euchre_v0, parse_cards
from euchre_env.rules import PRESETS
from playing import play

TINY = pyspiel.load_game("python_euchre_env(rules=tiny)")
BOTS = {
    "uniform": lambda: load_bot("random"),
    "rules": lambda: load_bot("rules"),
    "trained": lambda: PolicyBot(CHAMPION_1, temperature=1),
}


def policy_of(name):
    return (
        policies.UniformRandomPolicy(TINY) if name == "uniform" else BotPolicy(TINY, BOTS[name]())
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_openspiels_simulation_test_passes(preset):
    game = pickle.loads(pickle.dumps(pyspiel.load_game("python_euchre_env", {"rules": preset})))

    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)


def test_every_deal_has_one_history_and_the_same_chance():
    def deals(state, chance):
        if not state.is_chance_node():
            yield (state.position.hands, state.position.upcard), chance
            return
        for card, share in state.chance_outcomes():
            yield from deals(state.child(card), chance * share)

    found = list(deals(TINY.new_initial_state(), 1))

    assert len(found) == len(dict(found)) == 1120
    assert [chance for _, chance in found] == pytest.approx([1 / 1120] * 1120)


def test_an_information_state_is_what_the_seat_knows():
    game = play(Game.from_deal(["Jh Ah Jc", "Jd As Js"], "Ad", 1, rules="tiny"), "call d,As,Jh")
    state, env = TINY.state_of(game), euchre_v0.raw_env("tiny")
    env.game = game

    assert [state.information_state_string(seat) for seat in range(2)] == [
        "seat 0; upcard Ad; dealt Jc Jh Ah; call d, discard, Jh",
        "seat 1; upcard Ad; dealt Jd Js As; call d, As, Jh",
    ]
    assert state.information_state_tensor(0) == env.observe("player_0")["observation"].tolist()
    with pytest.raises(EuchreError, match="not legal"):
        state.apply_action(24)
    with pytest.raises(EuchreError, match="cannot be dealt"):
        TINY.new_initial_state().apply_action(0)


class Holding(best_response.BestResponsePolicy):
    """OpenSpiel's best response, over the deals in which its seat has these cards."""

    def __init__(self, seat, policy, upcard, hand):
        self.hand = hand
        super().__init__(TINY, seat, policy, TINY.new_initial_state().child(upcard))

    def transitions(self, state):
        found = super().transitions(state)
        if not state.is_chance_node():
            return found
        is_ours = (len(state.history()) - 1) // 3 == self._player_id
        return [(card, chance) for card, chance in found if (card in self.hand) == is_ours]


@pytest.mark.parametrize("name", BOTS)
@pytest.mark.parametrize(("seat", "cards"), [(0, "Ah Jc Jd As"), (1, "Jd Ac Ah Js")])
def test_a_best_response_is_worth_what_openspiel_says(name, seat, cards):
    (upcard, *hand), tree = parse_cards(cards), game_tree(TINY.rules)
    plan = realisation_plan(BOTS[name](), TINY.rules)[upcard // 6]
    views = swap_suits(tree.views, np.full(len(tree.views), upcard // 6))
    holds = views["hands"][:, seat] & ~(1 << upcard) == sum(1 << card for card in hand)
    first = holds & (views["upcard"] == upcard) & (tree.parents == seat)
    ours = np.maximum.reduceat(best_values(tree, plan), tree.starts[:-1])[first].sum() / tree.deals

    peer = Holding(seat, policy_of(name), upcard, hand)

    assert ours == pytest.approx(peer.value(TINY.new_initial_state().child(upcard)) / 8, abs=1e-9)
    assert abs(ours) > 1e-4


@pytest.mark.skipif(not os.environ.get("EUCHRE_SLOW_TESTS"), reason="set EUCHRE_SLOW_TESTS=1")
@pytest.mark.parametrize("name", BOTS)
def test_exploitability_is_openspiels(name):
    policy, table, waiting = policy_of(name), {}, [TINY.new_initial_state()]
    while waiting:
        state = waiting.pop()
        if state.is_player_node() and (key := state.information_state_string()) not in table:
            table[key] = list(policy.action_probabilities(state).items())
        waiting += map(state.child, state.legal_actions())

    expected = pyspiel.exploitability(TINY, table)

    assert exploitability(BOTS[name](), "tiny") == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("preset", ["mini", "tournament"])
def test_a_bot_comes_back_through_the_bridge_unchanged(preset):
    game, bot = pyspiel.load_game("python_euchre_env", {"rules": preset}), load_bot("rules")
    back, dealers = OpenSpielBot(game, BotPolicy(game, bot)), Counter()
    tables = new_tables(4, [{**PRESETS[preset], "hands": 3}])
    for _, views, actions in steps((bot, load_bot("random")), tables):
        assert (back.act_batch(views) == bot.act_batch(views)).all(), actions
        dealers.update(views["dealer"])
    assert len(dealers) == game.num_players()


def test_a_policy_that_openspiel_trained_enters_the_arena():
    solver = pyspiel.OutcomeSamplingMCCFRSolver(TINY, seed=0)
    for _ in range(300):
        solver.run_iteration()
    bot = OpenSpielBot(TINY, solver.average_policy())

    assert play_match(bot, load_bot("rules"), 20, "tiny").points_per_hand < 0
    with pytest.raises(EuchreError, match="plays tiny, not mini"):
        bot.act(Game.from_deal(dealer=1, rules="mini").view(0))
