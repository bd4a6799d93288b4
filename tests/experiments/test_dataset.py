import json
from pathlib import Path

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.experiments import dataset, datasets
from euchre_env import Game
from euchre_env.engine.chance import mix
from euchre_env.engine.observation import OBSERVATION_LAYOUT, observe_views


def load(path):
    with np.load(path) as file:
        return dict(file)


def test_every_row_is_what_a_replay_of_its_game_shows(euchre):
    status, output, _ = euchre(
        "dataset", "champion", "random", "--games", 3, "--rules", "tournament", "--out", "d.npz"
    )

    data, champion, expected = load("d.npz"), load_bot("champion"), []
    for number in range(3):
        game, moves = Game("tournament", seed=mix(mix(0, 0xDA7A), number)), []
        for action in data["actions"][data["games"] == number]:
            moves.append((game.view(game.to_act), len(game.history)))
            game.apply(int(action))
        for view, hand in moves:
            points, team = game.history[hand].points, view.seat % 2
            observation, mask = (each[0] for each in observe_views(view.record.copy()))
            chances = mask / mask.sum() if team else champion.probabilities(view.record.copy())[0]
            expected.append(
                {"observations": observation, "action_masks": mask, "probabilities": chances}
                | {"seats": view.seat, "games": number, "hands": hand}
                | {"points": points[team] - points[1 - team], "won": game.winner == team}
            )
        assert game.is_over
    for name in expected[0]:
        np.testing.assert_allclose(data[name], [row[name] for row in expected], atol=1e-4)
    assert status == 0 and f"{len(expected):,} decisions from 3 games" in output
    assert data["format_version"] == 1
    assert json.loads(str(data["about"]))["bots"] == ["champion", "random"] * 2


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
    dataset("champion", games=2, out="absolute.npz")
    dataset("champion", games=2, out="relative.npz", suits="relative")

    absolute, relative = load("absolute.npz"), load("relative.npz")
    rows, actions = np.arange(len(absolute["actions"])), relative["actions"]
    assert relative["action_masks"][rows, actions].all() and (actions != absolute["actions"]).any()
    assert not relative["probabilities"][relative["action_masks"] == 0].any()
    chosen = absolute["probabilities"][rows, absolute["actions"]]
    np.testing.assert_array_equal(relative["probabilities"][rows, actions], chosen)
    assert not relative["observations"][:, OBSERVATION_LAYOUT["trump"]][:, 1:].any()
