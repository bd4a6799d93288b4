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
from euchre_agents.ppo.curve_tags import description
from euchre_agents.ppo.curves import Curves, read_points
from tiny_runs import TINY

WINS = "eval/win_rate_vs_rules"


def three_steps(folder, **hyperparameters):
    folder.mkdir(parents=True, exist_ok=True)
    curves = Curves(folder, {"total_steps": 30} | hyperparameters, 0, [WINS])
    for step in (10, 20, 30):
        curves.add(step, {"entropy/play": step / 100})
        if step != 20:
            curves.add(step, {WINS: step / 50})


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
    points = list(read_points(folder))
    assert steps == sorted(set(steps)) and len(cells) == len(points) > 0
    assert cells == pytest.approx({(tag, step): value for tag, step, value in points}, nan_ok=True)


def board(root):
    events = EventMultiplexer().AddRunsFromDirectory(str(root))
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

    curves = Curves(tmp_path, {}, 10)
    curves.add(10, {WINS: 0.2})
    curves.add(25, {"entropy/play": 1})
    running.Reload()

    assert [point[1] for point in read_points(tmp_path)] == [10, 10, 25]
    assert_metrics_agree(tmp_path)
    for events in (running, board(tmp_path)):
        assert [point.step for point in events.Tensors(".", "entropy/play")] == [10, 25]


def test_a_kill_between_two_writes_doubles_no_point(tmp_path):
    three_steps(tmp_path)
    first = tmp_path / "events.out.tfevents.000000"
    content = first.read_bytes()

    Curves(tmp_path, {}, 20)
    first.write_bytes(content)  # as if it had not been emptied
    with (tmp_path / "events.out.tfevents.000001").open("ab") as file:
        file.write(content[:20])  # half an event

    assert [point[1] for point in read_points(tmp_path)] == [10, 10, 20]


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

    Curves(run, {}, 10**9)

    assert list(read_points(run)) == points
    assert_metrics_agree(run)


def test_hparams_has_a_row_a_run_with_its_newest_length_and_the_win_rates_first(tmp_path):
    three_steps(tmp_path / "a" / "seed0", start_from="caf\udce9")
    three_steps(tmp_path / "b" / "seed0")
    Curves(tmp_path / "b" / "seed0", {"total_steps": 60}, 30)
    question = {"sliceSize": 10, "allowedStatuses": ["STATUS_UNKNOWN"]}

    rows = ask_hparams(tmp_path, "/session_groups", question)["sessionGroups"]
    metrics = ask_hparams(tmp_path, "/experiment", {})["metricInfos"]

    lengths = {Path(row["name"]).as_posix(): row["hparams"]["total_steps"] for row in rows}
    assert lengths == {"a/seed0": 30, "b/seed0": 60}
    assert metrics[0]["name"]["tag"] == "_win_rate/vs_rules"


def test_every_curve_of_a_real_run_is_described_and_in_metrics(tmp_path):
    train(load_config("smoke", [*TINY, "total_steps=3000", "threads=1"]), tmp_path)

    events = board(tmp_path)
    tags = events.PluginRunToTagToContent("scalars")["."]
    assert "win_rate" in min(tags)
    for tag in tags:
        assert events.SummaryMetadata(".", tag).summary_description == description(tag) != "", tag
    assert_metrics_agree(tmp_path)
