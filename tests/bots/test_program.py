import copy
import gc
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import time

import gymnasium
import pytest

from euchre_agents import evaluate, load_bot
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.names import runs_program, split_team
from euchre_agents.cli.main import main
from euchre_env import EuchreError, Game, View

GAME = Game(seed=1)
VIEW = GAME.view(GAME.to_act)
SOURCE = """
import json, os, subprocess, sys, time
def say(**answer): print(json.dumps(answer), flush=True)
print(os.getpid(), file=open(sys.argv[0] + ".pid", "w"), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    print(line, end="", file=open(sys.argv[0] + ".log", "a"), flush=True)
    if message["type"] == "hello":
        say(name="test")
    elif message["type"] == "act":
        legal = message["view"]["legal_actions"]
        {act}
"""


@pytest.fixture
def program(tmp_path):
    """Writes a program that runs the given statement at each move, and gives its name."""

    def write(act="say(action=legal[0])"):
        (tmp_path / "my bot.py").write_text(SOURCE.format(act=act))
        return "exec:" + shlex.join([sys.executable, "-IS", str(tmp_path / "my bot.py")])

    return write


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid_file):
    state = ["ps", "-o", "stat=", "-p", pid_file.read_text().strip()]
    return subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] not in ("", "Z")


class FirstLegal:
    def act(self, view):
        return view.legal_actions()[0]


def test_a_program_plays_as_the_same_python_does_and_sees_whole_games(program, tmp_path):
    ours, theirs = (
        evaluate({"bot": bot, "club": "club"}, games=4, rules="standard").matches
        for bot in (FirstLegal(), program())
    )

    hello, *messages = map(json.loads, (tmp_path / "my bot.py.log").read_text().splitlines())
    assert ours == theirs and hello == {"type": "hello", "protocol": 1}
    ended = [(m["game"], View.from_dict(m["view"])) for m in messages if m["type"] == "hand_over"]
    assert len(ended) == 2 * theirs[0].hands
    assert sorted((game, view.seat) for game, view in ended if view.is_over) == [
        (game, seat) for game in range(4) for seat in (game % 2, game % 2 + 2)
    ]
    assert not is_running(tmp_path / "my bot.py.pid")


@pytest.mark.parametrize(
    ("act", "message"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("os.abort()", "was ended by signal 6"),
        ("print('hmm', flush=True)", "not JSON: 'hmm'"),
        ("print('[' * 10**5, flush=True)", "not JSON"),
        ("say(move='pass')", '{"action": ...} was due'),
        ("say(action='Jh')", "played illegally"),
        ("say(action=None)", "not a move"),
        ("[print(end='x' * 9999) for _ in iter(int, 1)]", "a line of over 1,048,576 bytes"),
        ("time.sleep(999)", "was silent for 0.5 s"),
        ("[print(flush=True) for _ in iter(int, 1)]", "was silent for 0.5 s"),
    ],
)
def test_a_fault_names_the_bot_the_position_and_its_last_errors(program, tmp_path, act, message):
    name = program(f"print('last words', file=sys.stderr, flush=True); {act}")
    bot = load_bot(name, move_timeout=0.5 if "silent" in message else None)

    with pytest.raises(MoveError) as failure:
        bot.act(VIEW)

    said = str(failure.value)
    assert said.startswith(f"The bot {name} ") and message in said
    assert "    last words\n" in said and "Legal actions: pass" in said
    assert not is_running(tmp_path / "my bot.py.pid")
    program()
    assert bot.act(VIEW) == 24  # it starts again


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("exec:", "Give exec: a command"),
        ("exec:no-such-program --x", "cannot be started: no-such-program"),
        ("exec:node 'open", "No closing quotation"),
        ("exec:echo $HOME;ls", "not JSON: '$HOME;ls'|at 'hello'"),
    ],
)
def test_a_command_that_is_no_bot_is_refused_at_once(name, message):
    with pytest.raises(EuchreError, match=message.replace("$", r"\$")):
        load_bot(name)


@pytest.mark.parametrize("extra", ["action=legal[0]", "ready=True"])
def test_a_bot_that_answers_twice_is_told_of_its_extra_line(program, extra):
    with pytest.raises(EuchreError, match="wrote an extra line") as failure:
        evaluate(program(f"say(action=legal[0]); say({extra})"), "rules", games=2)

    assert "illegally" not in str(failure.value)


def test_python_is_the_one_on_the_path(program, monkeypatch, tmp_path):
    """Windows would find the base interpreter first, if it were given the bare name."""
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda words, **more: started.append(words[0]) or start(words, **more)
    )
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    program()

    assert load_bot(f"exec:python -IS '{tmp_path}/my bot.py'").act(VIEW) == 24
    assert os.path.dirname(started[-1]) == os.path.dirname(sys.executable)


def test_our_own_bot_as_a_program_is_exactly_even_with_itself():
    name = f"exec:{shlex.quote(sys.executable)} -m euchre_agents bot club"

    match = evaluate(name, "club", games=6, rules="tournament").matches[0]

    assert (match.win_rate, match.points_per_hand) == (0.5, 0) and match.a_play == match.b_play


def test_the_bot_command_serves_memory_keeps_prints_apart_and_names_a_bad_line(
    tmp_path, monkeypatch, capfd
):
    (tmp_path / "mine.py").write_text(
        "class Bot:\n"
        "    moves = 0\n"
        "    def for_game(self, game, seat): return Bot()\n"
        "    def act(self, view):\n"
        "        print('hmm'); self.moves += 1\n"
        "        return view.legal_actions()[self.moves - 1]\n"
    )
    acts = [{"type": "act", "game": game, "view": VIEW.to_dict()} for game in (1, 1, 2)]
    messages = [{"type": "hello"}, {"type": "chat"}, *acts, {"type": "act"}]
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, messages))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))

    with pytest.raises(SystemExit, match="2"):
        main(["bot", f"{tmp_path}/mine.py:Bot"])

    out, err = capfd.readouterr()
    hello, *answers = map(json.loads, out.splitlines())
    first, second = VIEW.to_dict()["legal_actions"]
    assert "name" in hello and [each["action"] for each in answers] == [first, second, first]
    assert "hmm" in err and "Line 11 is not a message of the protocol. It has no 'view'" in err


def test_answers_are_read_as_other_systems_write_them(program):
    line = r"""'\ufeff {"action": " PASS", "note": 1}\r\n\r\n'.encode()"""
    bot = load_bot(program(f"os.write(1, {line})"))

    assert [bot.act(VIEW), bot.act(VIEW), copy.deepcopy(bot).act(VIEW)] == [24, 24, 24]


def test_a_forgotten_bot_ends_its_program(program, tmp_path):
    load_bot(program())
    gc.collect()

    assert not is_running(tmp_path / "my bot.py.pid")


def test_no_descendant_outlives_a_kill(tmp_path):
    grandchild = f"sleep 999 & echo $! > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; wait"
    script = (
        "from euchre_agents.support.children import Child\n"
        f"Child(['sh', '-c', {grandchild!r}], dict).stdout.read()"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        started = soon((tmp_path / "pid").exists) and is_running(tmp_path / "pid")
        parent.kill()

    assert started and soon(lambda: not is_running(tmp_path / "pid"))


def test_a_program_sits_in_gymnasium(program):
    env = gymnasium.make("euchre_env/Euchre-v0", opponents=program())
    _, info = env.reset(seed=0)
    for _ in range(12):
        *_, info = env.step(info["action_mask"].argmax())
    env.close()

    assert info["score"].sum() > 0


@pytest.mark.parametrize(
    "members",
    [
        ["exec:./bot --depths 1,2"],
        ["exec:./bot 'x,club'"],
        ["exec:./bot -a 1,2", "club"],
        ["search:worlds=5,plain=true", "exec:./bot a,b"],
        ["exec:./one", "EXEC:./other"],
    ],
)
def test_a_command_keeps_its_commas(members):
    name = ",".join(members)

    assert split_team(name) == members and runs_program(name)


def test_only_a_command_runs_a_program():
    names = ("club,mine.py:make", "search:worlds=5", "champion+search:budget=9", os.curdir)

    assert not any(map(runs_program, names))


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_javascript_example_beats_random(root):
    name = "exec:node " + shlex.quote(str(root / "examples" / "my_bot.js"))

    match = evaluate(name, "random", games=40, rules="tournament").matches[0]

    assert match.established and match.win_rate > 0.5
