"""Users' bots as the coach, and data that must not reach a kernel."""

import json
import shlex
import sys

import numpy as np
import pytest

from egn_samples import record
from euchre_agents.bots.club import ClubBot
from euchre_agents.cli.main import main
from euchre_agents.coach.estimate import Adviser, lowest_equal
from euchre_agents.search.lookahead import LookaheadBot
from euchre_agents.search.sampler import sample_worlds
from euchre_env import EuchreError, Game

BOTS = """
import os
class Talks:
    def act(self, view):
        print("thinking")
        os.write(1, b"log")
        return "pass"
class Illegal:
    def act(self, view): return 0
class Fails:
    def act(self, view): return open("absent.bin")
"""
PROGRAM = """
import json, sys
for line in sys.stdin:
    kind = json.loads(line)["type"]
    if kind == "hello" or len(sys.argv) == 1:
        print(json.dumps({"name": "passer", "action": "pass"}), flush=True)
"""
COMMANDS = {
    "advise": ["advise", "Jh Jd Ah Kh Qh", "--upcard", "9h", "--seat", "first"],
    "review": ["review", "game.egn"],
}
EXEC = f"exec:{shlex.quote(sys.executable)} program.py"


@pytest.fixture(params=COMMANDS)
def run(request, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(BOTS)
    (tmp_path / "program.py").write_text(PROGRAM)
    game = record("Pass", [], hands=("", "Jh Jd Ah Kh Qh"))
    (tmp_path / "game.egn").write_text(json.dumps(game))

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*COMMANDS[request.param], "--json", "--worlds", "20", *arguments])
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.mark.parametrize("bot", ["mine.py:Talks", EXEC])
def test_any_bot_may_coach_and_what_it_prints_stays_out_of_the_json(run, bot):
    status, output, _ = run("--bot", bot, "--trust-code")

    answer = json.loads(output)
    assert status == 0 and answer["played_out_by"] == "champion"
    assert answer.get("mistakes", [answer])[0]["bot_move"] == "pass"


@pytest.mark.parametrize(
    ("bot", "options", "fault"),
    [
        ("mine.py:Illegal", [], "illegally"),
        ("mine.py:Fails", [], "FileNotFoundError"),
        (f"{EXEC} silent", ["--move-timeout", "0.2"], "0.2"),
    ],
)
def test_a_failing_bot_is_named(run, bot, options, fault):
    status, output, message = run("--bot", bot, *options)

    assert (status, output) == (2, "") and bot.split()[-1] in message and fault in message


def test_unsound_arguments_are_refused_before_any_kernel():
    game = Game(seed=1)
    view = game.view(game.to_act)
    broken = view.record.copy()
    broken["num_plays"] = 100
    calls = [
        lambda: sample_worlds(broken, 5),
        lambda: LookaheadBot(ClubBot()).act_batch(game.record),
        lambda: lowest_equal(view, 10**9),
        lambda: Adviser(ClubBot()).simulate(view, 5, 0, only=[0]),
    ]

    for call in calls:
        with pytest.raises(EuchreError):
            call()


@pytest.mark.parametrize(("width", "fault"), [(33, "illegally"), (2, "probabilities")])
def test_search_checks_a_user_s_policy(width, fault):
    class Mine(ClubBot):
        def act_batch(self, views):
            return np.full(len(views), 32)

        def probabilities(self, views):
            return np.ones((len(views), width))

    game = Game(seed=1)

    with pytest.raises(EuchreError, match=f"(?s)Mine.*{fault}"):
        LookaheadBot(Mine()).act(game.view(game.to_act))
