"""The wheel, installed outside the checkout in a folder that cannot be written."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

SOURCES = ["euchre_env", "agents", "configs", "pyproject.toml", "README.md", "LICENSE"]


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    # Built from a copy, so that the checkout gains no build folder and loses no stale file to it.
    copy = tmp_path_factory.mktemp("source")
    for name in SOURCES:
        if (root / name).is_dir():
            shutil.copytree(root / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(root / name, copy)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=copy, check=True, capture_output=True)
    (path,) = copy.glob("dist/*.whl")
    return path


def test_the_wheel_holds_the_two_packages_whole_and_nothing_else(root, wheel):
    homes = {"euchre_env": "euchre_env", "agents/euchre_agents": "euchre_agents"}
    homes["configs"] = "euchre_agents/configs"
    expected = {
        f"{package}/{path.relative_to(root / folder).as_posix()}"
        for folder, package in homes.items()
        for path in (root / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }

    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}

    assert packed == expected
    assert {"euchre_env/py.typed", "euchre_agents/py.typed"} <= packed
    assert {f"euchre_agents/bots/champion-{n}.safetensors" for n in (1, 2)} <= set(packed)


def test_the_installed_command_trains_and_evaluates_without_writing_to_its_folder(wheel, tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    files = set(site.rglob("*"))
    for path in files:
        path.chmod(0o555)
    work.mkdir()

    def run(*command):
        env = os.environ | {"PYTHONPATH": str(site), "PYTHONIOENCODING": "ascii"}
        done = subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    euchre = shutil.which("euchre", path=site / "bin")
    assert str(site) in run(sys.executable, "-c", "import euchre_agents as a; print(a.__file__)")
    assert "euchre evaluate runs" in run(euchre, "train", "--config", "smoke")
    report = json.loads(run(euchre, "evaluate", "champion", "rules", "--games", "200", "--json"))
    assert report["matches"][0]["win_rate"] > 0.65
    assert set(site.rglob("*")) == files
