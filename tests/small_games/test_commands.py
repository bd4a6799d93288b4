"""The arena and datasets play small games. The coach and the table refuse them."""

import json

import numpy as np
import pytest

from euchre_agents import dataset, estimate_moves, evaluate, load_bot, play_match
from euchre_agents.arena.dataset_file import read_dataset
from euchre_agents.bots.policy import CHAMPION_1
from euchre_agents.cli.main import main
from euchre_env import EuchreError, Game, Rules

ONE_HAND = {**Rules.preset("tiny").changes(), "hands": 1}


class Scribe:
    """Calls at once, and keeps the hands that it is shown."""

    def __init__(self):
        self.hands = []

    def act(self, view):
        return view.legal_actions()[-1]

    def hand_over(self, view):
        self.hands.append(view)


def test_the_arenas_statistics_are_those_of_the_hands_played():
    scribe = Scribe()
    result = evaluate(scribe, "rules", games=20, rules="mini", threads=1)
    play, called = result.play[0], [hand for hand in scribe.hands if hand.maker == hand.seat]
    tricks = np.array([hand.tricks_won[hand.seat] for hand in called])

    assert (play.hands, play.calls) == (len(scribe.hands), len(called))
    assert play.round_1_call_rates == {"first": 1, "dealer": 1}
    assert (play.make_rate, play.march_rate) == ((tricks >= 2).mean(), (tricks == 3).mean())
    assert play.points_as_makers + play.points_as_defenders == result.matches[0].a_points


def test_a_bot_that_samples_draws_afresh_in_each_game():
    # Were a seed one fixed strategy, its results would differ by far more than chance allows.
    found = [
        play_match(load_bot("random", seed), load_bot("rules"), 40_000, ONE_HAND, threads=1)
        for seed in range(8)
    ]
    low, high = found[0].points_per_hand_ci

    assert np.std([match.points_per_hand for match in found]) < (high - low) / 2


def test_a_dataset_has_two_seats_and_the_probabilities_that_played(tmp_path):
    dataset("optimal", Scribe(), games=20, rules="tiny", out=tmp_path / "d.npz")
    rows, rules = read_dataset(tmp_path / "d.npz")

    assert (rules.name, set(rows["seats"])) == ("tiny", {0, 1})
    assert json.loads(str(np.load(tmp_path / "d.npz")["about"]))["bots"] == ["optimal", "Scribe"]
    assert (rows["probabilities"].max(axis=1) < 0.99).any()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate rules,random rules", "no partners"),
        ("evaluate rules random --crossplay", "no partners"),
        ("dataset rules,random --games 2 --out d.npz", "no partners"),
        ("evaluate rules random --record games", "--record knows only the full game"),
        (f"evaluate {CHAMPION_1}+search rules", "+search knows only the full game"),
        ("advise Jh Ah Kc --upcard Kh --seat dealer --bot rules", "The coach knows only"),
        ("play rules --terminal --games-dir saved", "The table knows only"),
    ],
)
def test_what_needs_the_full_game_refuses_at_once(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(SystemExit) as stop:
        main([*words.split(), "--rules", "mini"])

    printed = capsys.readouterr()
    assert (stop.value.code, printed.out) == (2, "") and message in printed.err
    assert not list(tmp_path.iterdir())


def test_the_coach_refuses_from_python_too():
    with pytest.raises(EuchreError, match=r"The coach knows only the full game.*--exact"):
        estimate_moves(Game.from_deal(dealer=1, rules="mini").view(0), load_bot("rules"))
