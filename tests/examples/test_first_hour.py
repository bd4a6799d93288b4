"""The two things that a student runs first: PPO in one file, and the notebook."""

import re
import runpy
import sys
import tomllib
from collections import Counter
from types import SimpleNamespace

import nbformat
import pytest
import torch
from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from packaging.requirements import Requirement
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from euchre_agents import load_bot, play_match


@pytest.fixture
def ppo(root):
    threads = torch.get_num_threads()
    yield SimpleNamespace(**runpy.run_path(str(root / "examples" / "ppo.py")))
    torch.set_num_threads(threads)


def test_a_return_follows_the_same_seats_decisions_within_the_hand(ppo):
    # One table. The fourth move is forced, the fifth ends a hand, and the last is cut off.
    seats = torch.tensor([0, 1, 0, 1, 1, 0, 0])
    values = torch.tensor([9.0, 9.0, 4.0, 9.0, 6.0, 9.0, 3.0])
    masks = torch.ones(7, 2)
    masks[3, 0] = 0
    rewards, hand_over = torch.zeros(7, 4), torch.arange(7) == 4
    rewards[4] = torch.tensor([2, -2, 2, -2])
    fields = (seats, masks, seats, seats, values, values, rewards, hand_over)

    returns, usable = ppo.estimate_returns(ppo.Rollout(*(each[:, None] for each in fields)), 0.75)

    assert usable[:, 0].tolist() == [True, True, True, False, True, True, False]
    assert returns[usable].tolist() == [0.25 * 4 + 0.75 * 2, 0.25 * 6 + 0.75 * -2, 2, -2, 3]


def test_ppo_in_one_file_learns_and_writes_curves(ppo, tmp_path):
    budget = {"updates": 10, "tables": 256, "measure_every": 5, "curve_games": 20, "games": 400}

    result = ppo.main(ppo.Args(run_dir=str(tmp_path), **budget))

    assert result.win_rate_ci[0] > 0.06  # after one update it wins 3%
    curves = EventAccumulator(str(tmp_path)).Reload()
    assert len(curves.Scalars("charts/win_rate_vs_rules")) == 2
    saved = load_bot(tmp_path, trust_code=True)
    assert play_match(saved, load_bot("rules"), 400, seed=1).win_rate == result.win_rate
    assert len(curves.Scalars("losses/entropy")) == 10


def test_the_notebook_opens_with_an_install_that_keeps_what_colab_has(root, monkeypatch):
    colab = {"torch": "2.11.0+cu128", "numpy": "2.1.3", "numba": "0.61.2", "tensorboard": "2.20.0"}
    notebook = nbformat.read(root / "examples" / "first_hour.ipynb", as_version=4)
    first = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
    magics = []
    shell = SimpleNamespace(run_line_magic=lambda name, line: magics.append(name))
    names = {"get_ipython": lambda: shell}
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setattr("importlib.metadata.version", colab.get)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)

    exec(TransformerManager().transform_cell(first), names)

    assert magics == ["pip"]
    assert names["install"] == ["./euchre.zip", *map("==".join, colab.items())]
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    allowed = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    assert all(version in allowed[name] for name, version in colab.items())


def test_the_notebook_is_stored_without_outputs_and_runs(root, tmp_path, monkeypatch):
    notebook = nbformat.read(root / "examples" / "first_hour.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    (budget,) = (cell for cell in code if "parameters" in cell.metadata.get("tags", ()))
    budget.source = "STEPS, GAMES = 2000, 10"
    for folder in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(folder, str(tmp_path / folder))
    kernel = AsyncKernelManager(kernel_name="python3", ip="127.0.0.1")

    NotebookClient(notebook, km=kernel).execute(cwd=tmp_path, cleanup_kc=True)

    shown = Counter(kind for cell in code for out in cell.outputs for kind in out.get("data", ()))
    assert shown["image/png"] == 5  # the table four times, and the curves
    assert shown["text/html"] == 2  # the matches
    for link in re.findall(r"\]\((.+?)\)", "".join(cell.source for cell in notebook.cells)):
        assert (root / "examples" / link).exists()
