import csv
import errno
import io
import json
import re
import shlex
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from euchre_agents import evaluate
from euchre_agents.arena.report import matches_csv, report_html
from euchre_agents.arena.tables import full_report
from euchre_agents.reporting.terminal import print_report
from euchre_env.records import read_egn

HOSTILE = ["=1+1", '</svg><script>alert("x")</script>', "[/bold]$\\frac$\x1b[2J\n山"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


def test_json_is_all_that_is_printed_and_is_the_same_on_any_threads(command, bot_file):
    chatty = bot_file("print('thinking')\nreturn view.legal_actions()[0]")
    arguments = (" Club", chatty, "--games", "1e1", "--seed", 3, "--json")

    status, out, err = command(*arguments)

    match = json.loads(out)["matches"][0]
    assert (status, match["a"], match["b"], match["games"]) == (0, "club", chatty, 10)
    for figure in ("win_rate", "points_per_hand", "points_share"):
        assert match[f"{figure}_ci"][0] <= match[figure] <= match[f"{figure}_ci"][1]
    assert "thinking" in err
    assert command(*arguments, "--threads", 1)[1] == out


def test_timing_is_reported_for_each_bot_only_on_request(command):
    arguments = ("club,random", "rules", "--games", 400)

    times = json.loads(command(*arguments, "--json", "--timing")[1])["seconds_a_move"]

    assert list(times) == ["club", "random", "rules"]
    assert "seconds" not in command(*arguments, "--json")[1]
    assert "Time a move" in command(*arguments, "--timing")[1]


def test_the_table_the_csv_and_the_json_agree(command):
    Path("house.yaml").write_text("preset: standard\nhands: 2\n")
    arguments = ("club", "rules", "random", "--games", 100, "--rules", "house.yaml")

    matches = json.loads(command(*arguments, "--json", "--csv", "out.csv")[1])["matches"]
    table, printed_csv = command(*arguments)[1], command(*arguments, "--csv", "-")[1]

    assert printed_csv == Path("out.csv").read_text("utf-8")
    for match, row in zip(matches, csv.DictReader(io.StringIO(printed_csv)), strict=True):
        assert float(row["win_rate_ci_low"]) == match["win_rate_ci"][0]
        assert int(row["b_play_loners_tried"]) == match["b_play"]["loners_tried"]
        assert f"{match['win_rate']:.1%}" in table and match["verdict"] in table
        assert match["draws"] and "{wins}-{losses}-{draws}-{truncated}".format(**match) in table


def test_a_narrow_terminal_loses_no_figure(capsys, monkeypatch):
    evaluation = evaluate("club", "rules", "random", "club,rules", "random,club", games=20)
    print_report(full_report(evaluation))
    wide = capsys.readouterr().out
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "50"}.items():
        monkeypatch.setenv(name, value)

    print_report(full_report(evaluation))

    narrow = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, narrow.splitlines())) <= 50 < max(map(len, wide.splitlines()))
    assert sorted(re.findall(r"\d+\.\d+", narrow)) == sorted(re.findall(r"\d+\.\d+", wide))


def test_the_report_stands_alone_and_its_command_reproduces_it(command):
    command("club", "rules", "club, rules", "--games", 40, "--seed", 9, "--report", "one.html")
    html = Path("one.html").read_text("utf-8")
    page = Page(html)

    shown = next(text for text in page.texts if text.startswith("euchre evaluate"))
    command(*shlex.split(shown)[2:], "--report", "two.html")

    assert Path("two.html").read_text("utf-8") == html
    assert {"Ratings", "Cross table", "How they play", "Versions"} <= set(page.texts)
    assert "svg" in page.tags and all(link.startswith("#") for link in page.links)


def test_a_closed_pipe_does_not_cost_the_files(command, monkeypatch):
    def closed(*_):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    monkeypatch.setattr("euchre_agents.reporting.terminal.print_report", closed)

    command("club", "rules", "--games", 2, "--csv", "kept.csv")

    assert Path("kept.csv").read_text().startswith("a,b,games")


def test_names_stay_text_in_every_output(capsys):
    evaluation = evaluate(dict(zip(HOSTILE, ("club", "rules", "random"), strict=True)), games=20)

    page = Page(report_html(evaluation, command=HOSTILE[1]))
    rows = list(csv.DictReader(matches_csv(evaluation)))
    print_report(full_report(evaluation))

    assert "script" not in page.tags and HOSTILE[1] in page.texts
    assert (rows[0]["a"], rows[0]["b"]) == ("'=1+1", HOSTILE[1])
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    out = capsys.readouterr().out
    assert "[/bold]" in out and "\x1b" not in out


def test_saved_policies_enter_as_a_ladder(command, run_folder):
    evaluation = json.loads(command("run/", "rules", "--saved", 9, "--games", 60, "--json")[1])

    assert evaluation["bots"] == ["run@0", "run@100", "run@2000", "run@30000", "rules"]
    assert (
        evaluation["conclusions"][-1] == "Training was still improving from run@2000 to run@30000."
    )
    assert evaluation["conclusions"][0].startswith("run@30000 ")
    assert evaluate(run_folder.name, saved=2, games=2).bots == ["run@0", "run@30000"]


def test_records_replay_to_the_result_with_the_teams_swapped(command):
    arguments = ("club,random", "rules", "--rules", "tournament", "--games", 10, "--json")

    match = json.loads(command(*arguments, "--record", "games")[1])["matches"][0]

    records = [read_egn(path) for path in sorted(Path("games").iterdir())]
    assert records[0].players == ("club", "rules", "random", "rules")
    assert records[1].players == ("rules", "club", "rules", "random")
    first, second = (record.document["deals"][0]["initialState"] for record in records[:2])
    assert first == second
    assert sum(record.score[game % 2] for game, record in enumerate(records)) == match["a_points"]
    assert sum(len(record.deals) for record in records) == match["hands"]
    assert json.loads(command(*arguments)[1])["matches"][0] == match
    assert "already holds" in command(*arguments, "--record", "games")[2]


def test_only_the_first_games_are_recorded_on_request(command, bot_file):
    mine = bot_file("return view.legal_actions()[0]")  # plays in several small chunks

    command(mine, "rules", "--workers", 0, "--games", 20, "--record", "games", "--record-games", 11)

    names = sorted(path.name for path in Path("games").iterdir())
    assert names == [f"match-1-game-{game:02}.egn" for game in range(1, 12)]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("__import__('sys').exit(0)", "raised SystemExit"),
        ("'pass'", "played illegally"),
        ("None", "not a move"),
    ],
)
def test_a_failing_bot_is_named_with_a_position_and_a_seed_that_reproduces_it(
    command, bot_file, fault, message
):
    rare = "view.phase == 'play' and view.upcard == 0 and view.score == (2, 2)"
    mine = bot_file(f"return {fault} if {rare} else view.legal_actions()[-1]")
    bots = (f"rules,{mine}", "random", "--workers", int(fault == "None"))

    status, out, err = command(*bots, "--games", 10_000, "--seed", 11, "--json")

    assert (status, out) == (2, "")
    assert f"The bot {mine} " in err and message in err and "Traceback" not in err
    assert re.search(r"score 2-2\n +Hand: .*\n +Upcard: +9c", err)
    again = re.search(r"--seed 11 --games \d+", err)[0].split()
    assert command(*bots, *again)[2].endswith(err[err.index("error:") :])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules", "needs two bots"),
        ("rules clubb", "Did you mean 'club'"),
        ("rules club --games 7", "Ask for 8"),
        ("rules club --games lots", "--games must be a whole number"),
        ("rules club --games 1e99", "games must be a whole number from 2"),
        ("rules club --seed -1", "seed"),
        ("rules club --threads 0", "threads"),
        ("rules club --rules turnament", "Did you mean 'tournament'"),
        ("rules club --rules gone.yaml", "gone.yaml"),
        ("rules club --saved 3", "Name a run folder"),
        ("rules club --report gone/page.html", "--report: cannot write"),
        ("rules club --report .", "is a folder"),
        ("rules club --csv notes.txt", "would overwrite"),
        ("rules club --csv - --json", "both print"),
        ("rules club --record notes.txt", "Cannot make the folder"),
        ("rules club --record-games 3", "needs --record"),
        ("rules " * 51, "at most 50"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_changes_nothing(command, arguments, message):
    Path("notes.txt").write_text("keep me")

    status, out, err = command(*arguments.split())

    assert (status, out) == (2, "") and message in err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"notes.txt": "keep me"}


def test_the_games_before_a_bots_fault_are_written(command, bot_file):
    mine = bot_file("self.calls += 1\nreturn view.legal_actions()[0] if self.calls < 999 else None")

    status, out, err = command(mine, "rules", "--workers", 0, "--json", "--csv", "kept.csv")

    (row,) = csv.DictReader(Path("kept.csv").read_text().splitlines())
    assert (status, out, row["interrupted"]) == (2, "", "True")
    assert f"Interrupted after {row['games']} of 2,000 games" in err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_any_signal_to_stop_writes_the_games_played(command, bot_file, name):
    number = getattr(signal, name)
    stop = f"if self.calls == 999: __import__('signal').raise_signal({int(number)})"
    mine = bot_file(f"self.calls += 1\n{stop}\nreturn view.legal_actions()[0]")

    previous = signal.signal(number, signal.SIG_DFL)
    status, out, _ = command(mine, "rules", "--workers", 0, "--json", "--csv", "kept.csv")
    signal.signal(number, previous)

    assert status == 128 + number and json.loads(out)["matches"][0]["games"] > 0
    assert Path("kept.csv").exists()


def test_ctrl_c_reports_the_games_played(command, bot_file):
    mine = bot_file(
        f"""
        self.calls += 1
        if self.calls == STOP:
            __import__("signal").raise_signal({int(signal.SIGINT)})
        return view.legal_actions()[0]
        """
    )
    source, outputs = Path("mine.py").read_text(), []
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    for stop in (1, 3000):
        Path("mine.py").write_text(f"STOP = {stop}\n{source}")
        outputs.append(command(mine, "rules", "--games", 10_000, "--json", "--report", "page.html"))
    signal.signal(signal.SIGINT, previous)

    at_once, later = (json.loads(out) for _, out, _ in outputs)
    assert [status for status, _, _ in outputs] == [130, 130]
    assert at_once["interrupted"] and at_once["matches"] == []
    assert 0 < later["matches"][0]["games"] < 100
    assert "Interrupted after" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("rules random --games 200", {"torch", "matplotlib"}),
        ("--help", {"torch", "numba"}),
    ],
)
def test_heavy_libraries_stay_unimported(root, arguments, unwanted):
    script = [sys.executable, "-X", "importtime", root / "evaluate.py", *arguments.split()]

    finished = subprocess.run(script, capture_output=True, encoding="utf-8", errors="replace")

    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert finished.returncode == 0 and "typer" in imported
    assert not imported & unwanted
