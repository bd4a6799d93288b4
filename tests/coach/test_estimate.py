from functools import partial

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.analysis.win_chance import NETS, TYPICAL_HANDS, movers_chances, typical_chances
from euchre_agents.coach.estimate import Adviser, Simulation, chances_after, estimate_moves
from euchre_agents.coach.question import read_question
from euchre_agents.coach.wording import favourite_words, move_words, outlook_words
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
    truth = adviser.simulate(view, 10_000, 999).points(ace, ten).value

    intervals = [adviser.simulate(view, 100, seed).points(ace, ten).interval for seed in range(100)]

    assert 0.88 <= np.mean([low <= truth <= high for low, high in intervals]) < 1


def test_an_interval_widens_as_fewer_worlds_hold_the_weight():
    def reach(weights):
        nets = {0: np.resize([1, -2], len(weights))}
        low, high = Simulation(weights / weights.sum(), nets, {}, NETS).points(0).interval
        return (high - low) / 2

    even, uneven = np.ones(400), np.r_[[400.0] * 4, np.ones(396)]

    assert reach(even) == pytest.approx(1.96 * 1.5 / 20, rel=0.01)
    assert min(reach(uneven), reach(np.ones(4))) > 1.3


def view_at(score, rules, seat="first", hands_played=0):
    return read_question("Jh Jd Ah Kh Qh", "9h", seat, "", score, rules, hands_played)


@pytest.mark.parametrize("seat", ["first", "second"])
@pytest.mark.parametrize(
    ("score", "rules", "played"),
    [
        ("9-6", Rules(), 0),
        ("0-3", Rules(), 0),
        ("3-5", Rules(hands=8), 4),
        ("2-1", Rules(hands=3), 2),
    ],
)
def test_in_a_short_game_the_chances_are_those_that_the_bots_use(score, rules, played, seat):
    view = view_at(score, rules, seat, played)

    (bots,) = movers_chances(typical_chances(), view.record.copy())
    assert chances_after(view) == pytest.approx(bots)


@pytest.mark.parametrize("rules", [Rules(target_score=200), Rules(hands=200)])
def test_in_a_long_game_the_chance_is_that_of_games_played_out_by_lot(rules):
    nets = np.random.default_rng(0).choice(NETS, (4000, 400), p=TYPICAL_HANDS)
    nets[:, 1::2] *= -1  # the first seat deals next
    ours, theirs = 10 + np.maximum(nets, 0).cumsum(1), np.maximum(-nets, 0).cumsum(1)
    last = np.full(4000, 198) if rules.hands else (np.maximum(ours, theirs) >= 200).argmax(1)
    won = (1 + np.sign(ours - theirs)[np.arange(4000), last]) / 2

    assert chances_after(view_at("10-0", rules))[NETS == 0] == pytest.approx(won.mean(), abs=0.02)


@pytest.mark.parametrize("worlds", [0, 10**6, 2.5])
def test_a_bad_number_of_worlds_is_refused(worlds):
    with pytest.raises(EuchreError, match="worlds"):
        estimate_moves(read_question("Jh Jd Ah Kh Qh", "9h", "first"), load_bot("club"), worlds)


@pytest.mark.parametrize("moves", ["", "p p p p", "pass order alone", "order As 9s"])
def test_the_endings_add_up_to_each_move_s_points(moves):
    seat = "first" if "alone" in moves or "p p" in moves else "third"
    view = read_question("Jh Qh Ks Ts Td", "9h", seat, moves, rules=Rules(going_alone=True))

    for move in estimate_moves(view, load_bot("rules")):
        ours, theirs = move.outlook
        march = 4 if view.alone or move.action >= parse_action("call c alone") else 2
        worth = np.array([-2, 1, march])
        assert move.points == pytest.approx(worth @ ours - worth @ theirs)
        assert (any(ours) and any(theirs)) == (move.action == parse_action("pass"))


def test_two_points_after_a_pass_are_told_apart_as_our_march_or_their_euchre():
    rules = Rules(stick_the_dealer=True)
    stuck = read_question("Jh Jd Js Jc As", "9h", "third", "p p p p p p", rules=rules)

    outlook = next(m.outlook for m in estimate_moves(stuck, load_bot("club")) if m.action == 24)

    assert outlook.we_call == (0, 0, 0) and outlook.they_call.euchred > 0.5
    assert outlook_words(outlook).startswith("they call: euchred ")


def test_a_favourite_that_is_not_best_is_pointed_out():
    view = read_question("Jh Jd Ah Kh Qh", "9h", "first", rules=STANDARD)

    def warning(bot):
        return favourite_words(estimate_moves(view, load_bot(bot)), bot, partial(move_words, view))

    assert warning("club") == ""
    assert warning("rules").startswith(
        "rules would order up, but in the simulation it is better to order up alone, by "
    )
