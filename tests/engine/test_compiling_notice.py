"""Commands say that they are compiling, and the library does not."""

import json
import subprocess
import sys

from euchre_agents.cli import compiling
from euchre_env.engine.jit import HAS_FAST_COMPILER, kernel

# In a new process, where no other test has called a kernel.
KERNELS_READY = """
import gc, json
from numba.core.dispatcher import Dispatcher
from euchre_agents.cli.compiling import compile_ahead

for command in ("advise", "", "train"):
    compile_ahead(command)
    kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    print(json.dumps([f"{k.__module__}.{k.__name__}" for k in kernels if k.signatures]))
"""


def compile_two_kernels(monkeypatch):
    # Kernels that no cache has: they pass for ours, and there is no folder.
    monkeypatch.setattr("euchre_env.engine.jit._plain_cache", lambda package: None)
    if HAS_FAST_COMPILER:
        monkeypatch.setattr("euchre_env.kernel_compiler._FOLDER", None)
    one, two = lambda: 1, lambda: 2
    one.__module__ = two.__module__ = "euchre_env"
    assert kernel(one)() + kernel(two)() == 3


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


def test_the_helper_compiles_what_each_command_uses():
    printed = subprocess.check_output([sys.executable, "-c", KERNELS_READY], text=True)

    advising, playing, training = (set(json.loads(line)) for line in printed.splitlines())
    assert any(name.endswith(".probabilities") for name in advising)
    assert any(".bots.club" in name for name in playing - advising)
    assert any("gradients" in name for name in training - playing)
