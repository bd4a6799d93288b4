import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.arena.dataset_file import read_dataset
from euchre_agents.experiments import dataset, datasets
from euchre_env import EuchreError, Game
from euchre_env.engine.batch import mover_views
from euchre_env.engine.chance import mix
from euchre_env.engine.observation import OBSERVATION_LAYOUT, observe_states, observe_views


def load(path):
    with np.load(path) as file:
        return dict(file)


def test_every_row_is_what_a_replay_of_its_game_shows(euchre):
    status, output, _ = euchre(
        *("dataset", "champion:temperature=1", "random", "--games", 3, "--rules", "tournament"),
        *("--states", "--out", "d.npz"),
    )

    data, champion, expected = load("d.npz"), load_bot("champion:temperature=1"), []
    for number in range(3):
        game, moves = Game("tournament", seed=mix(mix(0, 0xDA7A), number)), []
        for action in data["actions"][data["games"] == number]:
            state = observe_states(game.record, np.array([game.to_act]))[0]
            moves.append((game.view(game.to_act), len(game.history), state))
            game.apply(int(action))
        for view, hand, state in moves:
            points, team = game.history[hand].points, view.seat % 2
            observation, mask = (each[0] for each in observe_views(view.record.copy()))
            chances = mask / mask.sum() if team else champion.probabilities(view.record.copy())[0]
            expected.append(
                {"observations": observation, "action_masks": mask, "probabilities": chances}
                | {"seats": view.seat, "games": number, "hands": hand, "states": state}
                | {"points": points[team] - points[1 - team], "won": game.winner == team}
            )
        assert game.is_over
    for name in expected[0]:
        np.testing.assert_allclose(data[name], [row[name] for row in expected], atol=1e-4)
    assert status == 0 and f"{len(expected):,} decisions from 3 games" in output
    assert data["format_version"] == 2
    assert json.loads(str(data["about"]))["bots"] == ["champion:temperature=1", "random"] * 2


def test_batches_do_not_change_the_games(monkeypatch):
    dataset("club", games=5, out="whole.npz")
    monkeypatch.setattr(datasets, "pairs_a_chunk", lambda bot, rules: 1)
    monkeypatch.setattr(datasets, "_ROWS_AT_ONCE", 100)
    dataset("club", games=5, out="pieces.npz")

    whole = load("whole.npz")
    np.testing.assert_equal(load("pieces.npz"), whole)
    assert (whole["probabilities"].argmax(axis=1) == whole["actions"]).all()


def test_a_bot_with_memory_sees_each_hand_end():
    class Counter:
        seen = 0

        def act(self, view):
            return view.legal_actions()[-1]

        def hand_over(self, view):
            self.seen += 1

    dataset(bot := Counter(), "rules", games=1, out="d.npz")

    assert bot.seen == 2 * (load("d.npz")["hands"].max() + 1)


def test_ctrl_c_keeps_the_finished_games(monkeypatch):
    def progress(played, total):
        if played:
            raise KeyboardInterrupt

    monkeypatch.setattr(datasets, "pairs_a_chunk", lambda bot, rules: 1)
    with pytest.raises(KeyboardInterrupt) as stop:
        dataset("rules", games=9, out="d.npz", progress=progress)

    games = load("d.npz")["games"]
    assert set(games) == {0, 1}
    assert stop.value.dataset == datasets.Dataset(Path("d.npz"), 2, len(games))


def test_games_that_run_long_stop_at_the_limit(euchre, monkeypatch):
    monkeypatch.setattr(datasets, "MAX_DECISIONS", 1000)
    monkeypatch.setattr(datasets, "_DECISIONS_A_HAND", 1)

    _, output, message = euchre("dataset", "rules", "--games", 9, "--out", "d.npz")

    games = load("d.npz")["games"]
    assert 500 < len(games) <= 1000 and f"from {games.max() + 1} games" in output
    assert "at most 1,000 decisions" in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rules --games 1e9", "at most 10,000,000 decisions"),
        ("rules --games 0", "1 or more"),
        ("rules club random", "one or two bots"),
        ("rulez", "Did you mean 'rules'"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(euchre, arguments, cause):
    status, _, message = euchre("dataset", *arguments.split(), "--out", "d.npz")

    assert status == 2 and cause in message and not list(Path().iterdir())


def test_relative_suits_give_the_same_games_with_trump_first():
    dataset("champion:temperature=1", games=2, out="absolute.npz")
    dataset("champion:temperature=1", games=2, out="relative.npz", suits="relative")

    absolute, relative = load("absolute.npz"), load("relative.npz")
    rows, actions = np.arange(len(absolute["actions"])), relative["actions"]
    assert relative["action_masks"][rows, actions].all() and (actions != absolute["actions"]).any()
    assert not relative["probabilities"][relative["action_masks"] == 0].any()
    chosen = absolute["probabilities"][rows, absolute["actions"]]
    np.testing.assert_array_equal(relative["probabilities"][rows, actions], chosen)
    assert not relative["observations"][:, OBSERVATION_LAYOUT["trump"]][:, 1:].any()


def test_a_policy_that_plays_its_likeliest_move_gives_it_all_the_probability():
    dataset("champion", games=1, out="d.npz")

    data = load("d.npz")
    np.testing.assert_array_equal(data["probabilities"], np.eye(33)[data["actions"]])
    assert "states" not in data


def assert_reads_as(rows, data):
    tables = rows["tables"].copy()
    found = observe_views(mover_views(tables, np.arange(len(rows))))[0]
    np.testing.assert_array_equal(found, data["observations"])
    for name in ("actions", "probabilities", "seats", "games", "hands", "points", "won"):
        np.testing.assert_array_equal(rows[name], data[name])
    if "states" in data:
        states = observe_states(tables, rows["seats"].astype(np.int64))
        np.testing.assert_array_equal(states, data["states"])


def test_a_learner_reads_any_dataset_in_the_suits_that_it_wants():
    suits, rules = ("absolute", "relative"), {"going_alone": True, "hands": 3}
    for each in suits:
        dataset(
            "random",
            "club",
            games=3,
            out=f"{each}.npz",
            suits=each,
            states=True,
            rules=rules,
            seed=5,
        )

    for stored in suits:
        for wanted in suits:
            rows, found = read_dataset(f"{stored}.npz", wanted)
            assert found.changes() == rules
            assert_reads_as(rows, load(f"{wanted}.npz"))


def test_the_dataset_of_the_last_release_is_read(root):
    path = root / "tests/fixtures/dataset-v1.npz"

    rows, rules = read_dataset(path)

    assert rules.name == "basic" and len(rows) == 490
    assert_reads_as(rows, load(path))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data | {"format_version": 3}, "later release"),
        (lambda data: data | {"actions": data["actions"][::-1]}, "is not a dataset"),
        (lambda data: {"actions": data["actions"]}, "is not a dataset"),
    ],
)
def test_a_file_that_is_not_our_dataset_is_refused(root, change, cause):
    np.savez("d.npz", **change(load(root / "tests/fixtures/dataset-v1.npz")))

    with pytest.raises(EuchreError, match=cause):
        read_dataset("d.npz")


def test_long_games_take_no_more_memory_than_short_ones(monkeypatch):
    monkeypatch.setattr(datasets, "_DECISIONS_AT_ONCE", 1500)
    monkeypatch.setattr(datasets, "_ROWS_AT_ONCE", 100)
    peaks = []
    for hands, games in ((2, 1), (2, 33), (10, 24)):
        tracemalloc.start()
        dataset("rules", games=games, out="d.npz", rules={"hands": hands})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[2] < 1.5 * peaks[1]


def test_the_games_before_a_bots_fault_are_written():
    class Tiring:
        moves = 0

        def act(self, view):
            self.moves += 1
            return view.legal_actions()[0] if self.moves < 1000 else None

    with pytest.raises(EuchreError, match="not a move"):
        dataset(Tiring(), "rules", games=99, out="d.npz")

    assert 0 < load("d.npz")["games"].max() < 98
