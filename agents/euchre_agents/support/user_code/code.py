"""A user's code as it stood at one moment. It runs from memory, whatever becomes of its files."""

from __future__ import annotations

import importlib
import operator
import os
import sys
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from euchre_agents.support.user_code.blame import UserCodeError, blamed
from euchre_agents.support.user_code.isolation import PrivatePackage
from euchre_agents.support.user_code.references import names_file, own_files, split_reference
from euchre_env.errors import nearest_hint

any_loaded = threading.Event()  # set once this process has run someone else's code
_loading = threading.RLock()


@dataclass(frozen=True)
class Code:
    reference: str  # file.py:name or package.module:name
    # By path within their folder, the reference's own file first. An installed package has none.
    files: Mapping[str, bytes]

    @classmethod
    def read(cls, reference: str) -> Code:
        try:
            files = {name: path.read_bytes() for name, path in own_files(reference).items()}
        except OSError as error:
            raise UserCodeError(f"Cannot read {error.filename}: {error.strerror}.") from None
        return cls(reference, files)

    def load(self, variant: str = "") -> Any:
        """Run the files afresh, and return the object. Each `variant` has modules of its own."""
        source, name = split_reference(self.reference)
        any_loaded.set()
        with _loading, blamed(f"Importing {source}"):
            importlib.invalidate_caches()
            module = self._run(source, f"{name}:{variant}") if self.files else _installed(source)
        try:
            return operator.attrgetter(name)(module)
        except AttributeError:
            own = [
                key
                for key, value in vars(module).items()
                if callable(value) and getattr(value, "__module__", None) == module.__name__
            ]
            hint = nearest_hint(name, own) if own else "Define a function of that name."
            raise UserCodeError(f"{source} has no {name!r}. {hint}") from None

    def _run(self, source: str, variant: str) -> ModuleType:
        # The modules' `__file__` is where the reference leads now, since data may lie beside it.
        folder = Path(source).expanduser().resolve().parent if names_file(source) else Path.cwd()
        # The name is the same in every process, as pickles and numba's cache need.
        checksum = zlib.crc32(b"".join([os.fsencode(folder / variant), *self.files.values()]))
        package = PrivatePackage(f"euchre_user_{checksum:08x}", folder, self.files)
        return package.run(next(iter(self.files)))


def code_of(reference: str) -> Code:
    """`reference` outside a run, where `package.module:name` is imported as usual."""
    is_file = names_file(split_reference(reference)[0])
    return Code.read(reference) if is_file else Code(reference, {})


def _installed(module: str) -> ModuleType:
    if os.getcwd() not in sys.path and not module.startswith("euchre_agents."):
        sys.path.append(os.getcwd())  # as under `python -m`
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise UserCodeError(
            f"There is no Python module called {module!r}. "
            "Install the module, or name its file, as in my_file.py:make."
        ) from None
