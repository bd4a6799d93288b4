"""The kernel compiler and its cache, and the engine under bounds checks."""

import importlib
import itertools
import logging
import os
import shutil
import subprocess
import sys
import textwrap

import numba
import pytest
from numba.core.bytecode import FunctionIdentity

from euchre_env import kernel_cache
from euchre_env.engine.jit import HAS_FAST_COMPILER, kernel
from euchre_env.kernel_fingerprint import fingerprint

SOURCES = {
    "constants": "LIMIT = {limit}",
    "callee": """
        import numpy as np
        import constants
        from euchre_env.engine.jit import kernel

        STEPS = np.array([{step}])

        @kernel
        def callee(number):
            return number + constants.LIMIT + STEPS[0] + {literal}
    """,
    "caller": """
        from callee import callee
        from euchre_env.engine.jit import kernel
        {remark}

        @kernel
        def caller(number):
            return callee(number)
    """,
}


def run(code, folder, **variables):
    result = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(code)],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    if not HAS_FAST_COMPILER:
        pytest.skip("the fast compiler is not used on this version of numba")
    monkeypatch.setattr("euchre_env.kernel_compiler._FOLDER", tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def fresh(cache, tmp_path_factory, monkeypatch, caplog):
    """Imports a new checkout. Gives `caller(0)`, and whether anything had to be compiled."""

    def call(limit=1, step=10, literal=100, remark=""):
        folder, values = tmp_path_factory.mktemp("checkout"), locals()
        for name, source in SOURCES.items():
            (folder / f"{name}.py").write_text(textwrap.dedent(source).format(**values))
        monkeypatch.syspath_prepend(folder)
        caplog.clear()
        try:
            with caplog.at_level(logging.INFO, "euchre_env.engine.jit"):
                return importlib.import_module("caller").caller(0), bool(caplog.records)
        finally:
            for name in SOURCES:
                del sys.modules[name]

    return call


def test_checkouts_share_a_kernel_until_something_that_it_uses_changes(fresh):
    assert fresh() == (111, True)
    assert fresh() == (111, False)
    assert fresh(remark="UNUSED = 3  # and a comment") == (111, False)
    assert fresh(limit=2) == (112, True)
    assert fresh(step=20) == (121, True)
    assert fresh(literal=200) == (211, True)


@pytest.mark.parametrize(
    "damaged",
    [
        lambda data, other: b"",
        lambda data, other: data[:-100],
        lambda data, other: data[:1024] + bytes(512) + data[1536:],
        lambda data, other: other,
    ],
    ids=["empty", "cut short", "zeroed block", "another's file"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(fresh, cache, damaged):
    fresh()
    files = sorted(cache.rglob("*.nbc"))
    contents = [path.read_bytes() for path in files]
    for index, path in enumerate(files):
        path.write_bytes(damaged(contents[index], contents[index - 1]))

    assert fresh() == (111, True)
    assert fresh() == (111, False)


def test_kernels_work_with_no_writable_cache_folder(fresh, tmp_path, monkeypatch):
    blocked = tmp_path / "file"  # no folder can be made under it, even by an administrator
    blocked.touch()
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(blocked))
    assert kernel_cache.folder_for([]) is None
    monkeypatch.setattr("euchre_env.kernel_compiler._FOLDER", None)

    assert fresh() == fresh() == (111, True)


def test_any_other_numba_gets_plain_njit_with_a_cache_keyed_on_the_sources(root, tmp_path):
    shutil.copytree(root / "euchre_env", tmp_path / "euchre_env")
    callee = tmp_path / "euchre_env" / "callee.py"
    (tmp_path / "euchre_env" / "caller.py").write_text(
        "from euchre_env.callee import callee, kernel\n@kernel\ndef caller(): return callee()"
    )
    code = """
        import logging, sys, numba

        numba.__version__ = "99.0.0"
        logging.basicConfig(stream=sys.stdout, format="%(message)s", level=logging.INFO)
        from euchre_env.caller import caller

        print(caller())
        assert "euchre_env.kernel_compiler" not in sys.modules
        assert numba.config.CACHE_DIR == "cache"
    """

    def printed(answer):
        source = f"from euchre_env.engine.jit import kernel\n@kernel\ndef callee(): return {answer}"
        if not callee.exists() or callee.read_text() != source:
            callee.write_text(source)
        return " ".join(run(code, tmp_path, NUMBA_CACHE_DIR="cache"))

    assert printed(1) == "Compiling caller Compiling callee 1"
    assert printed(1) == "1"
    assert printed(2) == "Compiling caller Compiling callee 2"


def test_running_without_the_compiler_is_refused_in_words(tmp_path):
    code = """
        import euchre_env

        try:
            euchre_env.Game()
        except euchre_env.EuchreError as error:
            print(error)
    """

    assert run(code, tmp_path, NUMBA_DISABLE_JIT=1)[:3] == ["NUMBA_DISABLE_JIT", "is", "set,"]


def test_kernels_of_one_name_from_different_processes_stay_apart(cache, monkeypatch):
    def adding(step):
        # As in a new process, numba's count of functions starts again.
        monkeypatch.setattr(FunctionIdentity, "_unique_ids", itertools.count(10**6))
        add = kernel(lambda number: number + step)
        assert add(0) == step
        return add

    add_1, add_10 = adding(1), adding(10)

    assert kernel(lambda number: add_1(number) + add_10(number))(0) == 11


def test_a_users_own_numba_function_can_call_a_kernel():
    from euchre_env.engine.bits import count

    assert numba.njit(lambda mask: count(mask))(0b1011) == count(0b1011) == 3


def test_what_else_numba_allows_works_in_a_kernel_when_cold_and_when_warm(tmp_path):
    code = """
        import numpy as np
        from euchre_env.engine.jit import kernel

        @kernel
        def is_even(number):
            return True if number == 0 else is_odd(number - 1)

        @kernel
        def is_odd(number):
            return False if number == 0 else is_even(number - 1)

        @kernel
        def checked(number, scale=2):
            print(number)
            if number < 0:
                raise ValueError("negative")
            return np.full(2, number * scale)

        @kernel
        def total(number):
            return checked(number).sum()

        print(total(3))
        try:
            total(-1)
        except ValueError as error:
            print(error, is_even(7))

        @kernel
        def pair(number):
            return np.full(2, number)

        @kernel
        def doubled(number):
            return pair(number).sum()

        print(doubled(3), pair(4)[0])  # an array is returned after its caller was loaded first
    """

    cold, warm = (run(code, tmp_path, NUMBA_CACHE_DIR=tmp_path) for _ in range(2))

    assert cold == warm == ["3", "12", "-1", "negative", "False", "6", "4"]


def defined(source, **members):
    exec(textwrap.dedent(source), members)
    return kernel(members["function"])


def test_a_field_is_not_taken_for_the_global_of_its_name():
    source = "def function(record): return record.size"

    assert fingerprint(defined(source, size=object())) == fingerprint(defined(source)) is not None


def test_the_last_of_many_globals_counts_too():
    constants = {f"c{number}": 0 for number in range(300)}
    source = f"def function(): return {' + '.join(constants)}"
    variants = constants, constants | {"c299": 1}

    assert len({fingerprint(defined(source, **each)) for each in variants} - {None}) == 2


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
