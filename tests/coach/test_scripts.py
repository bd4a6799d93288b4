import importlib
import json
import re

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.coach.question import read_question
from euchre_env import Game, Rules, parse_action
from euchre_env.engine.bits import members
from euchre_env.records import to_egn


@pytest.fixture
def script(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    return importlib.import_module


def test_a_bot_agrees_fully_with_its_own_games_and_copies_count_once(script, tmp_path):
    game, bot = Game(Rules(hands=6, stick_the_dealer=True), 1), load_bot("rules")
    while not game.is_over:
        game.apply(bot.act(game.view(game.to_act)))
    for name in ("game.egn", "copy.EGN"):
        (tmp_path / name).write_text(json.dumps(to_egn(game)))

    script("human_agreement").main([str(tmp_path), "--quick", "--output", str(tmp_path / "a.md")])

    page = (tmp_path / "a.md").read_text("utf-8")
    assert "2 files hold 6 distinct deals" in page and page.startswith("# Game records")
    assert re.search(r"`rules` .* 100\.0% ± 0\.0", page)
    assert not re.search(r"`random` .* 100\.0%", page)


def test_the_real_records_hold_130_distinct_deals(script, shared):
    files = sorted((shared / "egn" / "games").iterdir())

    assert len(script("human_agreement").distinct_deals(files)) == 130


def test_the_guide_is_written_with_every_chart_and_strategy(script, tmp_path):
    script("strategy_guide").main(["--quick", "--output", str(tmp_path)])

    page = (tmp_path / "strategy.md").read_text("utf-8")
    charts = re.findall(r"\]\((images/.*?)\)", page)
    assert len(charts) == 4 and all((tmp_path / chart).stat().st_size for chart in charts)
    rows = dict(re.findall(r"\| (\d\. [^|]*) \|.* ([+-][\d.]+) ± [\d.]+ \|\n", page))
    assert {name[0] for name in rows} == set("1234567")
    assert float(rows["3. Pass without two high trumps"]) > 0.2


@pytest.mark.parametrize(
    ("hand", "moves", "name", "following"),
    [
        ("Jh Ah 9c Tc Qd", "", "Call with two high trumps", ["call h"]),
        ("Jh Qh 9c Tc Qd", "", "Pass without two high trumps", ["pass"]),
        ("Jh Qh 9c Ac Qd", "order As 9s", "Never trump partner's ace", ["9c", "Ac", "Qd"]),
        ("Jh Qh 9s Ks Qd", "order Ts As", "Throw low", ["9s"]),
    ],
)
def test_each_habit_knows_which_moves_follow_it(script, hand, moves, name, following):
    worth = script("strategy_worth")

    habits, masks = worth.habits_at(np.array(read_question(hand, "9h", "third", moves).record))

    assert habits[0] >= 0 and worth.HABITS[habits[0]].name.startswith(name)
    assert members(masks[0]) == list(map(parse_action, following))
