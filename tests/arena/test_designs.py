"""Who plays whom, and what the results record."""

import csv
import io
import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from euchre_agents import evaluate, load_bot, play_match
from euchre_agents.arena.report import report_html
from euchre_agents.bots.faults import MoveError
from euchre_env import EuchreError, Game
from euchre_env.records import RecordError


def test_against_plays_each_entrant_against_one_bot_only(command):
    arguments = ("club", "random", "--against", "rules,club", "--games", 40)

    result, table = json.loads(command(*arguments, "--json")[1]), command(*arguments)[1]

    assert [(m["a"], m["b"]) for m in result["matches"]] == [
        ("club", "rules,club"),
        ("random", "rules,club"),
    ]
    assert [rating["is_anchor"] for rating in result["ratings"]] == [False, False, True]
    assert "Matches" in table and "Cross table" not in table
    assert (
        evaluate("club", against="rules", games=4).matches
        == evaluate("club", "rules", games=4).matches
    )


def test_crossplay_is_the_matrix_of_every_two_partners(command):
    bots = ("club", "rules", "random")
    arguments = (*bots, "--crossplay", "--games", 60)

    crossplay = json.loads(command(*arguments, "--json")[1])["crossplay"]

    assert crossplay["bots"] == list(bots) and crossplay["win_rate"][1][1] == 0.5
    for row, column in ((0, 0), (0, 2), (1, 2)):
        match = evaluate((bots[row], bots[column]), "rules", games=60).matches[0]
        assert crossplay["win_rate"][row][column] == match.win_rate
        assert crossplay["win_rate_ci"][column][row] == list(match.win_rate_ci)
    assert "as partners, against club" in command(*arguments, "--against", "club")[1]


def test_crossplay_gives_self_play_less_cross_play():
    evaluation = evaluate("club", "rules", "random", crossplay=True, games=200)

    found = evaluation.to_dict()["crossplay"]
    rates, (low, high) = np.array(found["win_rate"]), found["self_less_cross_ci"]
    expected = rates.diagonal().mean() - rates[np.triu_indices(3, 1)].mean()
    assert 0 < low < found["self_less_cross"] == pytest.approx(expected) and expected < high
    assert f"is {100 * expected:+.1f} percentage points" in evaluation.conclusions[1]
    assert "1. " not in str(evaluation)  # its rows are not ranks


@pytest.mark.parametrize(
    ("bots", "options", "verdict"),
    [
        (
            "random rules club",
            {"crossplay": True},
            "club,club does best against rules.*established",
        ),
        (
            "random club rules",
            {"against": "rules"},
            "club does best against rules.*: its lead over",
        ),
        ("random club club,club", {"against": "rules"}, "club does.* over club,club is not estab"),
        (
            "random club club,club",
            {},
            "club.* has the best rating, but its lead over club.* is not",
        ),
    ],
)
def test_the_first_sentence_names_the_leader_and_says_how_surely(bots, options, verdict):
    assert re.match(verdict, evaluate(*bots.split(), games=200, **options).conclusions[0])


def test_two_objects_of_one_class_get_two_names():
    one, other = load_bot("random", 1), load_bot("random", 2)

    match = play_match(one, other, 2)

    assert [match.a, match.b] == ["RandomBot", "RandomBot #2"]
    assert evaluate(one, (other, one), games=2).bots == ["RandomBot", "RandomBot #2,RandomBot"]
    assert evaluate({"mine": "club"}, against="club", games=2).bots == ["mine", "club"]


def test_the_games_csv_adds_up_to_the_match_and_its_seeds_replay(command):
    Path("short.yaml").write_text("hands: 2")
    arguments = ("club", "rules", "--games", 2050, "--rules", "short.yaml")

    match = json.loads(command(*arguments, "--json", "--games-csv", "games.csv")[1])["matches"][0]

    assert command(*arguments, "--games-csv", "-")[1] == Path("games.csv").read_text()
    rows = list(csv.DictReader(io.StringIO(Path("games.csv").read_text())))
    assert [int(row["game"]) for row in rows] == list(range(1, 2051))
    for key in ("a_points", "b_points", "hands"):
        assert sum(int(row[key]) for row in rows) == match[key]
    assert sum(row["outcome"] == "drawn" for row in rows) == match["draws"] > 0
    assert sum(float(row["a_score"]) for row in rows) / 2050 == match["win_rate"]
    game, team = Game({"hands": 2}, int(rows[-1]["game_seed"])), int(rows[-1]["a_team"])
    while not game.is_over:
        bot = load_bot("club" if game.to_act % 2 == team else "rules")
        game.apply(bot.act(game.view(game.to_act)))
    assert game.score[team] - game.score[1 - team] == int(rows[-1]["a_points"]) - int(
        rows[-1]["b_points"]
    )


def test_a_verdict_between_trained_runs_is_about_those_weights(run_folder):
    shutil.copytree(run_folder, "other")

    def points_on(*bots):
        return sum("euchre compare" in line for line in evaluate(*bots, games=2).conclusions)

    assert "these weights" in evaluate("run", "other@0", games=2).matches[0].verdict
    assert points_on("run", "other") == points_on("run", "other", "rules") == 1
    assert points_on("run", "rules") == points_on("run", "run@0") == 0


def test_results_record_each_policys_hash(command, run_folder):
    bots = ("Champion-1:temperature=1", "run@0+search:budget=1,club")
    Path("short.yaml").write_text("hands: 1")

    out = command(*bots, "--games", 2, "--rules", "short.yaml", "--json", "--csv", "out.csv")[1]

    hashes = [load_bot(name).policy.sha256 for name in ("champion-1", "run@0")]
    row = next(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    assert json.loads(out)["weights_sha256"] == {
        "champion-1:temperature=1": hashes[0],
        "run@0+search:budget=1": hashes[1],
    }
    assert [row["a_weights_sha256"], row["b_weights_sha256"]] == hashes and len(set(hashes)) == 2


def test_an_evaluation_prints_as_a_table_and_shows_as_one_in_a_notebook():
    evaluation = evaluate({"<b>club": "club", "rules": "rules"}, games=20)

    for shown in (str(evaluation), repr(evaluation), evaluation._repr_html_()):
        assert "Win rate" in shown and f"{evaluation.matches[0].win_rate:.1%}" in shown
    assert "<table" in evaluation._repr_html_() and "<b>" not in evaluation._repr_html_()


def test_errors_survive_pickling():
    view, evaluation = Game(seed=1).view(0), evaluate("club", "rules", games=2)

    failed = MoveError("mine", "failed", view, 3).in_match(0, 2, (1, 99))
    for error in (failed, KeyboardInterrupt(), EuchreError("full")):
        error.evaluation = evaluation
        copied = pickle.loads(pickle.dumps(error))
        assert (type(copied), str(copied), vars(copied)) == (type(error), str(error), vars(error))


def test_records_that_fail_cost_no_other_output(command, monkeypatch):
    def full(*_):
        raise RecordError("Cannot write a game: No space left on device.")

    monkeypatch.setattr("euchre_agents.arena.recording.write_egn", full)

    status, out, err = command("club", "rules", "--record", "r", "--csv", "safe.csv", "--json")

    assert status == 2 and "error: Cannot write a game" in err
    assert json.loads(out)["matches"][0]["games"] == 2000 and Path("safe.csv").exists()


@pytest.mark.parametrize(
    "folder", ["a,b", "x@best", "y+search", "lr=0.1:k=2", " spaced ", "z.py", "caf\udce9", "rules"]
)
def test_any_folder_works_in_every_form_of_name(run_folder, folder):
    run_folder.rename(folder)
    run = "./rules" if folder == "rules" else folder

    for name in (
        run,
        f"{run}@best",
        f"{run}:temperature=1",
        f"{run}+search",
        f"{run}@100+search:budget=8",
    ):
        assert type(load_bot(name)).__name__ in ("PolicyBot", "LookaheadBot")
    teams = [f"{run},club", f"club,{run}@best", f"{run},{run}@100", Path(folder)]
    evaluation = evaluate(*teams, games=2, rules={"hands": 1}, saved=2)
    assert evaluation.members[:3] == [(run, "club"), ("club", f"{run}@best"), (run, f"{run}@100")]
    assert evaluation.bots[3:] == [f"{run}@0", f"{run}@30000"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on PATH")
def test_on_a_small_screen_no_figure_is_cut_off_and_no_number_is_broken():
    first, second = (f"runs/{run}/ppo.learning_rate=0.00025/seed0@2000000" for run in "ab")
    html = report_html(evaluate({first: "club", second: "rules", "x" * 60: "random"}, games=20))
    faults = """() => {
        const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        for (let text; (text = texts.nextNode()); )
            for (const number of text.data.matchAll(/\\d[\\d.]*\\d/g)) {
                const range = new Range(), cell = text.parentElement.closest("td");
                range.setStart(text, number.index);
                range.setEnd(text, number.index + number[0].length);
                const edge = cell ? cell.getBoundingClientRect().right : innerWidth;
                if (range.getClientRects().length > 1) found.push("broken " + text.data);
                if (range.getBoundingClientRect().right > Math.min(edge, innerWidth))
                    found.push("spilt " + text.data);
            }
        return found;
    }"""

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update"],
        ).new_page()
        page.set_content(html)
        labels = "".join(page.locator("svg text").all_text_contents())
        for width in (360, 600):
            page.set_viewport_size({"width": width, "height": 640})

            assert page.evaluate(faults) == []
            assert page.evaluate("document.body.scrollWidth") == width
    assert first in labels and second in labels
