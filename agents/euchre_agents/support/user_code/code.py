"""The code behind `file.py:name` or `package.module:name`, as it stood at one moment.

It runs from memory, whatever becomes of its files.
"""

import ast
import importlib
import operator
import os
import re
import sys
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from euchre_agents.support.user_code.blame import UserCodeError, blamed
from euchre_agents.support.user_code.isolation import OUR_PACKAGES, PrivatePackage
from euchre_env.errors import nearest_hint

_REFERENCE = re.compile(
    r"(.+?\.py|[^\W\d][\w.]*)\s*:\s*([^\W\d][\w.]*)(?:\s*:(.*))?", re.IGNORECASE | re.DOTALL
)

any_loaded = threading.Event()  # set once this process has run someone else's code
_loading = threading.RLock()


def split_options(text: str) -> tuple[str, str] | None:
    """The reference and the options in `file.py:name:a=1,b=2`, if `text` names code."""
    match = _REFERENCE.fullmatch(text.strip())
    return (f"{match[1]}:{match[2]}", (match[3] or "").strip()) if match else None


@dataclass(frozen=True)
class Code:
    reference: str  # file.py:name or package.module:name
    # By path within their folder, the reference's own file first. An installed package has none.
    files: Mapping[str, bytes]

    @classmethod
    def read(cls, reference: str, modules_too: bool = True) -> Self:
        """Its file, and the modules beside it that its import statements name. No code runs.

        Without `modules_too`, `package.module:name` is left to be imported as usual.
        """
        source, _ = _split(reference)
        folder, files = _folder(source), []
        if _is_file(source):
            if not os.path.isfile(os.path.expanduser(source)):
                raise UserCodeError(f"There is no file {source}. Check the path before the colon.")
            files = [Path(source).expanduser().resolve()]
        elif modules_too and not _is_installed(source):
            files = list(_module_files(folder, source))[::-1]
        for file in files:  # which grows as it is read
            for module in _imported_names(file, file.relative_to(folder).parts[:-1]):
                files += [each for each in _module_files(folder, module) if each not in files]
        try:
            return cls(reference, {f.relative_to(folder).as_posix(): f.read_bytes() for f in files})
        except OSError as error:
            raise UserCodeError(f"Cannot read {error.filename}: {error.strerror}.") from None

    def load(self, variant: str = "") -> Any:
        """Run the files afresh, and return the object. Each `variant` has modules of its own."""
        source, name = _split(self.reference)
        any_loaded.set()
        with _loading, blamed(f"Importing {source}"):
            importlib.invalidate_caches()
            module = self._run(source, f"{name}:{variant}") if self.files else _imported(source)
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
        folder = _folder(source)  # where the reference leads now, since data may lie beside it
        # The name is the same in every process, as pickles and numba's cache need.
        checksum = zlib.crc32(b"".join([os.fsencode(folder / variant), *self.files.values()]))
        package = PrivatePackage(f"euchre_user_{checksum:08x}", folder, self.files)
        return package.run(next(iter(self.files)))


def _split(reference: str) -> tuple[str, str]:
    match = _REFERENCE.fullmatch(reference.strip()) if isinstance(reference, str) else None
    if not match or match[3] is not None:
        raise UserCodeError(
            f"Cannot read {reference!r:.200} as the name of some code. "
            "Write file.py:name or package.module:name."
        )
    return match[1], match[2]


def _is_file(source: str) -> bool:
    return source.lower().endswith(".py")


def _folder(source: str) -> Path:
    return Path(source).expanduser().resolve().parent if _is_file(source) else Path.cwd()


def _is_installed(module: str) -> bool:
    if module.partition(".")[0] in OUR_PACKAGES:
        return True
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    spec = PathFinder.find_spec(module.partition(".")[0], elsewhere)
    return bool(spec and spec.origin)


def _imported(module: str) -> ModuleType:
    if os.getcwd() not in sys.path and not _is_installed(module):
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


def _imported_names(file: Path, package: tuple[str, ...]) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError, RecursionError):  # importing it will say why
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                above = package[: len(package) + 1 - node.level] if node.level else ()
                for alias in node.names:
                    yield ".".join(filter(None, (*above, node.module, alias.name)))


def _module_files(folder: Path, module: str) -> Iterator[Path]:
    """The files in `folder` that importing `module` runs, outermost first."""
    if module.partition(".")[0] in OUR_PACKAGES:
        return
    for part in module.split("."):
        folder /= part
        if os.path.isfile(folder / "__init__.py"):
            yield folder / "__init__.py"
        elif os.path.isfile(file := folder.with_name(f"{part}.py")):
            yield file
            return
