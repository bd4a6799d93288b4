"""The coach's figures against what then happens."""

import importlib
import re

import pytest

from euchre_agents import load_bot
from euchre_agents.coach.estimate import Adviser, estimate_moves
from euchre_agents.coach.question import read_question
from euchre_env import Rules


@pytest.fixture(scope="module")
def calibration(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "benchmarks")
        return importlib.import_module("calibration")


@pytest.fixture(scope="module")
def loners(calibration):
    return calibration.table_cases("club", "Alone", hands=250, trick=0, seed=1)


@pytest.mark.parametrize("coach", ["rules", "club", "champion"])
def test_the_mean_error_over_250_loners_is_under_a_quarter_point(calibration, loners, coach):
    assert abs(calibration.errors(Adviser(load_bot(coach)), loners).mean()) < 0.25


def test_a_call_that_the_bot_never_makes_still_shows_a_strong_hand():
    rules = Rules.preset("standard")
    view = read_question("Ac Kc As Qh 9d", "9h", "first", "p p p order alone", rules=rules)

    for move in estimate_moves(view, load_bot("rules")):
        assert move.points < -1 and move.outlook.they_call.euchred < 0.1


def test_the_script_prints_a_row_for_each_table(calibration, shared, capsys):
    games = str(shared / "egn" / "games")

    calibration.main(["--quick", "--coaches", "club", "--trick", "3", "--records", games])

    rows = capsys.readouterr().out.splitlines()[2:]
    assert [len(re.findall(r"\d ± \d", row)) for row in rows] == [2, 3, 3, 3]
