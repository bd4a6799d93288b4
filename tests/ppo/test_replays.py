"""Advantages by replay, against playing every move out in the plainest way."""

import numpy as np
import pytest
import torch

from euchre_agents import load_bot
from euchre_agents.bots.base import Bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.network.policy import Policy
from euchre_agents.outcome import OPEN, PROOF_DEPTH, certain_points
from euchre_agents.ppo import hands
from euchre_agents.ppo.config import ReplayConfig
from euchre_agents.ppo.model import Network
from euchre_agents.ppo.replays import finish_hands, play_and_replay
from euchre_env import BatchEnv, Game, IllegalActionError, Rules
from euchre_env.engine.batch import legal_masks, mover_views, try_actions
from euchre_env.engine.bits import members
from euchre_env.engine.table import HAND_OVER, PLAY, TABLE
from playing import deal, play, positions

ONE_HAND = Rules(going_alone=True, hands=1)
TABLES = 60
POINTS = np.tile(np.arange(-4.0, 5), (TABLES, 1))


@pytest.fixture(scope="module")
def policy():
    torch.manual_seed(0)
    network = Network([16, 8], detailed=True)
    torch.nn.init.normal_(network.output.weight, std=2)
    return Policy(network.arrays())


def against_club(policy, lots=0, **settings):
    seating = np.tile([hands.LEARNER, 0, hands.LEARNER, 0], (TABLES, 1))
    config, random = ReplayConfig(**settings), np.random.default_rng(lots)
    env = BatchEnv(TABLES, ONE_HAND, seed=0)
    return play_and_replay(env, policy, [load_bot("club")], seating, POINTS, config, random)


def test_averaged_over_the_lots_the_weights_are_those_of_trying_every_move(policy):
    class FirstChoice(Policy):
        """Unsure, but so sharply drawn that it always makes its first choice."""

        def probabilities(self, codes):
            shares = np.float32([1, 0.2, 0.2, 0.1, 0.1, 0.1, 0.1])
            shares = shares * (np.arange(7) < codes["choices"][:, None])
            return shares / shares.sum(axis=1, keepdims=True)

    def result(tables, move):
        tables = tables.copy()
        while True:
            try_actions(tables, np.array([0]), np.array([move]))
            if tables["phase"][0] >= HAND_OVER:
                return int(tables["points"][0, 0] - tables["points"][0, 1])
            move = next_move(tables)

    def next_move(tables):
        if tables["to_act"][0] % 2:
            return club.act_batch(mover_views(tables, np.array([0])))[0]
        return members(legal_masks(tables)[0])[0]

    def weights(lots):
        return against_club(unsure, lots, always_above=0.2, sharpness=16)

    unsure, club, expected = FirstChoice(policy.weights), load_bot("club"), []
    played = weights(0)
    lengths = np.diff(np.flatnonzero(played.is_last), prepend=-1)
    for row, length in enumerate(lengths):
        tables = BatchEnv(TABLES, ONE_HAND, seed=0).tables[row : row + 1].copy()
        while len(expected) < lengths[:row].sum() + length:
            legal = members(legal_masks(tables)[0])
            if tables["to_act"][0] % 2 == 0 and len(legal) > 1:
                values = [result(tables, move) for move in legal]
                expected.append(values + [0] * (7 - len(legal)))
            try_actions(tables, np.array([0]), np.array([next_move(tables)]))
    shares = played.probabilities
    expected = shares * (expected - (shares * expected).sum(axis=1, keepdims=True))

    mean = np.mean([weights(lots).weights for lots in range(300)], axis=0)

    assert np.abs(expected).max() > 0.3
    assert mean == pytest.approx(expected, abs=0.1)
    assert (mean * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.02)


def test_replaying_the_move_that_was_made_gives_the_same_result(policy):
    env, seating = BatchEnv(TABLES, ONE_HAND, seed=0), np.full((TABLES, 4), hands.LEARNER)
    start = env.tables.copy()
    config, random = ReplayConfig(sharpness=2), np.random.default_rng(0)
    played = play_and_replay(env, policy, [], seating, POINTS, config, random)
    firsts = np.flatnonzero(np.roll(played.is_last, 1))
    moves = played.codes["actions"][firsts, played.chosen[firsts]].astype(np.int64)

    nets = finish_hands(start, moves, policy, [], seating, 2)

    assert len(set(nets)) > 2
    assert (nets == played.rewards[firsts]).all()


def test_thinning_keeps_every_telling_decision_and_the_count_of_the_rest(policy):
    played = against_club(policy)

    kept, counts = played.thinned()

    assert len(kept) < 0.7 * len(played)
    assert np.abs(kept.weights).sum() == pytest.approx(np.abs(played.weights).sum())
    assert (counts[kept.weights.any(axis=1)] == 1).all()
    assert counts.sum() == pytest.approx(len(played), rel=0.25)


def test_sharpness_draws_by_a_power_of_the_probabilities():
    env = BatchEnv(20_000, seed=0)
    shares = np.tile(np.float32([0.5, 0.25, 0.25, 0, 0, 0, 0]), (env.num_tables, 1))

    chosen = hands.sample_choices(env.tables, np.arange(env.num_tables), shares, 3)

    assert np.bincount(chosen) / len(chosen) == pytest.approx([0.8, 0.1, 0.1], abs=0.01)


def test_a_strangers_illegal_move_in_a_replay_is_refused(policy):
    class Cheat(Bot):
        def act_batch(self, views):
            return np.full(len(views), 99)

    tables = Game(seed=1).record.copy()
    moves = PolicyBot(policy).act_batch(mover_views(tables, np.array([0])))

    with pytest.raises(IllegalActionError):
        finish_hands(tables, moves, policy, [Cheat()], np.zeros((1, 4), np.int64), 1)


def certain(game):
    scratch = np.zeros(PROOF_DEPTH, TABLE), np.zeros(PROOF_DEPTH, np.int64)
    return certain_points(game.record.copy()[0], *scratch)


def test_points_called_certain_are_those_of_any_way_to_finish():
    random, early = np.random.default_rng(0), 0
    for seed in range(150):
        for game in positions(ONE_HAND, seed):
            if game.record["phase"][0] == PLAY and (net := certain(game)) != OPEN:
                early += len(game.tricks) < 3
                tables = np.repeat(game.record, 40)
                while len(rows := np.flatnonzero(tables["phase"] < HAND_OVER)):
                    legal = legal_masks(tables[rows])[:, None] >> np.arange(24) & 1
                    try_actions(tables, rows, (random.random(legal.shape) + legal).argmax(axis=1))
                assert (tables["points"][:, 0] - tables["points"][:, 1] == net).all()
                break
    assert early > 15


def test_top_trumps_make_the_points_certain_before_a_card_is_played():
    def after_calling(*held):
        return certain(play(deal(*held, upcard="9c"), "pass,pass,pass,pass,call h"))

    assert after_calling("Jh Jd Ah Kh Qh") == 2
    assert after_calling("Jd Ah Kh Qh 9s", "Jh Ac Kc Qc Tc", "Th 9h") == 1
    assert after_calling("Jh Jd Ah 9d 9s", "Ac Kc Qc Tc Kh", "Qh Th 9h") == OPEN
