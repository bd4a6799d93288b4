"""Every kind of bot at the table: with memory, in another process, failing and hung."""

import json
import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from euchre_agents.table.app import create_app
from euchre_agents.table.hints import hint
from euchre_agents.table.lobby import Lobby
from euchre_agents.table.players import BotFailure
from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.store import GameStore
from euchre_env import Rules, action_name

BOTS = """
import threading

class Diary:
    def __init__(self):
        self.seats = []
    def for_game(self, game, seat):
        self.seats.append(Seat(game, seat))
        return self.seats[-1]

class Seat:
    def __init__(self, game, seat):
        self.game, self.seat, self.hands = game, seat, []
    def act(self, view):
        assert view.seat == self.seat and len(self.hands) == view.hands_played
        return view.legal_actions()[-1]
    def hand_over(self, view):
        self.hands.append((view.seat, view.hands_played))

class Sulky:
    def act(self, view):
        return view.legal_actions()[0]
    def hand_over(self, view):
        raise KeyError("no hard feelings")

class Hang:
    def __init__(self):
        self.release = threading.Event()
        self.release.set()
    def act(self, view):
        self.release.wait()
        return view.legal_actions()[0]
"""
PROGRAM = """
import json, sys
for message in map(json.loads, sys.stdin):
    print(json.dumps(message), file=open(sys.argv[1], "a"))
    if message["type"] == "hello":
        print(json.dumps({"name": "last"}), flush=True)
    elif message["type"] == "act" and sys.argv[2:] != ["silent"]:
        print(json.dumps({"action": message["view"]["legal_actions"][-1]}), flush=True)
"""
TWO_HANDS = Rules(hands=2)


@pytest.fixture
def lobby_of(tmp_path, games_dir, monkeypatch):
    """Makes a lobby in which one of `BOTS`, or a program, takes every role."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots.py").write_text(BOTS)
    (tmp_path / "program.py").write_text(PROGRAM)

    def make(bot, watching=False, **options):
        setup = Setup(TWO_HANDS, (bot,) * 4, bot, watching)
        return Lobby(Bench([bot], **options), setup, 1, GameStore(games_dir))

    return make


@pytest.fixture
def hung():
    """Makes a `Hang` hang until the test is over."""
    releases = []

    def hang(bot):
        releases.append(bot.player.release)
        bot.player.release.clear()
        return bot.player

    yield hang
    for release in releases:
        release.set()


def program(*arguments):
    return "exec:" + shlex.join([sys.executable, "program.py", "log", *arguments])


def test_a_bot_with_memory_has_an_object_a_seat_and_game_and_sees_every_hand(lobby_of, run_until):
    lobby = lobby_of("bots.py:Diary")

    for _ in range(2):
        run_until(lobby.deal(lobby.default), "over")

    seats = lobby.bench["bots.py:Diary"].player.seats
    assert sorted(each.seat for each in seats) == [0, 0, 1, 1, 3, 3]
    assert len({each.game for each in seats}) == 2
    assert all(each.hands == [(each.seat, 1), (each.seat, 2)] for each in seats)


def test_after_a_restart_a_bot_with_memory_is_shown_the_earlier_hands(lobby_of, run_until):
    first, second = lobby_of("bots.py:Diary"), lobby_of("bots.py:Diary")
    name = first.add(run_until(first.deal(first.default), "review"))

    with second.visit(name) as session:
        run_until(session, "over")

    assert [len(each.hands) for each in second.bench["bots.py:Diary"].player.seats] == [2, 2, 2]


def test_a_failure_at_the_end_of_a_hand_is_named(lobby_of, run_until):
    lobby = lobby_of("bots.py:Sulky")

    with pytest.raises(BotFailure, match=r"North's bot, bots\.py:Sulky, failed at the end") as stop:
        run_until(lobby.deal(lobby.default), "over")

    assert "no hard feelings" in stop.value.details


def test_a_program_plays_and_coaches(lobby_of, run_until, tmp_path):
    lobby = lobby_of(program())
    session = run_until(lobby.deal(lobby.default), "move")

    advice = hint(session, session.view)
    assert advice["choice"] == action_name(session.view.legal_actions()[-1])
    run_until(session, "over")
    lobby.bench[program()].close()

    messages = list(map(json.loads, (tmp_path / "log").read_text().splitlines()))
    ends = [message for message in messages if message["type"] == "hand_over"]
    assert [message["view"]["seat"] for message in ends] == [0, 1, 3] * 2


def test_a_silent_program_is_given_up(lobby_of):
    lobby = lobby_of(program("silent"), watching=True, move_timeout=0.5)

    with pytest.raises(BotFailure, match=r"program\.py log silent, failed to move"):
        lobby.deal(lobby.default).advance()


def test_a_hung_bot_is_given_up_and_a_fresh_one_plays_on(lobby_of, hung):
    lobby = lobby_of("bots.py:Hang", watching=True, move_timeout=1)
    session = lobby.deal(lobby.default)
    hung(lobby.bench["bots.py:Hang"])

    with pytest.raises(BotFailure, match=r"bots\.py:Hang, failed to move") as stop:
        session.advance()
    session.advance()

    assert "no answer in 1 s" in stop.value.details
    assert session.step == 1


def test_a_hung_coach_is_given_up(lobby_of, hung, run_until):
    lobby = lobby_of("bots.py:Hang", move_timeout=0.1)
    session = run_until(lobby.deal(Setup(TWO_HANDS, ("rules",) * 4, "bots.py:Hang")), "move")
    hung(lobby.bench["bots.py:Hang"])

    with pytest.raises(BotFailure, match=r"The coach, bots\.py:Hang, failed"):
        hint(session, session.view)


def test_hung_games_stop_neither_the_server_nor_other_games(lobby_of, hung):
    lobby, crowd = lobby_of("bots.py:Hang", watching=True, move_timeout=600), 45  # over 40 threads
    bot = hung(lobby.bench["bots.py:Hang"])
    stuck = [f"/api/games/{lobby.add(lobby.deal(lobby.default))}" for _ in range(crowd)]
    other = f"/api/games/{lobby.add(lobby.deal(Setup(TWO_HANDS, ('rules',) * 4, 'rules', True)))}"
    arrived, call = threading.Semaphore(0), lobby.bench.call
    lobby.bench.call = lambda *arguments: (arrived.release(), call(*arguments))[1]

    with (
        TestClient(create_app(lobby), base_url="http://127.0.0.1") as client,
        ThreadPoolExecutor(crowd) as pool,
    ):
        try:
            waiting = [
                pool.submit(client.post, f"{url}/advance", json={"step": 0}) for url in stuck
            ]
            assert all(arrived.acquire(timeout=60) for _ in stuck)

            assert client.get(stuck[0]).json()["stage"] == "bot"
            assert client.post(f"{stuck[0]}/advance", json={"step": 0}).status_code == 409
            assert client.post(f"{other}/advance", json={"step": 0}).json()["step"] == 1
        finally:
            bot.release.set()
        assert {answer.result().json()["step"] for answer in waiting} == {1}
