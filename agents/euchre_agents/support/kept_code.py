"""A user's code as it stood at one moment, so that what was made with it outlasts later edits."""

from __future__ import annotations

import atexit
import base64
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from euchre_agents.support.user_code import UserCodeError, own_files


@dataclass(frozen=True)
class KeptCode:
    reference: str  # file.py:name or package.module:name
    files: Mapping[str, bytes]  # by path within their folder; none for an installed package

    @classmethod
    def of(cls, reference: str) -> KeptCode:
        return cls(
            reference, {name: path.read_bytes() for name, path in own_files(reference).items()}
        )

    def is_in_place(self) -> bool:
        """Whether `reference` still leads to this very code."""
        with suppress(UserCodeError, OSError):
            return not self.files or KeptCode.of(self.reference) == self
        return False

    def locate(self) -> str:
        """A reference to this code: the original where possible, as it may have data beside it."""
        if self.is_in_place():
            return self.reference
        folder = unpacked(self.files)
        source, _, name = (part.strip() for part in self.reference.rpartition(":"))
        if source.lower().endswith(".py"):
            return f"{folder / Path(source).name}:{name}"
        entry = folder / "_entry.py"  # a file's imports look beside it, and so find the copies
        entry.write_text(f"from {source} import {name.partition('.')[0]}\n", encoding="utf-8")
        return f"{entry}:{name}"


def module_design(code: KeptCode, arguments: Mapping[str, Any], suits: str) -> dict[str, Any]:
    """All that is needed to build a user's module again, as JSON."""
    files = {name: base64.b64encode(text).decode() for name, text in code.files.items()}
    return {"module": code.reference, "files": files, "arguments": dict(arguments), "suits": suits}


def code_in(design: Mapping[str, Any]) -> KeptCode:
    files = {name: base64.b64decode(text) for name, text in design["files"].items()}
    return KeptCode(design["module"], files)


def unpacked(files: Mapping[str, bytes]) -> Path:
    """A new folder that holds `files` until this process ends."""
    folder = Path(tempfile.mkdtemp(prefix="euchre-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in files.items():
        path = (folder / name).resolve()
        if folder not in path.parents:
            raise UserCodeError(f"A stored file's name, {name!r:.80}, leads out of its folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return folder
