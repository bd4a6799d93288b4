import shutil
from pathlib import Path

import numpy as np
import pytest

from euchre_agents import (
    StopTraining,
    dataset,
    load_bot,
    load_config,
    play_match,
    read_points,
    sweep,
    train,
)
from euchre_env import EuchreError, Game

LINEAR = "from torch import nn\nmake = lambda: nn.Linear(288, 33)\n"
ABSOLUTE = "network={module: 'linear.py:make', suits: absolute}"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("linear.py").write_text(LINEAR)
    Path("imitate.yaml").write_text(
        "algorithm: imitate\nnetwork: {actor: 32, encoder: brief}\nthreads: 1\ntotal_steps: 3000\n"
        "evaluation: {opponents: rules, games: 2, points: 2}\n"
    )


def config(arguments, *settings):
    return load_config("imitate.yaml", [f"algorithm.arguments={{{arguments}}}", *settings])


def curve(folder, tag):
    return [value for name, _, value in read_points(folder) if name == tag]


def examples_in(path, *settings):
    """What `read_examples` gives an algorithm under these settings."""
    Path("reader.py").write_text(
        "import euchre_agents\nclass Reader:\n    def __init__(self, run, path):\n"
        "        raise euchre_agents.StopTraining(euchre_agents.read_examples(run, path))\n"
    )
    with pytest.raises(Exception) as stopped:
        train(config(f"path: {path}", "algorithm.name=reader.py:Reader", *settings), "unused")
    return (stopped.value.__cause__ or stopped.value).args[0]


def test_a_pupil_comes_to_play_as_well_as_its_teacher():
    train(config("teacher: rules, hands: 512, learning_rate: 0.03", "total_steps=1e5"), "run")

    assert curve("run", "imitate/agreement")[-1] > 0.95
    assert 0.45 < play_match(load_bot("run"), load_bot("rules"), 400).win_rate < 0.55


@pytest.mark.parametrize("reverse", [0, 1])
def test_it_learns_a_teachers_probabilities_and_not_only_its_moves(reverse):
    arguments = (
        f"teacher: 'champion-1:temperature=1000', hands: 64, minibatches: 4, reverse: {reverse}"
    )

    train(config(arguments, "total_steps=10000"), "run")

    game = Game("basic", 0)
    shares = load_bot("run").probabilities(game.view(game.to_act))
    assert shares[shares > 0] == pytest.approx(0.5, abs=0.03)
    assert curve("run", "loss/imitation")[-1] < 0.01  # one drawn move as the target would give 1


@pytest.mark.parametrize(
    ("stored", "network"),
    [
        ("absolute", "network.actor=16"),
        ("absolute", "network.module=linear.py:make"),
        ("relative", ABSOLUTE),
    ],
)
def test_a_dataset_in_any_suits_is_cloned_by_any_network(stored, network):
    Path("lowest.py").write_text("class Bot:\n    act = lambda self, v: v.legal_actions()[0]\n")
    teacher = "lowest.py:Bot" if "absolute" in network else "rules"
    dataset(teacher, games=8, out="games.npz", suits=stored, rules="tournament")
    arguments = "dataset: games.npz, hands: 64, minibatches: 8, learning_rate: 0.05"

    train(config(arguments, network, "rules=tournament", "total_steps=12000"), "run")

    assert agreement(load_bot("run", trust_code=True), load_bot(teacher)) > 0.65  # chance is 0.37


def agreement(bot, teacher):
    views = []
    for seed in range(3):
        game = Game("tournament", seed)
        while not game.is_over:
            view = game.view(game.to_act)
            views += [view.record] * (len(view.legal_actions()) > 1)
            game.apply(teacher.act(view))
    views = np.concatenate(views)
    return np.mean(bot.act_batch(views) == teacher.act_batch(views))


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_a_datasets_examples_are_the_very_views_that_its_bots_were_shown(suits):
    class Witness:
        def act(self, view):
            move = random.act(view)
            shown.extend([(view.record.tobytes(), move)] * (len(view.legal_actions()) > 1))
            return move

    shown, random = [], load_bot("random")
    dataset(Witness(), games=3, out="games.npz", suits=suits, rules="tournament")

    inputs, targets = examples_in("games.npz", ABSOLUTE)

    views = [inputs.views[row : row + 1].tobytes() for row in range(len(inputs))]
    assert sorted(zip(views, targets.argmax(1).tolist(), strict=True)) == sorted(shown)


def test_the_releases_dataset_is_read_whole(root, capsys):
    shutil.copy(root / "tests/fixtures/dataset-v1.npz", "old.npz")

    inputs, targets = examples_in("old.npz", ABSOLUTE, "rules=tournament")

    with np.load("old.npz") as file:
        unforced = file["action_masks"].sum(axis=1) > 1
        assert np.array_equal(inputs.observations, file["observations"][unforced])
        assert np.array_equal(targets, file["probabilities"][unforced])
    assert "played under 'basic'" in capsys.readouterr().err


@pytest.mark.parametrize("source", ["teacher: club", "dataset: games.npz"])
def test_it_resumes_exactly(source):
    def stop_soon(progress):
        if progress.updates == 2:
            raise StopTraining

    dataset("club", games=2, out="games.npz")
    settings = config(f"{source}, hands: 32, minibatches: 2")
    train(settings, "whole")

    train(settings, "broken", watch=stop_soon)
    train(settings, "broken", resume=True)

    assert Path("broken/policy.safetensors").read_bytes() == (
        Path("whole/policy.safetensors").read_bytes()
    )
    if "dataset" in source:
        dataset("club", games=2, out="games.npz", seed=1)
        with pytest.raises(EuchreError, match=r"games\.npz.* changed"):
            train(settings, "broken", resume=True)


def test_a_sweep_varies_the_teacher():
    vary, small = {"algorithm.arguments.teacher": ["rules", "club"]}, "algorithm.arguments.hands=64"

    states = sweep("imitate.yaml", vary, 1, out="sweep", settings=[small], jobs=1)

    assert [state.error for state in states] == [None, None]
    assert len({path.read_bytes() for path in Path("sweep").rglob("policy.safetensors")}) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either a teacher or a dataset"),
        ("teacher: rules, dataset: games.npz", "either a teacher or a dataset"),
        ("teacher: 3", "either a teacher or a dataset"),
        ("teacher: champoin", "Unknown bot 'champoin'"),
        ("dataset: gone.npz", "Cannot read gone.npz"),
        ("dataset: linear.py", "not a dataset"),
        ("teacher: rules, minibatches: 0", "minibatches must be greater than 0, not 0"),
        ("teacher: rules, reverse: 2", "reverse must be less than or equal to 1, not 2"),
    ],
)
def test_a_mistake_is_refused_before_the_run_has_a_folder(arguments, cause):
    with pytest.raises(EuchreError, match=cause):
        train(config(arguments), "run")

    assert not Path("run").exists()
