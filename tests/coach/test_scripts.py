import importlib
import json
import re

import pytest

from euchre_agents import load_bot
from euchre_env import Game, Rules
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
