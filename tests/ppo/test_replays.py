"""Advantages by replay, against playing every move out in the plainest way."""

import functools
from dataclasses import replace

import numpy as np
import pytest
import torch

from euchre_agents import load_bot
from euchre_agents.analysis.outcome import OPEN, certain_points
from euchre_agents.bots.base import Bot
from euchre_agents.network.inputs import DETAILED, PLAIN
from euchre_agents.network.policy import Policy
from euchre_agents.network.trainable.built_in import SparseMLP
from euchre_agents.network.trainable.inputs import Context
from euchre_agents.ppo.advantages.replays import Replays
from euchre_agents.ppo.schedules import schedule_at
from euchre_agents.selfplay.rewards import Reward
from euchre_agents.selfplay.rollout import Episodes, Sampler, Seating, Style
from euchre_agents.support.threads import Workers
from euchre_env import BatchEnv, IllegalActionError, Rules
from euchre_env.engine.batch import legal_masks, mover_views, try_actions
from euchre_env.engine.bits import members
from euchre_env.engine.table import DISCARD, HAND_OVER, PLAY
from playing import RULE_MIXES, SMALL_MIXES, deal, play, positions
from tiny_runs import CPU, tiny

ONE_HAND = Rules(going_alone=True, hands=1)
TABLES = 60


@pytest.fixture(scope="module")
def policy():
    torch.manual_seed(0)
    network = SparseMLP([16, 8], DETAILED)
    torch.nn.init.normal_(network.output.weight, std=2)
    return Policy(network.arrays())


def episodes(policy, opponent=None, draws=0, sharpness=1, tables=TABLES):
    starts = BatchEnv(tables, ONE_HAND, seed=0).tables
    starts["seed"] += draws  # the cards are already dealt
    holders = np.tile([0, 1 if opponent else 0], (tables, 2))
    seating = Seating(
        [Sampler(policy), *filter(None, [opponent])], holders, 0 * holders, holders - 1
    )
    return Episodes(starts, seating, Reward().payoff(starts, None), Context(), Style(sharpness))


def against_club(policy, draws=0, sharpness=1, always_above=0.1):
    played = episodes(policy, load_bot("club"), draws, sharpness).play()
    return played, *replays(always_above).study(played)


@functools.cache
def replays(always_above):
    return Replays(tiny("advantages=replays", f"replays.always_above={always_above}"), CPU)


def test_averaged_over_the_draws_the_weights_are_those_of_trying_every_move(policy):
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

    def weights(draws):
        return against_club(unsure, draws, always_above=0.2, sharpness=16)

    unsure, club, expected = FirstChoice(policy.weights), load_bot("club"), []
    played = weights(0)[0]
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

    mean = np.mean([weights(draws)[1] for draws in range(300)], axis=0)

    assert np.abs(expected).max() > 0.3
    assert mean == pytest.approx(expected, abs=0.1)
    assert (mean * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.02)


def test_replaying_the_move_that_was_made_gives_the_same_result(policy):
    played = episodes(policy, sharpness=2).play()
    moves = played.codes["actions"][np.arange(len(played)), played.chosen].astype(np.int64)

    rewards = played.episodes.replay(played.numbers, played.positions.copy(), moves)

    assert len(set(rewards)) > 2
    assert (rewards == played.rewards).all()


def test_thinning_keeps_every_decision_with_an_advantage_and_the_count_of_the_rest(policy):
    played, advantages, counts = against_club(policy)

    assert np.count_nonzero(counts) < 0.7 * len(played)
    assert (counts[advantages.any(axis=1)] == 1).all()
    assert counts.sum() == pytest.approx(len(played), rel=0.25)


def test_a_stage_with_no_share_is_neither_replayed_nor_learned_from(policy):
    config = tiny("advantages=replays", "replays.stage_shares=[0, 1, 0, 0, 0, 0]")
    played = episodes(policy).play()

    batches = list(Replays(config, CPU).minibatches(played, schedule_at(0, config), Workers()))

    assert set(
        np.concatenate([batch.rollout.positions["phase"][batch.rows] for batch in batches])
    ) == {DISCARD}


def test_sharpness_draws_by_a_power_of_the_probabilities():
    class Fixed(Policy):
        def __init__(self):
            self.encoder = PLAIN

        def probabilities(self, codes):
            shares = np.float32([2, 1, 1, 0, 0, 0, 0]) * (np.arange(7) < codes["choices"][:, None])
            return shares / shares.sum(axis=1, keepdims=True)

    played = episodes(Fixed(), sharpness=3, tables=3000).play()

    chosen = played.chosen[played.codes["choices"] >= 3]
    assert np.bincount(chosen) / len(chosen) == pytest.approx([0.8, 0.1, 0.1], abs=0.01)


def test_an_illegal_move_from_the_pool_is_refused(policy):
    class Cheat(Bot):
        def act_batch(self, views):
            return np.full(len(views), 99)

    with pytest.raises(IllegalActionError):
        episodes(policy, Cheat()).play()


def certain(game):
    return certain_points(game.record.copy()[0])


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


def test_with_two_tricks_left_the_points_are_certain_just_if_every_way_to_finish_agrees():
    def endings(tables):
        while (legal := legal_masks(tables)).any():
            rows, cards = np.nonzero(legal[:, None] >> np.arange(24) & 1)
            tables = tables[rows]
            try_actions(tables, np.arange(len(rows)), cards.copy())
        return set((tables["points"][:, 0] - tables["points"][:, 1]).tolist())

    found = []
    for seed, rules in enumerate([*RULE_MIXES, *SMALL_MIXES]):
        for game in positions(replace(rules, hands=2, target_score=10), seed):
            if game.phase == "play" and len(game.tricks) == rules.tricks - 2:
                nets = endings(game.record.copy())
                found.append(certain(game))
                assert found[-1] == (nets.pop() if len(nets) == 1 else OPEN)
    assert found.count(OPEN) > 50 and {-4, -2, -1, 1, 2} <= set(found)


def test_top_trumps_make_the_points_certain_before_a_card_is_played():
    def after_calling(*held):
        return certain(play(deal(*held, upcard="9c"), "pass,pass,pass,pass,call h"))

    assert after_calling("Jh Jd Ah Kh Qh") == 2
    assert after_calling("Jd Ah Kh Qh 9s", "Jh Ac Kc Qc Tc", "Th 9h") == 1
    assert after_calling("Jh Jd Ah 9d 9s", "Ac Kc Qc Tc Kh", "Qh Th 9h") == OPEN


def test_the_moves_of_replays_are_counted_with_the_rest(policy):
    played = episodes(policy).play()
    ends, before = played.episodes.ends, sum(played.episodes.moves_made)
    bids = ends["passes"] + (ends["maker"] >= 0)

    replays(0.1).study(played)

    assert before == (bids + (ends["discard"] >= 0) + ends["num_plays"]).sum()
    assert sum(played.episodes.moves_made) > 3 * before
