"""Runs that earlier releases stored must load, play the same moves and resume."""

import json
import shutil

import numpy as np
import pytest

from euchre_agents import load_bot, load_config, read_points
from euchre_env import Game
from tiny_runs import train_until

STOPPED_AFTER_TWO_UPDATES = ["replays", "critic", "beliefs", "module", "pool"]


@pytest.fixture
def copy_of(root, tmp_path):
    return lambda name: shutil.copytree(root / f"tests/fixtures/run-{name}", tmp_path / name)


def flat_weights(path):
    weights = load_bot(path, trust_code=True).policy.weights
    return np.concatenate([weights[name].ravel() for name in sorted(weights)])


@pytest.mark.parametrize("name", STOPPED_AFTER_TWO_UPDATES)
def test_its_policy_plays_the_same_moves(copy_of, name):
    folder = copy_of(name)
    bot, game, moves = load_bot(folder, trust_code=True), Game("tournament", seed=1), []

    while not game.is_over:
        moves.append(bot.act(game.view(game.to_act)))
        game.apply(moves[-1])

    assert moves == json.loads((folder / "moves.json").read_text())


@pytest.mark.parametrize("name", STOPPED_AFTER_TWO_UPDATES)
def test_it_takes_the_step_that_the_release_took_next(copy_of, name):
    folder = copy_of(name)
    before, points = flat_weights(folder), list(read_points(folder))

    train_until(3, load_config(folder / "config.yaml"), folder, resume=True, trust_code=True)

    ours = flat_weights(folder) - before
    theirs = flat_weights(folder / "one-update-later.safetensors") - before
    # Processors round differently. A forgotten moment or pool would miss by far more.
    assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs)
    assert set(points) < set(read_points(folder))
