"""An exported file, in onnxruntime and in JavaScript."""

import json
import runpy
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

from euchre_agents import load_bot, load_config, save_policy, train
from euchre_env import Game, View, parse_action
from euchre_env.engine.observation import observe_views

pytest.importorskip("onnxruntime")

MODULES = """
import torch
from torch import nn

class Plain(nn.Linear):
    def __init__(self):
        super().__init__(288, 33)

    def forward(self, seen, *others):  # len() would fix the size of a traced batch
        return 9 * super().forward(seen.view(len(seen), -1)), "a second head"

class TwoFaced(Plain):
    def forward(self, seen):
        return super().forward(seen)[0] * (2 if torch.compiler.is_compiling() else 1)

class Branching(Plain):
    def forward(self, seen):
        return super().forward(torch.tensor(seen.tolist()) if seen.max() > 0 else seen)
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("modules.py").write_text(MODULES)


def save(module, **options):
    torch.manual_seed(0)
    trained = runpy.run_path("modules.py")[module]()
    save_policy(trained, "mine.safetensors", f"modules.py:{module}", **options)


def untrained(*settings):
    tiny = ["total_steps=1", "ppo.tables=32", "evaluation={opponents: rules, games: 2, points: 1}"]
    train(load_config("smoke", [*tiny, "threads=1", *settings]), "run")


def test_the_releases_module_keeps_its_suits_and_its_lone_call_offset(
    euchre, root, views, run_file
):
    run = root / "tests/fixtures/run-module"

    assert "--trust-code" in euchre("export", run, "--out", "old.onnx")[2]
    assert euchre("export", run, "--out", "old.onnx", "--trust-code")[0] == 0

    wanted = load_bot(run, trust_code=True).probabilities(views)
    assert run_file("old.onnx", views)[0] == pytest.approx(wanted, abs=1e-5)


def test_a_policy_that_samples_gives_the_probabilities_that_it_draws_by(euchre, views, run_file):
    save("Plain", suits="absolute", temperature=3)

    status, output, _ = euchre("export", "mine.safetensors", "--out", "a.onnx", "--trust-code")

    found, about = run_file("a.onnx", views)
    assert status == 0 and "draw each move" in output and about["plays"] == "sample"
    wanted = load_bot("mine.safetensors", trust_code=True).probabilities(views)
    assert found == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("module", "cause"), [("TwoFaced", "plays differently"), ("Branching", "cannot be written")]
)
def test_a_file_that_would_be_wrong_is_not_kept(euchre, module, cause):
    save(module)
    Path("a.onnx").write_text("old")

    status, _, message = euchre("export", "mine.safetensors", "--out", "a.onnx", "--trust-code")

    assert status == 2 and cause in message and "modules.py" in message
    assert len(message.splitlines()) == 2 and Path("a.onnx").read_text() == "old"


@pytest.mark.parametrize(
    ("name", "setting", "cause"),
    [
        ("club", None, "not a network alone"),
        ("champion+search", None, "not a network alone"),
        ("champion-1:temperature=0.5", None, "built-in network"),
        ("run", "network={module: 'modules.py:Plain', inputs: [observations, history]}", "history"),
        ("run", "rules=two-handed", "built-in network"),
    ],
)
def test_any_other_bot_is_refused_with_a_command_that_copies_it(euchre, name, setting, cause):
    if setting:
        untrained(setting)

    status, _, message = euchre("export", name, "--out", "a.onnx", "--trust-code")

    assert status == 2 and cause in message and not Path("a.onnx").exists()
    words = shlex.split(message.splitlines()[-2])
    config = load_config("champion-lite", words[words.index("--set") + 1 :])
    assert config.algorithm.arguments["teacher"] == name
    assert config.rule_sets[0].is_small == (setting == "rules=two-handed")
    assert config.evaluation.temperature == (1 if "temperature" in name else None)
    if setting == "rules=two-handed":
        tiny = "total_steps=1", "threads=1", "evaluation.games=2", "algorithm.arguments.hands=16"
        assert euchre(*words[1:], *tiny)[0] == 0


def test_a_mixture_is_refused(euchre):
    Path("two.py").write_text(
        "from euchre_agents import Mixture\nclass Two:\n    def __init__(self, run):\n"
        "        self.run, self.network = run, run.make_network()\n"
        "        self.plays_as = Mixture([self.network, run.make_network()])\n"
        "    def update(self):\n        self.run.count(1)\n"
    )
    settings = ["algorithm=two.py:Two", "network={module: 'modules.py:Plain'}", "total_steps=1"]
    train(load_config("smoke", [*settings, "threads=1", "evaluation={games: 2, points: 1}"]), "run")

    status, _, message = euchre("export", "run", "--out", "a.onnx", "--trust-code")

    assert status == 2 and "mixture" in message


def test_the_vectors_are_current(root):
    script = runpy.run_path(str(root / "scripts" / "observation_vectors.py"))

    assert script["vectors"]() == script["FILE"].read_text("utf-8"), "run that script"


def test_javascript_builds_the_very_observation(examples, views):
    vectors = json.loads((examples / "observation_vectors.json").read_text("utf-8"))["vectors"]
    data = [each["view"] for each in vectors]
    data += [View(views[row : row + 1]).to_dict() for row in range(len(views))]
    code = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ observe }} from "{(examples / "onnx_policy.mjs").as_uri()}";
        console.log(JSON.stringify(JSON.parse(readFileSync(0)).map((v) => [...observe(v)])));"""

    node = ["node", "--input-type=module", "-e", code]
    done = subprocess.run(node, input=json.dumps(data), capture_output=True, text=True, check=True)

    found = np.array(json.loads(done.stdout))
    assert np.abs(found[: len(vectors)] - [each["observation"] for each in vectors]).max() < 1e-6
    assert np.array_equal(found[len(vectors) :], observe_views(views)[0])


def test_javascript_can_draw_its_moves_by_their_probabilities(euchre, examples):
    save("Plain", temperature=1)
    euchre("export", "mine.safetensors", "--out", "a.onnx", "--trust-code")
    game = Game("tournament", 0)
    view = game.view(game.to_act)
    lines = 1000 * f"{json.dumps({'type': 'act', 'view': view.to_dict()})}\n"

    node = ["node", examples / "onnx_bot.mjs", "a.onnx", "--sample"]
    done = subprocess.run(node, input=lines, capture_output=True, text=True, check=True)

    moves = [parse_action(json.loads(line)["action"]) for line in done.stdout.splitlines()]
    wanted = load_bot("mine.safetensors", trust_code=True).probabilities(view)
    assert wanted.max() < 0.85
    assert np.bincount(moves, minlength=33) / 1000 == pytest.approx(wanted, abs=0.08)  # 5 sigma
