import json
import os
import shlex
import sys

import pytest

from euchre_agents.table import store
from euchre_agents.table.lobby import MAX_GAMES, Lobby
from euchre_agents.table.seating import SOUTH, Bench, Setup
from euchre_agents.table.session import OutOfTurnError
from euchre_agents.table.snapshot import review, snapshot
from euchre_agents.table.store import GameStore, UnknownGameError
from euchre_env import Rules

SETUP = Setup(Rules(going_alone=True, hands=3), ("random", "rules", "random", "club"), "club")


@pytest.fixture
def restart(lobby, games_dir):
    """Makes a lobby that knows only what is on disk."""
    return lambda: Lobby(lobby.bench, lobby.default, seed=4, store=GameStore(games_dir))


@pytest.fixture
def saved(restart, games_dir):
    """The name and the file of a game that is some way into its first hand."""
    lobby = restart()
    name = lobby.add(lobby.deal(SETUP))
    for _ in range(12):
        take_a_step(lobby, name)
    return name, games_dir / f"{name}.json"


def look(lobby, name):
    with lobby.visit(name) as session:
        hands = range(1, session.hands_finished + 1)
        return session.setup, snapshot(session), [review(session, number) for number in hands]


def take_a_step(lobby, name):
    with lobby.change(name, look(lobby, name)[1]["step"]) as session:
        if session.stage == "move":
            session.play(session.view.legal_actions()[-1])
        else:
            session.advance()


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_restart_at_any_step_changes_nothing(restart):
    lobby, stages = restart(), []
    name = lobby.add(lobby.deal(SETUP))

    while "over" not in stages:
        take_a_step(lobby, name)
        seen = look(lobby, name)
        stages.append(seen[1]["stage"])
        assert look(restart(), name) == seen

    assert set(stages) == {"move", "bot", "trick", "review", "over"}


def test_a_game_of_the_first_format_still_opens(restart, root, games_dir):
    games_dir.mkdir()
    (games_dir / f"{'a' * 24}.json").write_bytes(
        (root / "tests" / "fixtures" / "table-game-v1.json").read_bytes()
    )

    setup, state, _ = look(restart(), "a" * 24)

    assert setup == SETUP
    assert (state["hand_title"], state["score"]) == ("Hand 2 of 3", (0, 2))


def test_two_servers_share_a_game_without_undoing_each_others_moves(restart, saved):
    (name, _), first, second = saved, restart(), restart()
    step = look(first, name)[1]["step"]

    take_a_step(second, name)

    with pytest.raises(OutOfTurnError), first.change(name, step):
        pass
    assert look(first, name) == look(second, name)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (b"", "damaged"),
        (b"\xff\x00", "damaged"),
        (b"[]", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b" " * (store.MAX_BYTES + 1), "too large"),
        ({"version": 2}, "newer release"),
        ({"rules": {"hands": 0}}, "damaged"),
        ({"bots": ["rules"]}, "damaged"),
        ({"seed": -1}, "damaged"),
        ({"seed": 5}, "damaged"),
        ({"moves": ["pass", "9c"]}, "damaged"),
        ({"step": 10**9}, "damaged"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_used_says_why_and_is_left_alone(restart, saved, damage, reason):
    name, path = saved
    path.write_bytes(damage) if isinstance(damage, bytes) else edit(path, **damage)
    before = path.read_bytes()

    with pytest.raises(UnknownGameError, match=reason):
        look(restart(), name)

    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", ["file", "program"])
def test_a_stored_game_runs_nothing_that_the_command_did_not_name(restart, saved, tmp_path, kind):
    (name, path), script, trace = saved, tmp_path / "bot.py", tmp_path / "ran"
    script.write_text(f"open({str(trace)!r}, 'w')")
    bot = f"{script}:Bot" if kind == "file" else f"exec:{shlex.join([sys.executable, str(script)])}"

    edit(path, coach=bot, bots=[bot if seat == SOUTH else "club" for seat in range(4)])
    setup = look(restart(), name)[0]  # play needs neither, so it goes on without them
    edit(path, bots=["club", bot, "club", "club"])
    with pytest.raises(UnknownGameError, match="not on offer") as refusal:
        look(restart(), name)

    assert (setup.coach, setup.bots[SOUTH]) == ("rules", "rules")
    assert refusal.value.setup == Setup(SETUP.rules, ("club", "rules", "club", "club"), "rules")
    assert not trace.exists()


def test_a_game_goes_on_once_its_bot_is_on_offer_again(restart, saved):
    name, path = saved
    edit(path, bots=["search:worlds=1"] * 4)
    lobby = restart()
    with pytest.raises(UnknownGameError):
        look(lobby, name)

    lobby.bench = Bench(["search:worlds=1"])

    assert look(lobby, name)[1]["step"] == 12


def test_a_name_reaches_no_file_but_a_games(restart, saved, tmp_path):
    saved[1].rename(tmp_path / "outside.json")

    with pytest.raises(UnknownGameError, match="not among"):
        look(restart(), "../outside")


def listed(lobby):
    return [name for name, _, _ in lobby.unfinished()]


def test_no_number_of_newer_games_removes_a_saved_one(restart, saved, games_dir):
    lobby = restart()

    for _ in range(MAX_GAMES + 1):
        lobby.add(lobby.deal(SETUP))

    assert len([*games_dir.iterdir()]) == MAX_GAMES + 2
    assert look(lobby, saved[0])[1]["step"] == 12


def test_the_list_has_the_games_under_way_with_the_latest_first(restart, saved, games_dir, root):
    (name, path), lobby = saved, restart()
    lobby.add(lobby.deal(SETUP))  # nobody has moved
    finished = lobby.add(lobby.deal(Setup(Rules(hands=1), SETUP.bots, "club")))
    while look(lobby, finished)[1]["stage"] != "over":
        take_a_step(lobby, finished)
    edit(games_dir / f"{finished}.json", under_way=True)  # as a file without that key is read
    edit(path, bots=["runs/not-on-offer"] * 4)
    older = games_dir / f"{'a' * 24}.json"
    older.write_bytes((root / "tests" / "fixtures" / "table-game-v1.json").read_bytes())
    os.utime(older, (0, 0))
    for other, text in ((f"{'b' * 24}.json", "{"), ("notes.json", "{}"), (".DS_Store", "")):
        (games_dir / other).write_text(text)

    assert listed(restart()) == [name, older.stem]


def test_a_game_is_deleted_when_asked_and_no_other_file_is(restart, saved, games_dir):
    (name, _), lobby = saved, restart()
    look(lobby, name)
    (games_dir / "notes.json").write_text("mine")

    for each in (name, name, "notes"):
        lobby.delete(each)

    assert [path.name for path in games_dir.iterdir()] == ["notes.json"]
    with pytest.raises(UnknownGameError, match="not among"):
        look(lobby, name)


def test_a_failed_save_leaves_the_last_one_whole_and_play_goes_on(restart, saved, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (name, _), lobby = saved, restart()
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        take_a_step(lobby, name)
    assert lobby.save_failure == "No space left on device"
    assert [look(each, name)[1]["step"] for each in (lobby, restart())] == [13, 12]

    take_a_step(lobby, name)

    assert (lobby.save_failure, look(restart(), name)[1]["step"]) == (None, 14)
