import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from euchre_agents import load_config, train
from euchre_agents.cli.main import main
from euchre_agents.table.seating import seat_bots
from euchre_agents.table.server import listen
from euchre_agents.table.terminal import play_in_terminal
from euchre_env import Rules


@pytest.fixture
def typing(monkeypatch, capsys, tmp_path):
    """Runs a session or a command line on the typed lines, and returns what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(game, *lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        if isinstance(game, list):
            with pytest.raises(SystemExit) as stop:
                main(["play", *game])
            assert stop.value.code == 0
        else:
            play_in_terminal(game)
        return capsys.readouterr().out

    return run


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["play", *arguments])
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_a_whole_game_is_played_with_the_champion_and_no_extra(typing, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.setitem(sys.modules, "uvicorn", None)

    printed = typing(["--terminal", "--seed", "1"], *["1"] * 500)

    assert "North: champion, East: champion, West: champion" in printed
    assert re.search(r"(We|They) win, 1\d to \d\.", printed)


def test_a_game_is_watched_under_house_rules_from_a_file(typing, tmp_path):
    (tmp_path / "club.yaml").write_text("hands: 1\n")
    command = ["rules", "--terminal", "--watch", "--rules", "club.yaml", "--seed", "1"]

    stepped = typing(command, "", "")
    finished = typing(command, "auto", "save", "")

    assert stepped.count("Enter steps") == 3
    assert finished.count("Enter steps") == 1
    assert len(json.loads((tmp_path / "euchre-game.egn").read_text("utf-8"))["deals"]) == 1


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("P", "You pass."),
        ("\ufeff PASS \r", "You pass."),
        ("2", "You order it up: hearts"),
        ("Order it up", "You order it up: hearts"),
        ("♥", "You order it up: hearts"),
        ("call hearts", "You order it up: hearts"),
        ("order it up, alone", "You order it up, alone"),
        ("hearts  alone", "You order it up, alone"),
        ("spades", "only the upcard's suit"),
        ("7", "Type a number from 1 to 3"),
        ("x" * 5000, "Type a number from 1 to 3"),
        ("hint", "strategy: Call with two high trumps"),
        ("review", "Only a finished hand"),
        ("last", "No trick has been played"),
        ("save", "nothing to save yet"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_moves_and_commands_are_read_as_people_type_them(typing, scripted, line, told):
    assert told in typing(scripted(), line)


def test_other_hands_are_printed_only_after_the_hand(typing, scripted):
    printed = typing(scripted(), "order", "j♥", "last", "JD", "1", "1", "1")

    during, after = printed.split("The cards as dealt:")
    assert "Last trick: You J♥, West Q♥" in during
    assert "9♣" not in during
    assert "put away 9♣" in after
    assert not re.search("9♥|9♠|K♠", printed)


def test_a_hint_says_how_the_hand_ends_and_where_the_coach_is_wrong(typing, scripted):
    printed = typing(scripted(), "hint")

    assert "rules would order up, but in the simulation it is better to order up alone" in printed
    assert re.search(r"Makers +Euchred +Made +March", printed)
    ways = re.search(r"Order it up, alone .* We +<?(\d+)% +(\d+)% +(\d+)%", printed).groups()
    assert sum(map(int, ways)) == pytest.approx(100, abs=2)
    assert re.search(r"Pass .* We .*\n +They", typing(scripted(*["pass"] * 4), "hint"))


def test_the_review_goes_through_each_choice_with_its_position(typing, scripted):
    printed = typing(scripted(), "order", "Jh", "Jd", "1", "1", "1", "review")

    review = printed.partition("review asks the coach")[2]
    assert re.findall(r"You chose: (.*)", review) == ["Order it up", "J♥", "J♦", "A♥", "K♦"]
    assert "Your hand: J♦ A♥ K♦ A♠" in review
    assert review.count("Euchred") == 5


def test_a_game_of_so_many_hands_counts_them(typing, scripted):
    assert "=== Hand 1 of 8." in typing(scripted(rules=Rules(hands=8)))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_folders_name_stays_text_on_the_screen_and_in_the_record(typing, root, tmp_path):
    name = os.fsdecode(b"caf\xe9 \x1b[2J[red]")
    shutil.copytree(root / "tests" / "fixtures" / "run-v2", tmp_path / name)
    (tmp_path / "one.yaml").write_text("hands: 1\n")

    printed = typing([name, "--terminal", "--watch", "--rules", "one.yaml"], "auto", "save", "")

    shown = r"caf\xe9 \x1b[2J[red]"
    assert f"North: {shown}" in printed
    record = json.loads((tmp_path / "euchre-game.egn").read_text("utf-8"))
    assert record["metadata"]["players"][0] == f"North ({shown})"


def test_a_long_games_later_parts_overwrite_nothing(typing, scripted, tmp_path, monkeypatch):
    monkeypatch.setattr("euchre_agents.table.session.MAX_DEALS", 1)
    (tmp_path / "old.part2.egn").write_text("keep")
    session = scripted(rules=Rules(hands=2), watching=True)

    printed = typing(session, "auto", "", "auto", "save old.egn", "save new.egn")

    assert "old.part2.egn exists already" in printed
    assert sorted(path.name for path in tmp_path.glob("*.egn")) == [
        "new.egn",
        "new.part2.egn",
        "old.part2.egn",
    ]


def test_saving_never_overwrites_another_file(typing, scripted, run_until, tmp_path):
    (tmp_path / "Old.egn").write_text("keep")
    session = run_until(scripted(), "review")

    printed = typing(session, "save Old.egn", "save no/folder.egn", "save New.egn", "save New.egn")

    assert (tmp_path / "Old.egn").read_text() == "keep"
    assert "cannot write" in printed
    assert printed.count("Saved") == 2


def test_a_console_without_unicode_gets_letters(scripted, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(sys, "stdin", io.StringIO("help\nhint\norder\n" + "1\n" * 5))

    play_in_terminal(scripted())

    assert b"Your hand: Jh Jd Ah Kd As" in console.buffer.getvalue()


@pytest.mark.parametrize("ending", [EOFError, KeyboardInterrupt])
def test_the_end_of_input_and_ctrl_c_leave_quietly(scripted, monkeypatch, capsys, ending):
    def interrupted(prompt):
        raise ending

    monkeypatch.setattr("builtins.input", interrupted)

    play_in_terminal(scripted())

    assert capsys.readouterr().out.endswith("Goodbye.\n")


def test_opponents_are_west_then_east():
    assert seat_bots(" Club", "rules, random") == ("club", "random", "club", "rules")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rulez"], "Did you mean 'rules'?"),
        (["rules", "--partner", "rules,club"], "only --opponents takes"),
        (["rules", "--rules", "tornament"], "Did you mean 'tournament'?"),
        (["rules", "--move-timeout", "0"], "timeout"),
        (["rules", "--games-dir", __file__], "--games-dir: Cannot make the folder"),
    ],
)
def test_a_wrong_argument_is_named(capsys, arguments, message):
    assert message in refusal(capsys, *arguments, "--terminal")


def test_a_failing_bot_is_named(capsys, cheat, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("pass\n"))

    assert f"{cheat}, failed to move" in refusal(capsys, cheat, "--terminal")


def test_the_finished_hands_can_be_saved_after_a_bot_fails(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("auto\n\n\nsave\n"))
    (tmp_path / "bot.py").write_text(
        "class Tired:\n"
        "    def act(self, view): return 99 if view.hands_played else view.legal_actions()[0]\n"
    )

    assert "failed to move" in refusal(capsys, "bot.py:Tired", "--terminal", "--watch")
    assert len(json.loads((tmp_path / "euchre-game.egn").read_text("utf-8"))["deals"]) == 1


def test_a_run_with_its_own_network_plays_and_coaches_only_when_trusted(typing, capsys, root):
    small = ["total_steps=1", "ppo.tables=32", "evaluation={games: 2, points: 1}", "threads=1"]
    train(load_config(root / "examples" / "mlp.yaml", small), "run")

    assert "--trust-code" in refusal(capsys, "run", "--terminal")
    assert "run chooses" in typing(["run", "--terminal", "--trust-code", "--seed=1"], "hint", "1")


def test_a_missing_extra_is_named_with_its_install_command(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)

    assert 'pip install ".[web]"' in refusal(capsys)


def test_a_busy_port_is_named(capsys):
    with listen(0) as taken:
        host, port = taken.getsockname()

        message = refusal(capsys, "rules", "--port", str(port), "--no-browser")

    assert host == "127.0.0.1"
    assert f"port {port}: it is in use" in message


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_one_command_serves_the_table_until_ctrl_c_even_if_a_bot_hangs(tmp_path, games_dir):
    (tmp_path / "bot.py").write_text(
        "import time\nclass Hang:\n"
        "    def act(self, view): print('thinking', flush=True); time.sleep(9999)\n"
    )
    command = [sys.executable, "-m", "euchre_agents", "play", f"{tmp_path}/bot.py:Hang"]
    command += ["--port=0", "--no-browser", "--move-timeout=9999"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            address = re.search(r"http://(\S+)/", server.stdout.readline())[1]
            table, headers = HTTPConnection(address), {"Content-Type": "application/json"}
            table.request("GET", "/")
            assert b"<title>Euchre</title>" in table.getresponse().read()
            setup = {"rules": {}, "bots": [0] * 4, "coach": 0, "watching": True}
            table.request("POST", "/api/games", json.dumps(setup), headers)
            game = json.load(table.getresponse())["id"]
            table.request("POST", f"/api/games/{game}/advance", '{"step": 0}', headers)
            assert server.stdout.readline() == "thinking\n"
            server.send_signal(signal.SIGINT)
            errors = server.communicate(timeout=120)[1]
        finally:
            server.kill()

    assert (server.returncode, "Traceback" in errors) == (0, False)
    assert [path.stem for path in games_dir.iterdir()] == [game]
