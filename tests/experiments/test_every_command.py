"""Every command treats its outputs alike, whoever wrote it. Tried from outside."""

import errno
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from egn_samples import record
from euchre_agents.cli.main import COMMANDS
from euchre_agents.cli.quoting import path_word
from euchre_env.records import read_egn
from fake_runs import fake_run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")

TINY = "--set total_steps=1 --set ppo.tables=32 --set evaluation.games=2 --set threads=1"
# A small use of each command, and its files' options with their suffixes.
USES = {
    "evaluate": (
        "BOT rules --games 2",
        {"--csv": "csv", "--games-csv": "csv", "--report": "html"},
    ),
    "compare": (
        "RUN --against BOT --games 2",
        {"--csv": "csv", "--plot": "svg", "--report": "html"},
    ),
    "review": ("game.egn --bot BOT --worlds 2", {"--report": "html", "--annotate": "egn"}),
    "dataset": ("BOT --games 1", {"--out": "npz"}),
    "strategy": ("BOT --hands 2", {"--report": "html"}),
    "export": ("module.safetensors --trust-code", {"--out": "onnx"}),
    "advise": ("Jh Ah 9h As 10c --upcard Qh --seat first --worlds 2 --bot BOT", {}),
    "bot": ("BOT", {}),
    "play": ("BOT --terminal", {}),
    "exploit": (f"BOT --config smoke --steps 1 --games 2 --hands 0 {TINY}", {}),
    "train": (f"--config smoke {TINY}", {}),
    "sweep": (f"--config smoke --seeds 1 {TINY}", {}),
}
FILES = [(command, option) for command, (_, files) in USES.items() for option in files]
WRITERS = sorted({command for command, _ in FILES})
FOLDERS = [
    ("evaluate", "--record"),
    ("exploit", "--run-dir"),
    ("train", "--run-dir"),
    ("sweep", "--out"),
]
ODD = "=<b>[red]'\"$x$ a,b:c@1\x1b[2J\n\u202ecaf\udce9 "
# A bot whose first move shows that the work has begun.
TRIPWIRE = "class Bot:\n    def act(self, view):\n        open('worked', 'w').close()\n"


@pytest.fixture(autouse=True)
def inputs(in_a_scratch_folder, monkeypatch, root):
    fake_run("run")
    shutil.copy(root / "tests/fixtures/run-module/policy.safetensors", "module.safetensors")
    Path("game.egn").write_text(json.dumps(record()))
    Path("tripwire.py").write_text(TRIPWIRE)
    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\nquit\n"))
    sys.stdin.buffer = [b'{"type": "hello"}']
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def words(command, bot="rules", run="run", folder=".", **chosen):
    """The command, writing all its files in `folder`, but for those `chosen` by option."""
    use, suffixes = USES[command]
    files = {option: f"{folder}/{option[2:]}.{suffix}" for option, suffix in suffixes.items()}
    options = [word for pair in (files | chosen).items() for word in pair]
    return [command, *({"BOT": bot, "RUN": run}.get(word, word) for word in use.split()), *options]


def on_disk():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_no_command_is_left_out():
    assert set(USES) == set(COMMANDS)


@pytest.mark.parametrize(("command", "option"), FILES + FOLDERS)
def test_a_bad_output_is_refused_before_the_work(euchre, command, option):
    suffixes = USES[command][1]
    bad = ["/proc/x", "run/policy.safetensors", "game.egn", "game.egn/x", "x" * 300]
    if suffix := suffixes.get(option):
        bad += ["run", "run/metrics.csv", f"gone/x.{suffix}", f"/proc/x.{suffix}"]
        bad += [f"{other[2:]}.{suffixes[other]}" for other in suffixes if other != option]
    before = on_disk()

    for name in bad:
        status, output, message = euchre(*words(command, "tripwire.py:Bot", **{option: name}))

        assert (status, output) == (2, "") and "error: " in message, name
        assert on_disk() == before, name


@pytest.mark.parametrize(("command", "option"), FILES)
def test_a_full_disk_costs_one_output_and_keeps_its_old_file(euchre, monkeypatch, command, option):
    names = {other: f"{other[2:]}.{suffix}" for other, suffix in USES[command][1].items()}
    Path(names[option]).write_text("old")
    replace = os.replace

    def full_disk(source, target):
        if Path(target).name == names[option]:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    status, output, message = euchre(*words(command))

    assert status == 2 and "No space left" in message and f"Wrote {names[option]}" not in message
    assert Path(names.pop(option)).read_text() == "old" and not list(Path().glob("*.partial"))
    assert all(Path(name).stat().st_size for name in names.values())
    assert output or command == "dataset"


@pytest.mark.parametrize("command", [*WRITERS, "train"])
def test_a_closed_pipe_costs_no_output(euchre, monkeypatch, command):
    reader, writer = os.pipe()
    os.close(reader)
    before = on_disk()
    with open(writer, "w", buffering=1) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", pipe)

        status = euchre(*words(command))[0]

    assert status == 0 and len(on_disk()) - len(before) >= max(len(USES[command][1]), 1)


@pytest.mark.parametrize("command", [name for name in USES if name != "sweep"])
def test_any_folder_name_works_and_stays_text(euchre, command):
    shutil.copytree("run", ODD)
    odd, out = path_word(Path(ODD)), Path(f"out{ODD}")
    out.mkdir()
    folders = {option: out / ODD for name, option in FOLDERS if name == command}

    status, output, message = euchre(*words(command, odd, odd, out, **folders))

    assert status == 0, message
    written = [path for path in out.rglob("*") if path.suffix in (".html", ".svg", ".csv", ".egn")]
    for text in [output, message, *(path.read_text("utf-8") for path in written)]:
        assert "\x1b[2J" not in text and "\u202e" not in text
    for path in written:
        text = path.read_text("utf-8")
        assert "<b>[red]" not in text or path.suffix in (".csv", ".egn")
        assert path.suffix != ".csv" or not re.search(r'(^|,)"?=', text, re.MULTILINE)
        assert path.suffix != ".egn" or read_egn(path).deals


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("name", ["champion", "-x", "exec:x", f"~{ODD}"], ids=ascii)
def test_a_printed_command_means_the_folder(euchre, name):
    def as_a_shell_reads(output):
        line = f"printf '%s\\0' {output.splitlines()[-1]}"
        read = subprocess.run(["bash", "-c", line], capture_output=True, check=True).stdout
        return os.fsdecode(read).split("\0")[1:-1]

    measure = as_a_shell_reads(euchre(*words("train", **{"--run-dir": name}))[1])
    assert os.path.samefile(measure[1], name) and euchre(*measure, "--games", 2)[0] == 0
    Path(name, "policy.safetensors").write_text("damaged")
    assert "damaged" in euchre(*measure, "--games", 2)[2]  # so it was this run that played

    shutil.rmtree(name)
    train = as_a_shell_reads(euchre(*words("sweep", **{"--out": name}), "--dry-run")[1])
    assert euchre(*train)[0] == 0
    compare = as_a_shell_reads(euchre(*words("sweep", **{"--out": name}))[1])
    assert os.path.samefile(compare[1], name) and euchre(*compare, "--games", 2)[0] == 0
