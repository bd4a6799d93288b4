import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from euchre_agents import evaluate, load_bot
from euchre_agents.arena import workers
from euchre_agents.arena.match import MatchStopped, play_match
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.rules_bot import RulesBot
from euchre_env import EuchreError, Rules

SHORT = Rules(hands=2)
HOLDS_THE_GIL = "__import__('ctypes').PyDLL(None).sleep(999)"

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and its C library")


def test_two_workers_share_the_games_and_give_the_result_of_one(bot_file):
    drawing = bot_file(
        """
        import os, random
        open(f"pid-{os.getpid()}", "w").close()
        return random.choice(view.legal_actions())
        """
    )

    one, two = (evaluate(drawing, "rules", games=40, rules=SHORT, workers=n) for n in (1, 2))

    pids = [int(file.name[4:]) for file in Path().glob("pid-*")]
    assert one == two and len(pids) == 3 and os.getpid() not in pids
    for pid in pids if os.name == "posix" else ():  # on Windows, this would be a Ctrl-C
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@posix
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (HOLDS_THE_GIL, r"took more than 1 s over a move"),
        ("__import__('ctypes').string_at(0)", r"brought down its process, .* signal 11"),
    ],
)
def test_a_python_bot_that_hangs_or_crashes_is_named_with_its_position(bot_file, fault, message):
    body = f"if view.phase == 'play': print('last words'); {fault}\nreturn view.legal_actions()[-1]"
    calm, failing = bot_file("return view.legal_actions()[-1]", "calm.py"), bot_file(body)

    with pytest.raises(MoveError, match=f"The bot {failing} {message}") as failure:
        evaluate(calm, failing, games=4, move_timeout=1)

    assert failure.value.view.phase == "play" and "    last words" in str(failure.value)


def test_an_object_that_cannot_travel_is_refused_with_a_remedy():
    class Locked:
        lock = threading.Lock()
        act = RulesBot().act

    with pytest.raises(EuchreError, match="Give its name instead"):
        evaluate(Locked(), "rules", games=2, workers=2)


@posix
def test_one_ctrl_c_ends_a_match_whatever_the_bot_is_doing(bot_file):
    mine = bot_file(
        f"""
        self.calls += 1
        if self.calls == 1000:
            print("stuck")
            {HOLDS_THE_GIL}
        return view.legal_actions()[0]
        """
    )
    arguments = f"-m euchre_agents evaluate {mine} rules --json --journal j.jsonl".split()
    with subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as match:
        try:
            assert b"stuck\n" in iter(match.stderr.readline, b"")
            match.send_signal(signal.SIGINT)
            out, _ = match.communicate(timeout=20)
        finally:
            match.kill()

    games = json.loads(out)["matches"][0]["games"]
    assert match.returncode == 130
    assert games == 2 * (len(Path("j.jsonl").read_text().splitlines()) - 1) > 0


def test_timing_counts_the_time_that_a_bot_waits():
    class Waiting:
        def act(self, view):
            time.sleep(0.002)
            return view.legal_actions()[0]

    assert evaluate(Waiting(), "rules", games=2, rules=SHORT).seconds_a_move["Waiting"] >= 0.002


@pytest.mark.parametrize("threads", [1, 2])
def test_a_match_can_be_stopped_from_another_thread(threads):
    stop = threading.Event()
    threading.Timer(0.1, stop.set).start()

    with pytest.raises(MatchStopped):
        play_match(load_bot("club"), RulesBot(), 10**9, threads=threads, stop=stop)


def test_only_a_move_that_really_is_slow_is_reported(monkeypatch, capfd):
    Path("paced.py").write_text(
        "import time\nclass Slow:\n    pause = 1\n    def act(self, view):\n"
        "        time.sleep(self.pause)\n        self.pause = 0\n"
        "        return view.legal_actions()[0]\n"
    )
    read = workers._CALL.unpack_from
    # As when the worker is halfway through writing the record: it has views, but no time yet.
    torn = SimpleNamespace(size=workers._CALL.size, unpack_from=lambda *at: (0, *read(*at)[1:]))

    with monkeypatch.context() as patch:
        patch.setattr(workers, "_CALL", torn)
        evaluate("paced.py:Slow", "rules", games=2, workers=1)
    assert "on one move" not in capfd.readouterr().err

    monkeypatch.setattr(workers, "MOVE_TIMEOUT", 0.2)
    evaluate("paced.py:Slow", "rules", games=2, workers=1)
    assert "on one move" in capfd.readouterr().err
