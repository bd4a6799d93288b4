"""`make` refuses a Python that the project cannot be installed on, and says what to do."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")


@pytest.fixture
def make(root, tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(root / name, tmp_path)
    return lambda *words: subprocess.run(
        ["make", *words], cwd=tmp_path, capture_output=True, text=True
    )


def pretend(path, minor):
    """A Python that claims to be 3.`minor`, and does nothing for `-m`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f'#!/bin/sh\ncase "$1" in -V) echo Python 3.{minor}.0;;\n'
        f'-c) exec "{sys.executable}" -S -c "import sys; sys.version_info = 3, {minor}; $2";; esac'
    )
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("minor", range(9, 17))
def test_make_takes_the_pythons_that_the_project_does(make, root, tmp_path, minor):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    allowed = f"3.{minor}" in SpecifierSet(project["requires-python"])

    done = make(".venv/pyvenv.cfg", f"PYTHON={pretend(tmp_path / 'python', minor)}")

    assert (done.returncode == 0) == allowed == ("-m venv" in done.stdout)
    assert allowed or (f"Python 3.{minor}.0" in done.stderr and "make PYTHON=" in done.stderr)


def test_a_venv_left_by_an_old_python_is_not_used(make, tmp_path):
    pretend(tmp_path / ".venv/bin/python", 9)
    (tmp_path / ".venv/pyvenv.cfg").touch()

    done = make("train")

    assert done.returncode and "Delete the .venv folder" in done.stderr
    assert "pip install" not in done.stdout
