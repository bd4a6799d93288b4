"""The two things that a student runs first: PPO in one file, and the notebook."""

import runpy
from types import SimpleNamespace

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@pytest.fixture
def ppo(root):
    threads = torch.get_num_threads()
    yield SimpleNamespace(**runpy.run_path(str(root / "examples" / "ppo.py")))
    torch.set_num_threads(threads)


def test_a_return_follows_the_same_seats_decisions_within_the_hand(ppo):
    # One table. The fourth move is forced, the fifth ends a hand, and the last is cut off.
    seats = torch.tensor([0, 1, 0, 1, 1, 0, 0])
    values = torch.tensor([9.0, 9.0, 4.0, 9.0, 6.0, 9.0, 3.0])
    masks = torch.ones(7, 2)
    masks[3, 0] = 0
    rewards, hand_over = torch.zeros(7, 4), torch.arange(7) == 4
    rewards[4] = torch.tensor([2, -2, 2, -2])
    fields = (seats, masks, seats, seats, values, values, rewards, hand_over)

    returns, usable = ppo.estimate_returns(ppo.Rollout(*(each[:, None] for each in fields)), 0.75)

    assert usable[:, 0].tolist() == [True, True, True, False, True, True, False]
    assert returns[usable].tolist() == [0.25 * 4 + 0.75 * 2, 0.25 * 6 + 0.75 * -2, 2, -2, 3]


def test_ppo_in_one_file_learns_and_writes_curves(ppo, tmp_path):
    budget = {"updates": 10, "tables": 256, "measure_every": 5, "curve_games": 20, "games": 400}

    result = ppo.main(ppo.Args(run_dir=str(tmp_path), **budget))

    assert result.win_rate_ci[0] > 0.06  # after one update it wins 3%
    curves = EventAccumulator(str(tmp_path)).Reload()
    assert len(curves.Scalars("charts/win_rate_vs_rules")) == 2
    assert len(curves.Scalars("losses/entropy")) == 10
