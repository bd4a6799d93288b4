"""The coach's figures against what then happens, and against each other."""

import importlib
import re
from itertools import islice

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.coach.estimate import Adviser, estimate_moves
from euchre_agents.coach.question import read_question
from euchre_agents.coach.renaming import RENAMINGS, renamed_action_ids, standard_namings
from euchre_env import Rules, parse_action
from euchre_env.engine.suits import main_suit


def benchmark(root, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "benchmarks")
        return importlib.import_module(name)


@pytest.fixture(scope="module")
def calibration(root):
    return benchmark(root, "calibration")


@pytest.fixture(scope="module")
def intervals(root):
    return benchmark(root, "interval_coverage")


@pytest.fixture(scope="module")
def loners(calibration):
    return calibration.table_cases("club", "Alone", hands=250, trick=0, seed=1)


@pytest.mark.parametrize("coach", ["rules", "club", "champion"])
def test_the_mean_error_over_250_loners_is_under_a_quarter_point(
    calibration, loners, coach, monkeypatch
):
    monkeypatch.setattr(calibration, "WORLDS", 8)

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


@pytest.mark.parametrize("name", ["champion", "club", "champion+search", "search"])
def test_nine_in_ten_intervals_hold_under_other_suits_and_seeds(intervals, name):
    simulate, stages = intervals.sampler(name), (*intervals.STAGES, *["Trick 4"] * 5)
    positions = [next(intervals.positions(s, ["club"], seed)) for seed, s in enumerate(stages)]

    held = [intervals.coverage(simulate, position, worlds=40, runs=8) for position in positions]

    assert np.mean(held, axis=0).min() >= 0.9


def test_the_coverage_script_prints_a_cell_for_each_stage(intervals, capsys):
    intervals.main(["--quick", "--samplers", "rules", "--runs", "2", "--worlds", "2"])

    assert len(re.findall(r"\d+%, \d+%", capsys.readouterr().out)) == len(intervals.STAGES)


def prices_by_naming(coach, question, move, worlds):
    """The points of `move` under each renaming of the suits, each with a seed of its own."""
    adviser, rules = Adviser(load_bot(coach)), Rules.preset("standard")
    for seed, suits in enumerate(RENAMINGS):
        letters = str.maketrans("cdhs", "".join("cdhs"[suit] for suit in suits))
        *texts, card = (
            re.sub(r"\b[9TJQKA][cdhs]\b", lambda m, to=letters: m[0].translate(to), text)
            for text in (*question, move)
        )
        view = read_question(*texts, rules=rules)
        yield adviser.simulate(view, worlds, seed).points(parse_action(card))


@pytest.mark.parametrize(
    ("question", "move", "points"),
    [
        # Only a careless discard explains the dealer's cards.
        (
            ("Jh Qh Th 9c Ts", "9h", "first", "order 9c Ac Tc Qc As Ks 9s Ts Ad 9d Td Th"),
            "Jh",
            -0.5,
        ),
        # How a bot breaks ties between suits would say where the last trump is.
        (
            (
                "9c Kc Ad Ts Qs",
                "Jc",
                "third",
                "p p p order Ah 9h Ts Qh As 9d Qs Ks Td Jd Ad Ac Jc Qc Jh",
            ),
            "9c",
            1.2,
        ),
        # The loner's bid suggests both bowers, and the leads since then deny them.
        (
            ("Ah As Td Kh 9d", "9c", "dealer", "order alone discard 9d Ac Kc 9c Ad Qd Td Th 9h Kh"),
            "Ah",
            0.25,
        ),
    ],
)
def test_a_late_card_is_priced_alike_whatever_the_suits_are_called(question, move, points):
    for price in prices_by_naming("champion", question, move, worlds=200):
        assert price.value == pytest.approx(points, abs=0.35)
        assert price.interval[1] - price.interval[0] > 0.2


def test_the_standard_namings_are_those_of_the_hand_replayed_in_other_suits(intervals):
    for stage in intervals.STAGES:
        for position in islice(intervals.positions(stage, ["random"], seed=3), 3):
            record = position.view().record.copy()
            namings = RENAMINGS[RENAMINGS[:, main_suit(record[0])] == 0]

            views, actions = standard_namings(record)

            assert (views == [position.view(suits).record[0] for suits in namings]).all()
            assert (actions == [renamed_action_ids(suits) for suits in namings]).all()
