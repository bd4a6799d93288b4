"""Each training example runs briefly against its real library, and ends in the arena."""

import importlib.util
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

# RLlib pins its own version of Gymnasium, so `make test` keeps it in a folder of its own.
PINNED = Path(sys.prefix, "pinned")


def example(root, name):
    return runpy.run_path(str(root / "examples" / f"{name}.py"))["main"]


def test_the_batch_loop_learns(root):
    result = example(root, "batch_loop")(updates=25, games=400, opponent="random")

    assert result.win_rate_ci[0] > 0.6


@pytest.mark.filterwarnings("error:An illegal action")
def test_stock_maskable_ppo_learns(root):
    pytest.importorskip("sb3_contrib")

    result = example(root, "maskable_ppo")(steps=8192, games=1000, opponent="random")

    assert result.win_rate_ci[0] > 0.56  # the untrained network wins 52%


def test_rllib_trains_a_shared_policy(root, tmp_path):
    if not (PINNED / "ray").is_dir() and not importlib.util.find_spec("ray"):
        pytest.skip("the rllib extra is not installed")
    variables = {"PYTHONPATH": str(PINNED)}
    # Ray makes a results folder in the home folder, but the compiled kernels should stay put.
    variables |= {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    cache = (
        os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    )
    variables["XDG_CACHE_HOME"] = str(cache)
    arguments = ["--iterations=2", "--batch=500", "--games=100"]

    result = subprocess.run(
        [sys.executable, root / "examples" / "rllib_ppo.py", *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stderr
    assert re.search(r"iteration 2 of 2\n.*ObservationBot", result.stdout)
