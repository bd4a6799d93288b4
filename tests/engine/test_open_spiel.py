"""The engine in lockstep with OpenSpiel's euchre: whose turn, which moves, and the score."""

import random
from collections import Counter

import pyspiel
import pytest

from euchre_env import Game, Rules
from euchre_env.engine.cards import CALL, CALL_ALONE, PASS
from playing import random_move

THEIR_ALONE, THEIR_WITH_PARTNER = 29, 30


def theirs(action):
    """OpenSpiel's id. It asks about going alone in a move of its own, after the discard."""
    if action < PASS:
        return 4 * (action % 6) + action // 6
    return PASS if action == PASS else CALL + (action - CALL) % 4


def dealt_alike(peer, game):
    state = peer.new_initial_state()
    state.apply_action(game.dealer)
    hands = game.hands
    for turn in range(20):
        state.apply_action(theirs(hands[(game.dealer + turn) % 4][turn // 4]))
    state.apply_action(theirs(game.upcard))
    return state


@pytest.mark.parametrize("stick_the_dealer", [True, False])
def test_thousands_of_hands_agree(stick_the_dealer):
    peer = pyspiel.load_game("euchre", {"stick_the_dealer": stick_the_dealer})
    rules = Rules(going_alone=True, stick_the_dealer=stick_the_dealer, hands=1)
    chance, outcomes = random.Random(0), Counter()
    for seed in range(2500):
        game = Game(rules, seed)
        state, alone = dealt_alike(peer, game), False
        while not game.is_over:
            if THEIR_ALONE in state.legal_actions():
                assert state.current_player() == game.maker
                state.apply_action(THEIR_ALONE if alone else THEIR_WITH_PARTNER)
            assert state.current_player() == game.to_act
            assert set(state.legal_actions()) == set(map(theirs, game.legal_actions()))
            action = random_move(game, chance)
            alone |= action >= CALL_ALONE
            game.apply(action)
            state.apply_action(theirs(action))
        lead = game.score[0] - game.score[1]
        assert state.is_terminal()
        assert state.returns() == [lead, -lead, lead, -lead]
        outcomes[lead] += 1
    assert set(outcomes) == {-4, -2, -1, 1, 2, 4} | (set() if stick_the_dealer else {0})
