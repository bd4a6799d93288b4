"""Event files and metrics.csv, read back by TensorBoard itself."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.data_provider import MultiplexerDataProvider
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.hparams.hparams_plugin import HParamsPlugin
from tensorboard.summary import Writer
from werkzeug.test import Client

from euchre_agents import load_config, train
from euchre_agents.runs.curve_tags import description, from_board
from euchre_agents.runs.curves import Curves, read_points
from euchre_env import EuchreError
from tiny_runs import TINY

WINS = "eval/win_rate_vs_rules"


def open_curves(folder, step, *settings):
    folder.mkdir(parents=True, exist_ok=True)
    return Curves(folder, load_config("smoke", ["total_steps=30", *settings]).flat(), step, [WINS])


def finish(curves):
    curves.save()
    curves.close()


def three_steps(folder, *settings):
    curves = open_curves(folder, 0, *settings)
    for step in (10, 20, 30):
        curves.add(step, {"entropy/play": step / 100})
        if step != 20:
            curves.add(step, {WINS: step / 50})
    finish(curves)


def assert_metrics_agree(folder):
    with (folder / "metrics.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    steps = [int(row.pop("step")) for row in rows]
    cells = {
        (tag, step): float(value)
        for step, row in zip(steps, rows, strict=True)
        for tag, value in row.items()
        if value
    }
    events = board(folder)
    drawn = {
        (from_board(tag), point.step): point.tensor_proto.float_val[0]
        for tag in events.PluginRunToTagToContent("scalars")["."]
        for point in events.Tensors(".", tag)
    }
    assert steps == sorted(set(steps)) and len(cells) > 0
    assert cells == {(tag, step): value for tag, step, value in read_points(folder)}
    assert cells == pytest.approx(drawn)


def board(root):
    events = EventMultiplexer(tensor_size_guidance={"scalars": 0}).AddRunsFromDirectory(str(root))
    events.Reload()
    return events


def ask_hparams(root, route, question):
    context = TBContext(logdir=root, data_provider=MultiplexerDataProvider(board(root), root))
    app = HParamsPlugin(context).get_plugin_apps()[route]
    return Client(app).post("/", data=json.dumps(question)).json


def test_metrics_has_a_row_a_step_with_the_win_rates_first(tmp_path):
    three_steps(tmp_path)

    assert (tmp_path / "metrics.csv").read_text().splitlines() == [
        f"step,{WINS},entropy/play",
        "10,0.2,0.1",
        "20,,0.2",
        "30,0.6,0.3",
    ]


def test_a_resume_drops_the_lost_points_even_from_a_tensorboard_that_is_running(tmp_path):
    three_steps(tmp_path)
    running = board(tmp_path)

    curves = open_curves(tmp_path, 10)
    curves.add(10, {WINS: 0.2})
    curves.add(25, {"entropy/play": 1})
    finish(curves)
    running.Reload()

    assert [point[1] for point in read_points(tmp_path)] == [10, 10, 25]
    assert_metrics_agree(tmp_path)
    for events in (running, board(tmp_path)):
        assert [point.step for point in events.Tensors(".", "policy_entropy/play")] == [10, 25]


def test_each_start_names_its_event_file_after_a_later_second(tmp_path):
    for _ in range(3):
        finish(open_curves(tmp_path, 0))

    assert len({path.name.split(".")[3] for path in tmp_path.glob("events.out.*")}) == 3


def test_the_event_files_serve_a_run_with_no_metrics_even_if_one_is_cut_short(tmp_path):
    three_steps(tmp_path)
    points = list(read_points(tmp_path))
    (events,) = tmp_path.glob("events.*")
    events.write_bytes(events.read_bytes() + events.read_bytes()[:20])
    (tmp_path / "metrics.csv").unlink()

    assert sorted(read_points(tmp_path)) == [pytest.approx(point) for point in sorted(points)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_metrics_saved_by_a_spreadsheet_read_the_same(tmp_path, encoding):
    three_steps(tmp_path)
    points, path = list(read_points(tmp_path)), tmp_path / "metrics.csv"

    text = path.read_text().replace(",", ";").replace("0.", "0,").replace("\n", "\r\n")
    path.write_bytes(text.encode(encoding))

    assert list(read_points(tmp_path)) == points


@pytest.mark.parametrize("text", [",step,a\n0,10,0.5\n", "a;Step\n0,5;10\n"])
def test_the_step_is_found_by_its_name_beside_an_index_or_in_any_column(tmp_path, text):
    (tmp_path / "metrics.csv").write_text(text)

    assert list(read_points(tmp_path)) == [("a", 10, 0.5)]


@pytest.mark.parametrize(
    ("line", "cause"), [('"3,000",1', "step must be a whole number"), ("3,n/a", "'n/a'")]
)
def test_a_cell_that_cannot_be_read_is_refused_with_its_line(tmp_path, line, cause):
    (tmp_path / "metrics.csv").write_text(f"step,a\n0,1\n{line}\n")

    with pytest.raises(EuchreError, match=f"line 3.*{cause}"):
        read_points(tmp_path)


def test_a_write_that_is_refused_is_told_and_caught_up_with(tmp_path, monkeypatch, capsys):
    def refuse(path, content):
        raise PermissionError(13, "Access is denied")

    curves = open_curves(tmp_path, 0)
    with monkeypatch.context() as held_open:
        held_open.setattr("euchre_agents.runs.curves.write_atomically", refuse)
        curves.add(10, {WINS: 0.5})
        curves.save()
        with pytest.raises(PermissionError):
            curves.save(must_succeed=True)
    curves.close()

    assert capsys.readouterr().err.count("Cannot write") == 1
    finish(open_curves(tmp_path, 10))
    assert list(read_points(tmp_path)) == [(WINS, 10, 0.5)]


def test_a_users_own_event_file_is_left_alone(tmp_path):
    writer = Writer(str(tmp_path))
    writer.add_scalar("mine", 1.0, step=99)
    writer.close()
    (own,) = tmp_path.iterdir()
    content = own.read_bytes()

    three_steps(tmp_path)

    assert own.read_bytes() == content


def test_a_released_run_keeps_its_points_and_gets_its_metrics(root, tmp_path):
    run = Path(shutil.copytree(root / "tests/fixtures/run-v1", tmp_path / "run"))
    points = list(read_points(run))

    finish(open_curves(run, 10**9))

    assert sorted(read_points(run)) == sorted(points)
    assert_metrics_agree(run)


def test_hparams_has_a_row_a_run_with_its_newest_length_and_the_win_rates_first(tmp_path):
    three_steps(tmp_path / "a" / "seed0", 'start_from="caf\\udce9"')
    three_steps(tmp_path / "b" / "seed0")
    finish(open_curves(tmp_path / "b" / "seed0", 30, "total_steps=60"))
    question = {"sliceSize": 10, "allowedStatuses": ["STATUS_UNKNOWN"]}

    rows = ask_hparams(tmp_path, "/session_groups", question)["sessionGroups"]
    metrics = ask_hparams(tmp_path, "/experiment", {})["metricInfos"]

    lengths = {Path(row["name"]).as_posix(): row["hparams"]["total_steps"] for row in rows}
    assert lengths == {"a/seed0": 30, "b/seed0": 60}
    assert metrics[0]["name"]["tag"] == WINS


def test_every_curve_of_a_real_run_is_described_and_in_metrics(tmp_path):
    train(load_config("smoke", [*TINY, "total_steps=3000", "threads=1"]), tmp_path)

    events = board(tmp_path)
    tags = events.PluginRunToTagToContent("scalars")["."]
    assert [tag for tag in tags if "win_rate" in tag] == [min(tags)]
    for tag in tags:
        shown = events.SummaryMetadata(".", tag).summary_description
        assert shown == description(from_board(tag)) != "", tag
    assert_metrics_agree(tmp_path)
