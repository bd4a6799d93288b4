import numpy as np
import pytest
import torch

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.bots.base import Bot
from euchre_agents.ppo import hands, self_play
from euchre_agents.ppo.config_file import load_config
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.losses import lambda_returns
from euchre_agents.ppo.machine import SecondThread
from euchre_agents.ppo.muon import orthogonalised
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import play_hands
from euchre_agents.ppo.training import train
from euchre_agents.win_chance import TYPICAL_HANDS, fit_chances
from euchre_env import BatchEnv, Game
from tiny_runs import tiny

CPU = Ranks(torch.device("cpu"))
LEARNED = -0.15  # points a hand against `rules`; an untrained policy loses about 0.8


def points_after_training(folder, *settings):
    settings = ["total_steps=250e3", "evaluation={games: 2, points: 1}", *settings]
    train(load_config("smoke", settings), folder)
    return play_match(load_bot(folder), load_bot("rules"), 1000, seed=1).points_per_hand


def test_it_learns(tmp_path):
    assert points_after_training(tmp_path) > LEARNED


def test_it_learns_from_replays(tmp_path):
    settings = "replays={enabled: yes, sharpness: 3}", "network.detailed=yes"

    assert points_after_training(tmp_path, *settings) > LEARNED


def test_the_learning_test_fails_when_one_teams_reward_is_flipped(tmp_path, monkeypatch):
    def flipped(*args):
        decisions = play_hands(*args)
        decisions.sides[:] = 1  # team 1 is paid what team 0 earns
        return decisions

    monkeypatch.setattr(self_play, "play_hands", flipped)

    assert points_after_training(tmp_path) < LEARNED - 0.2


@pytest.mark.parametrize(
    "setting",
    [
        "precision=bfloat16",
        "ppo.action_values=no",
        "ppo.epochs=2",
        "reward=points",
        "network.critic_sees_hands=no",
        "network.actor=8",
        "network.detailed=yes",
        "replays.enabled=yes",
    ],
)
def test_each_option_changes_what_is_learned(setting):
    def after_an_update(*settings):
        config = tiny("precision=float32", *settings)
        learner, second = Learner(config, CPU), SecondThread()
        learner.update(
            self_play.SelfPlay(config, CPU).collect(learner.policy(), 0, second), 0, second
        )
        return learner.policy().weights["output.bias"]

    assert (after_an_update(setting) != after_an_update()).any()


def test_returns_follow_the_table_and_stop_at_the_end_of_a_hand():
    values = np.float32([0.1, 0.4, 0.2, 0.3])
    expected = np.float32([0.2, 0.5, 0.6, 0.0])
    sides, rewards = np.float32([1, -1, 1, -1]), np.float32([2, 2, 2, 1])

    returns = lambda_returns(values, expected, sides, rewards, np.bool_([0, 0, 1, 1]), 0.5)

    second = -(0.2 + 0.5 * (2 - 0.6))
    assert returns == pytest.approx([-(0.4 + 0.5 * (second - 0.5)), second, 2, -1])


@pytest.mark.parametrize(
    ("rules", "score", "pays_more"), [("standard", (0, 0), True), ("standard", (8, 3), False)]
)
def test_a_lone_march_pays_extra_only_where_the_points_count(rules, score, pays_more):
    table = Game.from_deal(score=score, rules=rules).record

    (rewards,) = hands.stakes(table, fit_chances(TYPICAL_HANDS), True)

    assert (rewards[4 + 4] > rewards[4 + 2]) == pays_more
    assert rewards[4 + 2] - rewards[4 - 2] == pytest.approx(4)
    assert (np.diff(rewards) >= 0).all()


def test_win_chances_agree_with_simulated_games():
    random, shares = np.random.default_rng(0), np.array([1, 0, 12, 18, 9, 42, 14, 0, 4]) / 100
    nets = random.choice(np.arange(-4, 5), (40_000, 60), p=shares) * (-1) ** np.arange(60)
    ours, theirs = np.maximum(nets, 0).cumsum(1), np.maximum(-nets, 0).cumsum(1)

    chances = fit_chances(shares)

    to_target = np.mean((ours < 4).sum(1) < (theirs < 6).sum(1))
    eight_hands = np.mean(np.sign(nets[:, :8].sum(1) - 1) + 1) / 2
    assert chances[0, 4, 6, 1] == pytest.approx(to_target, abs=0.01)
    assert chances[1, 8, 32 - 1, 1] == pytest.approx(eight_hands, abs=0.01)


class Watched(Bot):
    def __init__(self):
        self.seats = []

    def act_batch(self, views):
        self.seats += views["viewer"].tolist()
        return load_bot("rules").act_batch(views)


def test_strangers_keep_their_seats_and_their_moves_are_not_trained_on():
    env, policy, stranger = BatchEnv(200, seed=0), Learner(tiny(), CPU).policy(), Watched()
    seating = np.tile([hands.LEARNER, 0, hands.LEARNER, 0], (200, 1))
    stakes = np.tile(np.arange(-4.0, 5), (200, 1))

    decisions = play_hands(env, policy, [stranger], seating, stakes)

    assert set(stranger.seats) == {1, 3}
    assert (decisions.sides == 1).all()
    assert (decisions.codes["choices"] > 1).all()
    assert (decisions.rewards[decisions.is_last] == hands.net_points(env.tables)).all()
    assert all(batch.is_last[-1] for batch in decisions.split(7))


def test_the_pool_fills_its_shares_of_the_tables():
    tables = self_play.SelfPlay(tiny("ppo.tables=20000"), CPU)

    strangers = tables.seating(np.random.default_rng(0)) != hands.LEARNER

    assert strangers.mean(axis=0) == pytest.approx([0, 0.3, 0.2, 0.3], abs=0.015)
    assert not (strangers[:, 1] & strangers[:, 2]).any()


@pytest.mark.parametrize("shape", [(8, 30), (30, 8)])
def test_muon_evens_out_a_lopsided_step(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape) + 5

    sizes = torch.linalg.svdvals(orthogonalised(matrix))

    assert sizes.min() > 0.6
    assert sizes.max() < 1.3
