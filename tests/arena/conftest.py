import sys
import textwrap

import numpy as np
import pytest

from euchre_agents.bots.policy import CHAMPION
from euchre_agents.cli.main import main
from euchre_agents.network.policy import Policy
from euchre_agents.network.policy_file import load_policy
from weights_files import save


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # loading a user's bot adds to it


@pytest.fixture
def command(capsys):
    """Runs `euchre evaluate`, and gives its status, its output and its errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["evaluate", *map(str, arguments)])
        return (stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def bot_file(tmp_path):
    """Writes a bot whose `act(view)` has the given body, and gives its name."""

    def write(body, name="mine.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        act = textwrap.indent(textwrap.dedent(body), " " * 8)
        source = f"class Mine:\n    calls = 0\n\n    def act(self, view):\n{act}\n\nmake = Mine\n"
        (tmp_path / name).write_text(source, "utf-8")
        return f"{name}:make"

    return write


@pytest.fixture
def run_folder(tmp_path):
    """A run whose policies are the champion under less and less noise."""
    run, weights = tmp_path / "run", load_policy(CHAMPION).weights
    (run / "policies").mkdir(parents=True)
    random = np.random.default_rng(0)
    for step, noise in ((0, 30), (100, 10), (2000, 3), (30000, 0)):
        noisy = {
            name: (array + noise * array.std() * random.normal(size=array.shape)).astype("float32")
            for name, array in weights.items()
        }
        save(Policy(noisy), run / "policies" / f"step-{step:012}.safetensors")
    for name in ("policy", "best"):
        save(Policy(noisy), run / f"{name}.safetensors")  # the last, which has no noise
    return run
