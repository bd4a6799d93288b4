import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.coach.estimate import Adviser, estimate_moves
from euchre_agents.coach.question import read_question
from euchre_env import EuchreError, Rules, parse_action

STANDARD = Rules.preset("standard")


def test_a_certain_loner_is_worth_four_and_ranks_first():
    view = read_question("Jh Jd Ah Kh Qh", "9h", "first", rules=STANDARD)

    best, *others = estimate_moves(view, load_bot("club"))

    (together,) = (move for move in others if move.action == parse_action("call h"))
    assert (best.action, best.points, best.probability) == (parse_action("call h alone"), 4, 1)
    assert (together.points, together.probability) == (2, 0)
    assert all(best.win_chance_ci[0] > move.win_chance_ci[1] for move in others)
    assert best.stand_in is None


def test_at_nine_points_the_chance_of_winning_outranks_the_points():
    view = read_question("Jh Jd Ah As Ks", "9h", "dealer", score="9-9", rules=STANDARD)

    moves = {move.action: move for move in estimate_moves(view, load_bot("club"), 1000)}

    alone, together = moves[parse_action("call h alone")], moves[parse_action("call h")]
    assert alone.points > together.points + 1
    assert together.win_chance >= alone.win_chance - 1e-9


def test_a_slow_bot_is_asked_once_and_the_stand_in_is_named():
    class Passer:
        asked = 0

        def act(self, view):
            self.asked += 1
            return "pass"

    bot = Passer()

    moves = estimate_moves(read_question("Jh Jd Ah Kh Qh", "9h", "first"), bot)

    assert bot.asked == 1
    assert {(m.action, m.probability, m.stand_in) for m in moves} == {
        (24, 1, "champion"),
        (27, 0, "champion"),
    }


def test_intervals_cover_the_figure_of_a_far_longer_simulation():
    view = read_question("Jh Qh As Ts Td", "9h", "third", "pass order Ks 9s", rules=STANDARD)
    adviser, ace, ten = Adviser(load_bot("club")), parse_action("As"), parse_action("Ts")
    truth = adviser.simulate(view, 20_000, 999).points(ace, ten).value

    intervals = [adviser.simulate(view, 100, seed).points(ace, ten).interval for seed in range(100)]

    assert 0.88 <= np.mean([low <= truth <= high for low, high in intervals]) < 1


@pytest.mark.parametrize("worlds", [0, 10**6, 2.5])
def test_a_bad_number_of_worlds_is_refused(worlds):
    with pytest.raises(EuchreError, match="worlds"):
        estimate_moves(read_question("Jh Jd Ah Kh Qh", "9h", "first"), load_bot("club"), worlds)
