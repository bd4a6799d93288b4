"""Text in any usual encoding, and writing on a system that refuses to touch an open file."""

import errno
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_env import files
from euchre_env.files import NotTextError, as_text, check_writable, remove, write_atomically

# Texts that look little like prose, which is what charset-normalizer goes by.
TEXTS = [
    "",
    "é: 1",
    "a:\n\xa0\xa0b: 1\n",
    "# ±§¶×÷ ¿¡\n",
    "# -*- coding: cp1252 -*-\nname: Zoë\n",
    "a: \x07\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_and_unusual_texts_are_read_exactly(encoding):
    assert [as_text(text.encode(encoding)) for text in TEXTS] == TEXTS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_wide_text_needs_no_byte_order_mark(encoding):
    text = "# Zoë’s run ♠\nseed: 3\nrules: tournament\n"

    assert as_text(text.encode(encoding)) == text


@settings(max_examples=100)
@given(st.lists(st.sampled_from("abc :#\n♠♥♦♣éëñß±×µ→≥─“”’…🃏日本Пр")).map("".join))
def test_valid_utf_8_is_never_taken_for_anything_else(text):
    assert as_text(text.encode()) == text


def test_line_ends_and_marks_are_tidied_in_bytes_and_in_text():
    typed = "\ufeffa\r\nb\rc\r\r\nd\n\n\x1a"

    assert as_text(typed) == as_text(typed.encode()) == "a\nb\nc\nd\n\n"


@pytest.mark.parametrize("content", [b"\x81\x8d\x8f", "seed: 3".encode("utf-16")[:-1]])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(NotTextError, match="cut short or is not text"):
        as_text(content)


def refuse(monkeypatch, name, times, winerror):
    """Make `os.<name>` fail so many times. Returns the list of failures still to come."""
    call, left = getattr(os, name), [None] * times

    def refusing(*paths):
        if not left:
            return call(*paths)
        left.pop()
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = winerror
        raise error

    monkeypatch.setattr(os, name, refusing)
    return left


def test_a_file_that_is_open_for_a_moment_is_still_replaced_and_removed(tmp_path, monkeypatch):
    path = tmp_path / "policy"
    refuse(monkeypatch, "replace", 2, winerror=5)
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"

    refuse(monkeypatch, "unlink", 2, winerror=32)
    remove(path)
    remove(path)

    assert list(tmp_path.iterdir()) == []


def test_a_file_that_stays_open_is_left_whole_and_the_cause_is_named(tmp_path, monkeypatch):
    path = tmp_path / "metrics.csv"
    path.write_bytes(b"old")
    monkeypatch.setattr(files, "_SECONDS_TO_WAIT", 0.01)
    refuse(monkeypatch, "replace", 1000, winerror=5)

    with pytest.raises(PermissionError, match="another program may have it open"):
        write_atomically(path, b"new")

    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_any_other_refusal_is_raised_at_once(tmp_path, monkeypatch):
    left = refuse(monkeypatch, "unlink", 2, winerror=None)

    with pytest.raises(PermissionError):
        remove(tmp_path / "policy")

    assert len(left) == 1


def test_checking_a_folder_leaves_nothing_in_it(tmp_path):
    check_writable(tmp_path)
    with pytest.raises(OSError):
        check_writable(Path(tmp_path, "absent"))

    assert list(tmp_path.iterdir()) == []
