"""The kernel cache, and the engine under bounds checks. Each needs processes of its own."""

import os
import subprocess
import sys
import textwrap

CALLEE = """
from euchre_env.engine.jit import kernel

@kernel
def callee():
    return {}
"""
CALLER = """
from euchre_agents.callee import callee
from euchre_env.engine.jit import kernel

@kernel
def caller():
    return callee()
"""
REPORT = "from euchre_agents.caller import caller; print(caller(), len(caller.stats.cache_hits))"


def run(code, folder, **variables):
    result = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(code)],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def write_package(folder, value):
    """A stand-in for the agents' package, found first by a process started in `folder`."""
    package = folder / "euchre_agents"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").touch()
    (package / "callee.py").write_text(CALLEE.format(value))
    (package / "caller.py").write_text(CALLER)
    return package


def test_a_cached_kernel_is_reused_until_its_callee_in_another_file_changes(tmp_path):
    write_package(tmp_path, 1)
    assert run(REPORT, tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache") == ["1", "0"]
    assert run(REPORT, tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache") == ["1", "1"]

    write_package(tmp_path, 2)

    assert run(REPORT, tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache") == ["2", "0"]


def test_kernels_work_with_no_writable_cache_folder(tmp_path):
    # No folder can be made under a file, even by an administrator.
    blocked = write_package(tmp_path, 1) / "__pycache__"
    blocked.touch()
    names = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA", "HOME", "USERPROFILE")

    assert run(REPORT, tmp_path, **dict.fromkeys(names, blocked)) == ["1", "0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_no_kernel_of_the_engine_reads_or_writes_out_of_bounds(root):
    code = """
        import numpy as np
        from euchre_env import BatchEnv
        from euchre_env.engine.batch import legal_at
        from euchre_env.engine.observation import observe_views
        from playing import RULE_MIXES, masked_choice

        env, chance, games = BatchEnv(960, RULE_MIXES * 10, seed=0), np.random.default_rng(0), 0
        step = env.reset()
        for _ in range(400):
            step = env.step(masked_choice(step.action_masks, chance))
            env.state(), observe_views(env.views())
            games += step.terminated.sum()
        try:
            legal_at(env.tables, 960)
        except IndexError:
            print("checked", games)
    """

    checked, games = run(code, root / "tests", NUMBA_BOUNDSCHECK=1)

    assert checked == "checked" and int(games) > 960
