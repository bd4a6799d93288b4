"""The door for outputs, from inside. test_every_command.py tries it from outside."""

import csv
import errno
import io
import os
import re
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from euchre_agents.cli.quoting import quoted
from euchre_agents.reporting.spreadsheet import csv_lines
from euchre_agents.support.outputs import OutputError, Outputs, printable
from euchre_env.files import replacing, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or a POSIX shell")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    for name in ("notes.txt", "in.csv", "run/run.json", "run/metrics.csv"):
        Path(name).write_text("keep me")


def asking_for(*names):
    outputs = Outputs()
    for name in names:
        outputs.file(name, name, ".csv")
    return outputs


@posix
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("run", "is a folder"),
        ("", "is a folder"),
        ("gone/x.csv", "cannot write gone/x.csv"),
        ("notes.txt/x.csv", "cannot write"),
        ("x" * 300, "cannot write"),
        ("a\0b", r"cannot write a\x00b"),
        ("notes.txt", "another kind of file"),
        ("link-to-notes.csv", "another kind of file"),
        ("run/../in.csv", "this command reads"),
        ("hard-link.csv", "this command reads"),
        ("run/metrics.csv", "belongs to a training run"),
        ("run/best.safetensors", "belongs to a training run"),
        ("./first.csv", "--first and --csv name the same file"),
        ("new", "--record and --csv name the same file"),
    ],
)
def test_a_bad_output_is_refused_before_anything_is_made(name, cause):
    os.symlink("notes.txt", "link-to-notes.csv")
    os.link("in.csv", "hard-link.csv")
    before = sorted(Path().rglob("*"))
    outputs = Outputs(inputs=["in.csv", "rules", None])
    outputs.file("--first", "first.csv", ".csv")
    outputs.folder("--record", "new/games")

    with pytest.raises(OutputError, match=re.escape(cause)):
        outputs.file("--csv", name, ".csv")

    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/games"])
def test_a_folder_cannot_be_where_a_file_is(name):
    with pytest.raises(OutputError, match="Cannot make the folder"):
        Outputs().folder("--record", name)


@pytest.mark.parametrize(
    ("name", "content"), [("a.HTM", "anything"), ("empty", ""), ("page", "<!DOCTYPE html>")]
)
def test_a_file_of_the_same_kind_is_replaced(name, content):
    Path(name).write_text(content)
    outputs = Outputs()
    outputs.file("--report", name, ".html", ".htm")

    outputs.deliver({"--report": lambda: "new", "--csv": pytest.fail})

    assert Path(name).read_text() == "new"


def test_a_game_does_not_replace_a_match():
    Path("evening").write_text('{"fileType": "Euchre Match Notation"}')

    assert Outputs().file("--annotate", "evening", ".emn")
    with pytest.raises(OutputError, match="another kind of file"):
        Outputs().file("--annotate", "evening", ".egn")


def test_one_failure_costs_neither_the_other_outputs_nor_the_old_file(capsys):
    def full_disk():
        yield "half"
        raise OSError(28, "No space left on device")

    with pytest.raises(OutputError, match=r"in\.csv: No space left"):
        contents = {"in.csv": full_disk, "b.csv": lambda: b"b"}
        asking_for(*contents).deliver(contents, show=lambda: print("shown"))

    assert Path("in.csv").read_text() == "keep me" and Path("b.csv").read_text() == "b"
    assert capsys.readouterr() == ("shown\n", "Wrote b.csv\n")
    assert not list(Path().glob("*.partial"))


def test_ctrl_c_waits_for_the_files():
    def interrupted():
        signal.raise_signal(signal.SIGINT)
        return "a"

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        asking_for("a.csv", "b.csv").deliver({"a.csv": interrupted, "b.csv": lambda: "b"})
    signal.signal(signal.SIGINT, previous)

    assert Path("a.csv").read_text() + Path("b.csv").read_text() == "ab"


@posix
def test_a_closed_pipe_costs_nothing(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    outputs = asking_for("a.csv", "b.csv")
    with open(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", pipe)

        outputs.deliver({"a.csv": lambda: "a", "b.csv": lambda: "b"}, lambda: print("shown"))

    assert Path("a.csv").read_text() + Path("b.csv").read_text() == "ab"


@pytest.mark.parametrize(("number", "is_lost"), [(errno.EINVAL, False), (errno.ENOSPC, True)])
def test_a_closed_pipe_on_windows_is_no_error_but_a_full_disk_is(monkeypatch, number, is_lost):
    class Failing(io.StringIO):
        def write(self, text):
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(sys, "stdout", Failing())
    monkeypatch.setattr(sys, "stderr", Failing())

    with pytest.raises(OutputError, match="Cannot print") if is_lost else nullcontext():
        asking_for("a.csv").deliver({"a.csv": lambda: "a"}, lambda: print("shown"))

    assert Path("a.csv").read_text() == "a"


def test_a_folder_that_refuses_files_is_tried_once(monkeypatch):
    """On Windows only trying shows it, and `tempfile` would go on trying for hours."""
    tries = []

    def refuse(path, *arguments, **keywords):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        with pytest.raises(OutputError, match="Permission denied"):
            Outputs().file("--csv", "run/x.csv", ".csv")
        with pytest.raises(OutputError, match="Permission denied"):
            Outputs().folder("--record", "run/games")

    assert len(tries) == 2


@posix
def test_replacing_keeps_links_and_modes_and_takes_the_longest_name():
    name = "x" * 251 + ".csv"
    Path(name).touch(0o640)
    os.symlink(name, "link")

    with replacing("link") as file:
        file.write(b"new")
        assert Path(name).read_bytes() == b""
    write_atomically(os.devnull, b"nothing")

    assert Path("link").is_symlink() and Path(name).read_bytes() == b"new"
    assert Path(name).stat().st_mode & 0o777 == 0o640
    assert Path(os.devnull).is_char_device()


def test_a_name_stays_text():
    assert printable("café ♥ caf\udce9\x1b[2J\n\u202e") == r"café ♥ caf\xe9\x1b[2J\n\u202e"
    rows = csv.reader(csv_lines([["=1+1", " @x", "a,b\r", -1.5, None]]))
    assert list(rows) == [["'=1+1", "' @x", r"a,b\r", "-1.5", ""]]


@posix
def test_a_printed_command_names_the_folder():
    names = ["runs/a", "Champion", "-x", "a,b", "exec:x/y", "~", "it's $x", "caf\udce9\n1", "a "]
    meant = ["runs/a", *(f"./{name}" for name in names[1:-1]), "./a /"]
    Path("a ").mkdir()

    line = quoted("printf", r"%s\0", *map(Path, names))

    assert line == printable(line)
    printed = subprocess.run(["bash", "-c", line], capture_output=True, check=True).stdout
    assert os.fsdecode(printed).split("\0")[:-1] == meant
