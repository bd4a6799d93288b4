"""Commands say that they are compiling, and the library does not."""

import subprocess
import sys

import pytest

from euchre_agents.cli import compiling
from euchre_env.engine import kernel_cache
from euchre_env.engine.jit import kernel


def compile_two_kernels(monkeypatch):
    monkeypatch.setattr(kernel_cache, "_root", lambda: None)
    assert kernel(lambda: 1)() + kernel(lambda: 2)() == 3


def test_a_command_says_it_once_and_the_library_never(monkeypatch, capsys):
    with compiling.watching_compilation(with_helper=False):
        assert capsys.readouterr().err == ""
        compile_two_kernels(monkeypatch)
    assert capsys.readouterr() == ("", compiling.COMPILING + "\n")

    compile_two_kernels(monkeypatch)

    assert capsys.readouterr() == ("", "")


def test_one_helper_is_started_and_ends_with_the_command(monkeypatch):
    helpers, start = [], subprocess.Popen

    def start_sleeper(command, **streams):
        assert command[-2:] == [compiling.__name__, "train"]
        helpers.append(start([sys.executable, "-S", "-c", "import time; time.sleep(60)"]))
        return helpers[-1]

    monkeypatch.setattr(subprocess, "Popen", start_sleeper)
    monkeypatch.setattr(compiling, "usable_cores", lambda: 2)

    with compiling.watching_compilation(with_helper=True, command="train"):
        compile_two_kernels(monkeypatch)
        assert [helper.poll() for helper in helpers] == [None]

    assert helpers[0].returncode is not None


@pytest.mark.parametrize("command", ["train", "advise", ""])
def test_the_helper_compiles_what_the_command_uses(command):
    from euchre_agents.network.layers import probabilities
    from euchre_agents.ppo.networks.compiled import _sum_gradients

    compiling.compile_ahead(command)

    assert probabilities.signatures
    assert _sum_gradients.signatures or command != "train"
