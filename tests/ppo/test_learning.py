from types import SimpleNamespace

import numpy as np
import pytest
import torch

from euchre_agents import load_bot, load_config, train
from euchre_agents.analysis.win_chance import TYPICAL_HANDS, fit_chances
from euchre_agents.arena.match import play_match
from euchre_agents.ppo import advantages
from euchre_agents.ppo.losses import Targets, policy_loss
from euchre_agents.ppo.optimizer import orthogonalised
from euchre_agents.ppo.returns import lambda_returns
from euchre_agents.ppo.schedules import Schedule, schedule_at
from euchre_agents.selfplay.rewards import win_payoffs
from euchre_agents.selfplay.tables import SelfPlay
from euchre_agents.settings.config import Config, nested
from euchre_agents.settings.unused_keys import unused_keys
from euchre_agents.support.threads import Workers
from euchre_env import Game
from tiny_runs import curves, tiny, trainer_of, weights

LEARNED = -0.15  # points a hand against `rules`; an untrained policy loses about 0.8
CRITIC = "advantages=critic", "network={actor: [64, 32], critic: [64, 32], encoder: plain}"


def points_after_training(folder, *settings):
    settings = ["total_steps=250e3", "evaluation={games: 2, points: 1}", "threads=1", *settings]
    train(load_config("smoke", settings), folder)
    return play_match(load_bot(folder), load_bot("rules"), 1000, seed=1).points_per_hand


@pytest.mark.parametrize(
    "settings",
    [
        ("advantages=replays", "total_steps=100e3"),
        CRITIC,
        (*CRITIC, "network.critic_sees_hands=no", "total_steps=400e3"),
        (*CRITIC, "advantages=gae", "total_steps=400e3"),
    ],
    ids=["replays", "critic", "own view", "gae"],
)
def test_it_learns(tmp_path, settings):
    assert points_after_training(tmp_path, *settings) > LEARNED


def test_the_learning_test_fails_when_one_teams_reward_is_flipped(tmp_path, monkeypatch):
    real = SelfPlay.play

    def flipped(*args):
        decisions = real(*args)
        decisions.sides[:] = 1  # team 1 is paid what team 0 earns
        return decisions

    monkeypatch.setattr(SelfPlay, "play", flipped)

    assert points_after_training(tmp_path, *CRITIC) < LEARNED - 0.2


def after_updates(config):
    with trainer_of(config) as trainer:
        trainer.update(), trainer.update()  # the critic of `gae` reaches the policy in the second
        return trainer.policy().weights["output.bias"]


@pytest.mark.parametrize(
    "setting",
    [
        "precision=bfloat16",
        "ppo.action_values=no",
        "ppo.surprise_weight=0.3",
        "ppo.epochs=2",
        "reward=points",
        "network.critic_sees_hands=no",
        "network.actor=8",
        "network.encoder=detailed",
        "advantages=replays",
        "advantages=gae",
        "ppo.anchor=uniform",
        "ppo.anchor=champion-1",
        "network.tie_loners=no",
        "pool.temperature=1",
        "ppo.minibatch_hands=64",
    ],
)
def test_each_option_changes_what_is_learned(setting):
    assert (after_updates(tiny(setting)) != after_updates(tiny())).any()


@pytest.mark.parametrize(
    "method", ["advantages=replays", "advantages=critic", "advantages=gae", "ppo.action_values=no"]
)
def test_the_keys_that_are_refused_are_just_those_that_change_nothing(method):
    config = tiny(method, "threads=1")
    usual = after_updates(config)
    changes = {
        "ppo.surprise_weight": 0.3,
        "ppo.gae_lambda": 1,
        "ppo.discount": 0.5,
        "ppo.muon": False,
        "ppo.weight_decay": 1,
        "ppo.critic_learning_rate": 0.1,
        "ppo.anchor_weight": 3,
        "ppo.belief_learning_rate": 0.1,
        "network.critic_sees_hands": False,
        "replays.sharpness": 16,
        "replays.always_above": 1,
        "replays.shortcuts": True,
        "replays.stage_shares": [1, 0, 0, 1, 1, 1],
    }

    for key, value in changes.items():
        changed = Config.model_validate(nested(config.flat() | {key: value}))
        assert (key in unused_keys(config)) == (after_updates(changed) == usual).all(), key


@pytest.mark.parametrize("place", ["the user's folder", "ours"])
def test_the_manuals_estimator_is_one_file_and_learns(root, tmp_path, monkeypatch, place):
    page = (root / "docs" / "extending.md").read_text(encoding="utf-8")
    (code,) = (block for block in page.split("```") if "(Estimator):" in block)
    code, name = code.removeprefix("python"), f"'{tmp_path}/reinforce.py:Reinforce'"
    if place == "ours":
        code, name = f"{code}\nESTIMATOR = Reinforce\n", "reinforce"
        monkeypatch.setattr(advantages, "__path__", [*advantages.__path__, str(tmp_path)])
    (tmp_path / "reinforce.py").write_text(code)

    points = points_after_training(tmp_path / "run", f"advantages={name}", "total_steps=100e3")

    assert points > -0.4
    assert "reinforce/spread" in {tag for tag, _, _ in curves(tmp_path / "run")}


def hand_of_decisions(seats, is_last):
    sides = np.float32([1 - 2 * (seat % 2) for seat in seats])
    positions = {"to_act": np.int8(seats)}
    rewards = np.float32([2, 2, 2, 1])
    return SimpleNamespace(positions=positions, sides=sides, rewards=rewards, is_last=is_last)


def test_returns_follow_the_table_and_stop_at_the_end_of_a_hand():
    values, expected = np.float32([0.1, 0.4, 0.2, 0.3]), np.float32([0.2, 0.5, 0.6, 0.0])
    played = hand_of_decisions([0, 1, 2, 3], np.bool_([0, 0, 1, 1]))

    returns = lambda_returns(played, values, expected, 0.5, by_seat=False)

    second = -(0.2 + 0.5 * (2 - 0.6))
    assert returns == pytest.approx([-(0.4 + 0.5 * (second - 0.5)), second, 2, -1])


def test_a_critic_of_one_view_bootstraps_from_the_same_seats_next_decision():
    values = np.float32([0.1, 0.4, 0.2, 0.3])
    played = hand_of_decisions([0, 1, 0, 1], np.bool_([0, 0, 1, 1]))

    returns = lambda_returns(played, values, values, 0.5, discount=0.9)

    assert returns == pytest.approx([0.9 * (0.2 + 0.5 * (2 - 0.2)), -2, 2, -1])


def test_gae_gives_one_normalised_advantage_to_the_move_that_was_made():
    config = tiny("advantages=gae", "ppo.epochs=2")
    with trainer_of(config) as trainer:
        ppo = trainer.algorithm
        played = trainer.run.rollout(ppo.network, 64)
        batches = list(ppo.estimator.minibatches(played, schedule_at(0, config), Workers()))

    assert sum(len(batch.inputs) for batch in batches) == 2 * len(played)
    for gains in (batch.targets().advantages for batch in batches):
        assert ((gains != 0).sum(0) == 1).all()
        assert (gains.sum(0).mean(), gains.sum(0).std(correction=0)) == pytest.approx(
            (0, 1), abs=1e-4
        )
    assert not ppo.estimator.critic.sees_hands
    assert not ppo.optimizer.by_muon


@pytest.mark.parametrize(
    ("advantage", "ratio", "objective"),
    [(2, 1.5, 2.4), (2, 0.5, 1), (-2, 1.5, -3), (-2, 0.5, -1.6)],
)
def test_the_objective_is_ppos_clipped_one(advantage, ratio, objective):
    old, new = torch.tensor([[0.4], [0.6]]), torch.tensor([[0.4 * ratio], [1 - 0.4 * ratio]])
    ones = torch.ones(2, 1)
    targets = Targets(old, torch.tensor([[advantage], [0.0]]), ones, ones, ones, ones[0], ones)

    loss = policy_loss(new.log(), targets, 0.2, Schedule(0, 0, 0, 0, 0, False, 0))

    assert loss.total.item() == pytest.approx(-objective)


@pytest.mark.parametrize(
    ("rules", "score", "pays_more"), [("standard", (0, 0), True), ("standard", (8, 3), False)]
)
def test_a_lone_march_pays_extra_only_where_the_points_count(rules, score, pays_more):
    table = Game.from_deal(score=score, rules=rules).record

    (rewards,) = win_payoffs(table, fit_chances(TYPICAL_HANDS))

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


def test_the_pool_keeps_its_seats_and_its_moves_are_not_trained_on(monkeypatch):
    with trainer_of(tiny("pool={bots: rules, opponent_share: 1}", "reward=points")) as trainer:
        member, seats = trainer.run.bot("rules"), []
        act = member.act_unchecked
        monkeypatch.setattr(
            member, "act_unchecked", lambda views: seats.extend(views["viewer"]) or act(views)
        )
        decisions = trainer.run.rollout(trainer.algorithm.network, 200)

    assert set(seats) == {1, 3}
    assert (decisions.sides == 1).all()
    assert (decisions.codes["choices"] > 1).all()
    assert (decisions.rewards[decisions.is_last] == decisions.episodes.nets).all()
    assert all(batch.is_last[-1] for batch in decisions.split(7))


def members_seated(config):
    with trainer_of(config) as trainer:
        return trainer.run.rollout(trainer.algorithm.network, 20_000).episodes.seating.members


def test_the_pool_fills_its_shares_of_the_tables():
    others = members_seated(tiny()) >= 0

    assert others.mean(axis=0) == pytest.approx([0, 0.3, 0.2, 0.3], abs=0.015)
    assert not (others[:, 1] & others[:, 2]).any()


def test_partners_and_opponents_are_drawn_independently_from_their_own_lists():
    pool = "partners: club, opponents: [rules, random, rules]"
    config = tiny(f"pool={{{pool}, partner_share: 0.8, opponent_share: 0.5}}")

    seating = members_seated(config)

    names = np.array([*config.pool.members, "learner"])[seating]
    assert [set(seat) - {"learner"} for seat in names.T[:3]] == [
        set(),
        {"rules", "random"},
        {"club"},
    ]
    assert (names[:, 1] == names[:, 3]).all()
    both = np.mean((names[:, 1] == "rules") & (names[:, 2] == "club"))
    assert both == pytest.approx(0.8 * 0.5 * 2 / 3, abs=0.015)


def test_the_curves_measure_the_team_with_the_named_partner(tmp_path):
    for partner in ("random", "champion"):
        settings = f"evaluation.partner={partner}", "evaluation.games=200", "total_steps=1"
        train(tiny(*settings), tmp_path / partner)

    weak, strong = (
        [value for tag, _, value in curves(tmp_path / partner) if "points_per_hand" in tag][-1]
        for partner in ("random", "champion")
    )
    assert strong > weak + 0.1
    assert weights(tmp_path / "random") == weights(tmp_path / "champion")


@pytest.mark.parametrize("shape", [(8, 30), (30, 8)])
def test_muon_evens_out_a_lopsided_step(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape) + 5

    sizes = torch.linalg.svdvals(orthogonalised(matrix))

    assert sizes.min() > 0.6
    assert sizes.max() < 1.3
