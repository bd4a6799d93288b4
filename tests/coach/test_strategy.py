import json
import re
import time
from pathlib import Path

import numpy as np
import pytest

from bot_tools import new_tables
from euchre_agents import Bot, load_bot
from euchre_agents.analysis.outcome import equal_moves
from euchre_agents.bots.user import as_bot
from euchre_agents.cli.main import main
from euchre_agents.coach.question import read_question
from euchre_agents.coach.strategy import worth
from euchre_agents.coach.strategy.report import strategy_report
from euchre_agents.coach.strategy.study import study
from euchre_env import Rules, parse_action
from euchre_env.engine.batch import legal_masks, mover_views, try_actions
from euchre_env.engine.bits import members
from euchre_env.engine.table import HAND_OVER, PLAY

TOURNAMENT = Rules.preset("tournament")


@pytest.fixture
def strategy(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(["strategy", *map(str, words)])
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.mark.parametrize(
    ("hand", "moves", "name", "following"),
    [
        ("Jh Ah 9c Tc Qd", "", "Call with two high trumps", ["call h"]),
        ("Jh Qh 9c Tc Qd", "", "Pass without two high trumps", ["pass"]),
        ("Jh Qh 9c Ac Qd", "order As 9s", "Never trump partner's ace", ["9c", "Ac", "Qd"]),
        ("Jh Qh 9s Ks Qd", "order Ts As", "Throw low", ["9s"]),
    ],
)
def test_each_habit_knows_which_moves_follow_it(hand, moves, name, following):
    habits, masks = worth.habits_at(np.array(read_question(hand, "9h", "third", moves).record))

    assert habits[0] >= 0 and worth.HABITS[habits[0]].name.startswith(name)
    assert members(masks[0]) == list(map(parse_action, following))


def test_replaying_from_the_first_change_gives_what_playing_whole_hands_does():
    bot, tables = load_bot("club"), new_tables(150)
    free = worth.FreePlay(bot, bot, tables)

    for change in [*worth.habit_changes(bot)[::3], worth.swap_touching_cards]:
        again = tables.copy()
        while len(rows := np.flatnonzero(again["phase"] < HAND_OVER)):
            views = mover_views(again, rows)
            moves = bot.act_batch(views)
            try_actions(again, rows, np.where(views["viewer"] % 2, moves, change(views, moves)))
        points = again["points"][:, 0] - again["points"][:, 1]

        assert np.array_equal(free.gains(change), points - free.points)


def test_a_user_s_bot_with_probabilities_picks_among_the_moves_left():
    class Highest(Bot):
        def act_batch(self, views):
            return np.log2(legal_masks(views)).astype(int)

        def probabilities(self, views):
            return np.tile(np.arange(33.0), (len(views), 1))

    views = np.array(read_question("Jh Qh 9c Ac Qd", "9h", "third", "order As 9s").record)
    never_trump = worth.habit_changes(as_bot(Highest()))[2 * worth.habits_at(views)[0][0]]

    assert never_trump(views, np.array([parse_action("Qh")])) == parse_action("Qd")


def test_the_rules_bot_follows_every_strategy_and_calls_by_its_rule(strategy):
    found = json.loads(strategy("rules", "--hands", 500, "--json")[1])

    assert (found["bot"], found["hands"], found["rules"]) == ("rules", 500, TOURNAMENT.to_dict())
    assert {each["strategy"] for each in found["strategies"]} == set(range(1, 8))
    for each in found["strategies"]:
        low, high = each["following"]["points_ci"]
        assert each["followed"] == 1 and low < each["following"]["points"] == 0 < high
    assert found["strategies"][3]["difference"]["points_ci"][0] > 0.2  # it pays to pass bad hands
    first = found["calls"]["First"]
    assert first["orders_by_hand"]["0 or 1"] == [0, 0, 0] and first["alone"] == 0
    assert first["orders_by_hand"]["2 with the right"][0] > 0.3
    assert first["orders_by_hand"]["4 or more"][2] is None
    assert sum(seat["deals_called"] for seat in found["calls"].values()) == pytest.approx(1)


class Signaller(Bot):
    """Seat 0 plays an even card where it can at no cost, and after an odd one seat 2 sulks."""

    club = load_bot("club")

    def act_batch(self, views):
        moves, seats = (
            self.club.act_batch(views),
            np.where(views["phase"] == PLAY, views["viewer"], 1),
        )
        for row in np.flatnonzero(seats == 0):
            equal = members(equal_moves(views[row], moves[row]))
            moves[row] = min(equal, key=lambda card: card % 2)
        sulks = (seats == 2) & ((views["players"] == 0) & (views["plays"] % 2 == 1)).any(axis=1)
        moves[sulks] = np.log2(legal_masks(views[sulks]))
        return moves


def test_a_convention_is_found_and_none_is_where_there_is_none():
    found = study(Signaller(), TOURNAMENT, 0, 4000)
    plain = study(load_bot("rules"), TOURNAMENT, 0, 500)

    assert found["signals"]["beside_itself"]["points_ci"][1] < -0.005
    assert "Partners signal" in strategy_report("x", found).conclusions[-1]
    assert "No signal" in strategy_report("x", plain).conclusions[-1]


def test_a_slow_bot_gets_fewer_hands_whose_figures_can_be_had_again():
    class Slow(Bot):
        def act_batch(self, views):
            time.sleep(1e-5 * len(views))
            return load_bot("rules").act_batch(views)

    hurried = study(Slow(), TOURNAMENT, 5, 30_000, seconds=0.2)

    assert 4 <= hurried["hands"] < 1000
    assert hurried == study(load_bot("rules"), TOURNAMENT, 5, hurried["hands"])


def test_a_users_bot_that_draws_and_remembers_gives_the_same_figures_twice(strategy):
    Path("mine.py").write_text(
        "import random\nclass Bot:\n    for_game = lambda self, game, seat: Bot()\n"
        "    act = lambda self, view: random.choice(view.legal_actions())\n"
    )

    one, other = (strategy("mine.py:Bot", "--hands", 8, "--json") for _ in range(2))

    assert one[0] == 0 and one == other


def test_the_page_has_every_chart_and_says_what_the_terminal_does(strategy):
    status, output, _ = strategy("champion", "--hands", 60, "--report", "a.html")

    page = Path("a.html").read_text("utf-8")
    assert status == 0 and page.count("<svg") == 8 and "<image" not in page  # which it may not load
    assert "euchre strategy champion --hands 60 --seed 0" in page
    figures = re.findall(r"([+-]\d\.\d+) \((.*?)\)", output)
    assert len(figures) == 3 * len(worth.HABITS) + 3
    assert all(f"{figure}<small>{interval}</small>" in page for figure, interval in figures)


def test_rules_without_loners_have_no_table_or_chart_of_them(strategy):
    _, output, _ = strategy("rules", "--rules", "basic", "--hands", 20, "--report", "a.html")

    assert "Round 1: orders up" in output and "goes alone" not in output
    assert Path("a.html").read_text("utf-8").count("<svg") == 5


def test_a_small_game_is_refused(strategy):
    status, _, message = strategy("rules", "--rules", "mini")

    assert status == 2 and "full game" in message
