import csv
import json
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from euchre_agents import load_config, train
from euchre_agents.bots.policy import CHAMPION_1
from euchre_agents.experiments import compare
from euchre_agents.experiments.figures import panels
from euchre_agents.experiments.grouping import find_groups
from euchre_agents.experiments.report import comparison_report
from fake_runs import fake_run


def grouped(*folders):
    notes = []
    groups = find_groups(folders, notes.append)
    return {group.name: len(group.runs) for group in groups}, " ".join(notes)


def test_a_real_difference_is_established_and_one_between_seeds_is_not(euchre):
    for seed in range(3):
        fake_run(f"s/a/seed{seed}", "ppo.clip=0.1", seed=seed)
        fake_run(f"s/b/seed{seed}", "ppo.clip=0.2", seed=seed, noise=10 + seed)
        fake_run(f"s/c/seed{seed}", "ppo.clip=0.3", seed=seed, weights=CHAMPION_1)
    files = ["--json", "--csv", "t.csv", "--plot", "f.svg", "--report", "p.html"]

    status, output, _ = euchre("compare", "s", "--against", "rules", "--games", 50, *files)

    found = json.loads(output)
    assert status == 0 and [(each["name"], each["seeds"]) for each in found["settings"]] == [
        (f"ppo.clip={clip}", 3) for clip in (0.1, 0.2, 0.3)
    ]
    assert [each["established"] for each in found["differences"]] == [False, True, True]
    assert re.match("ppo.clip=0.3 leads.*all the others is established", found["conclusions"][0])
    best = found["settings"][2]
    wins = [run["win_rate"] * 50 for run in best["runs"]]
    assert wins == pytest.approx([round(count) for count in wins])
    assert best["win_rate_ci"][0] < best["win_rate"] == pytest.approx(sum(wins) / 150)
    assert best["curve"]["mean"] == pytest.approx([0.01, 0.21, 0.51])
    row = list(csv.DictReader(Path("t.csv").read_text().splitlines()))[2]
    assert float(row["win_rate_ci_low"]) == best["win_rate_ci"][0]
    assert "ppo.clip=0.3" in "".join(ElementTree.parse("f.svg").getroot().itertext())
    page = Path("p.html").read_text("utf-8")
    assert "ppo.clip=0.3 is better than" in page and page.count("<svg") == 2
    assert "<script" not in page and 'href="http' not in page and "src=" not in page


def test_one_seed_concludes_nothing_however_large_the_lead(euchre):
    fake_run("weak", "ppo.clip=0.1")
    fake_run("strong", "ppo.clip=0.2", weights=CHAMPION_1)

    _, output, _ = euchre("compare", "weak", "strong", "--games", 40, "--plot", "f.PDF")
    (difference,) = compare("weak", "strong", games=40).differences

    assert "nothing can be concluded" in output and "established" not in output
    assert re.search("ppo.clip=0.2 leads.* luck of its one seed", output)
    assert difference.difference < -0.2 and not difference.established
    assert Path("f.PDF").read_bytes().startswith(b"%PDF")


def test_with_no_established_difference_the_leader_is_still_named():
    for run in range(8):
        fake_run(f"s/{run}", f"ppo.epochs={run // 2 + 1}", seed=run % 2, noise=run)

    comparison = compare("s", games=2, against="random")

    assert re.match(f"{comparison.ranking[0].name} leads.*not established", str(comparison))


def test_every_run_plays_the_same_deals_and_the_seed_changes_them():
    fake_run("a", "ppo.clip=0.1")
    fake_run("b", "ppo.clip=0.2")

    first, second = (compare("a", "b", games=20, seed=seed).settings for seed in (0, 1))

    assert first[0].points_per_hand == first[1].points_per_hand != second[0].points_per_hand


def test_keys_that_do_not_alter_learning_part_no_settings():
    fake_run("a", "threads=1", "evaluation.games=2")
    fake_run("b", "threads=2", "checkpoints.keep=9", seed=1)

    assert list(grouped("a", "b")[0].values()) == [2]


def test_single_changes_are_named_by_the_change_and_many_by_their_folder():
    fake_run("s/smoke/seed0")
    fake_run("s/x/seed0", "ppo.muon=no")
    fake_run("s/y/seed0", "rules=tournament")
    fake_run("s/bold/seed0", "ppo.clip=0.3", "ppo.epochs=2", "ppo.hold=0.5", "ppo.tables=64")

    comparison = compare("s", games=2, baseline="base")

    pairs = [(each.a, each.b) for each in comparison.differences]
    assert pairs == [(name, "base") for name in ("bold", "ppo.muon=false", "rules=tournament")]
    assert compare("s", games=2, baseline="smoke").differences == comparison.differences
    assert comparison.rules.name == "basic" and "different rules" in comparison.notes[0]
    assert "different rules" in compare("s/smoke", games=2, rules="tournament").notes[0]


def test_copies_and_unfinished_runs_are_not_counted_as_seeds():
    shutil.copytree(fake_run("s/seed0"), "s/seed0-copy")
    fake_run("s/seed1", seed=1, steps=999)

    groups, notes = grouped("s", "s/seed0", "./s")

    assert groups == {"s": 1} and "seed0-copy" in notes and "999 of 1,000" in notes


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_links_are_followed_but_not_round_a_loop():
    fake_run("elsewhere/seed0")
    fake_run("s/seed1", seed=1)
    Path("s/link").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../s")

    assert list(grouped("s")[0].values()) == [2]


def test_one_config_before_and_after_a_change_to_the_code_is_two_settings():
    for seed in range(2):
        fake_run(f"before/smoke/seed{seed}", seed=seed)
        fake_run(f"after/smoke/seed{seed}", seed=seed, noise=10 + seed)

    assert grouped("before", "after")[0] == {"before/smoke": 2, "after/smoke": 2}


def test_the_runs_of_the_last_release_are_compared(root):
    comparison = compare(root / "tests/fixtures/run-v1", root / "tests/fixtures/run-v2", games=2)

    assert [bool(setting.curve) for setting in comparison.settings] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone", "no folder gone"),
        ("run empty", "empty holds no training run"),
        ("early", "No run has finished"),
        ("run --games 3", "must be even"),
        ("run --against clubb", "Did you mean 'club'"),
        ("run --baseline x", "No setting is called 'x'"),
        ("run --plot f.jpg", ".png, .pdf or .svg"),
        ("run --json --csv -", "both print"),
        ("run --by hours", "Unknown by"),
        ("run --crossplay --partner rules", "seats its own partners"),
    ],
)
def test_bad_input_exits_2_with_its_cause(euchre, arguments, cause):
    fake_run("run")
    fake_run("early", steps=10)
    Path("empty").mkdir()

    status, output, message = euchre("compare", *arguments.split())

    assert (status, output) == (2, "") and cause in message


def test_settings_of_different_algorithms_are_named_by_them():
    fake_run("s/a")
    fake_run("s/b", "algorithm=dmc")
    fake_run("s/c", "algorithm=rnad", "algorithm.arguments.eta=0.1")
    fake_run("s/d", "algorithm=rnad", "algorithm.arguments.eta=0.2")

    groups = find_groups(["s"], print)

    etas = [f"rnad, algorithm.arguments.eta={eta}" for eta in (0.1, 0.2)]
    assert [group.name for group in groups] == ["ppo", "dmc", *etas]
    assert [group.changes["ppo.tables"] for group in groups] == [256, None, None, None]


def test_the_cross_table_is_of_the_row_against_the_column(euchre):
    for seed in range(3):
        fake_run(f"s/a/seed{seed}", "ppo.clip=0.1", seed=seed)
        fake_run(f"s/b/seed{seed}", "ppo.clip=0.2", seed=seed, weights=CHAMPION_1)

    found = compare("s", games=20, against="random", cross_table=True)

    (meeting,) = found.cross_table
    assert (meeting.a, meeting.b) == ("ppo.clip=0.1", "ppo.clip=0.2")
    assert meeting.win_rate <= meeting.win_rate_ci[1] < 0.5
    label, itself, other = comparison_report(found).tables[-1].rows[0]
    assert (label.text, itself.text) == ("1. ppo.clip=0.2", "-")
    assert other.text == f"{1 - meeting.win_rate:.1%}" and other.lead > 0


def test_crossplay_is_what_a_run_loses_beside_another_seed(euchre):
    runs = fake_run("s/seed0"), fake_run("s/seed1", seed=1, weights=CHAMPION_1)
    fake_run("s/lone", "ppo.clip=0.1")

    _, output, _ = euchre("compare", "s", "--games", 20, "--crossplay", "--csv", "-")

    lone, both = csv.DictReader(output.splitlines())
    mixed = [compare(run, partner=other, games=20).settings[0] for run, other in (runs, runs[::-1])]
    lost = float(both["win_rate"]) - sum(each.win_rate for each in mixed) / 2
    assert lost and float(both["self_less_cross"]) == pytest.approx(lost)
    assert float(both["self_less_cross_ci_low"]) < lost and lone["self_less_cross"] == ""


def test_a_small_game_gives_exploitability_both_ways_and_curves_by_work(euchre):
    settings = ["rules=tiny", "total_steps=1000", "evaluation.games=2", "evaluation.points=1"]
    ends = [
        train(load_config("smoke", [*settings, f"seed={seed}"]), f"s/seed{seed}").metrics
        for seed in range(2)
    ]
    files = ["--json", "--plot", "f.svg", "--report", "p.html"]

    status, output, _ = euchre("compare", "s", "--games", 2, "--by", "moves", *files)

    found = json.loads(output)
    (setting,) = found["settings"]
    assert (status, found["against"], setting["plays"]) == (0, "rules", "likeliest")
    for way, tag in (("likeliest", "exploitability"), ("sampled", "exploitability_sampled")):
        exact, figures = setting["exploitability"][way], [end[f"eval/{tag}"] for end in ends]
        assert exact["runs"] == pytest.approx(figures)
        assert exact["mean_ci"][0] < exact["mean"] < exact["mean_ci"][1]
        assert exact["curve"]["mean"][-1] == pytest.approx(exact["mean"], rel=0.05)
    moves = sum(end["work/moves_simulated"] for end in ends) / 2
    assert setting["curve"]["moves"] == pytest.approx([0, moves], rel=0.05)
    words = "".join(ElementTree.parse("f.svg").getroot().itertext())
    assert "Moves simulated" in words and "Exploitability, likeliest moves" in words
    assert Path("p.html").read_text("utf-8").count("<svg") == 4
    pair, drawn = Figure().subplots(1, 2), panels(compare("s", games=2))["Exploitability"]
    for draw, axes in zip(drawn.values(), pair, strict=True):
        draw(axes)
    heights = [height for axes in pair for line in axes.lines for height in line.get_ydata()]
    assert all(
        axes.get_ylim()[0] < min(heights) < max(heights) < axes.get_ylim()[1] for axes in pair
    )


def test_curves_by_time_leave_out_runs_that_did_not_record_it(euchre):
    fake_run("run")

    status, output, _ = euchre("compare", "run", "--games", 2, "--by", "seconds", "--plot", "f.svg")

    assert status == 0 and "did not record their seconds" in " ".join(output.split())
