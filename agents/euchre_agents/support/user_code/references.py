"""From `file.py:name` or `package.module:name` to the object, and to the files behind it."""

import ast
import importlib
import operator
import os
import re
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from euchre_agents.support.user_code.blame import UserCodeError, blamed
from euchre_agents.support.user_code.isolation import PrivatePackage
from euchre_env.errors import nearest_hint

REFERENCE = re.compile(r"(.+?\.py|[^\W\d][\w.]*)\s*:\s*([^\W\d][\w.]*)", re.IGNORECASE | re.DOTALL)

any_loaded = threading.Event()  # set once this process has run someone else's code
_loading = threading.RLock()
_packages: dict[str, tuple[list[bytes], PrivatePackage]] = {}  # with the sources that each saw


def load_object(
    reference: str, copies: str | os.PathLike[str] | None = None, variant: str = ""
) -> Any:
    """The object that `reference` names. A file is run afresh each time.

    `copies` is a folder that holds copies of `own_files(reference)`, to load in their place.
    Each `variant` of a reference has modules of its own.
    """
    source, name = _split(reference)
    any_loaded.set()
    with _loading, blamed(f"Importing {source}"):
        importlib.invalidate_caches()
        module = _import(source, copies, f"{name}:{variant}")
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


def own_files(reference: str) -> dict[str, Path]:
    """The file of `reference`, then the modules beside it that it imports, by relative path.

    They are found by reading import statements, so no code runs. An installed package has none.
    """
    source, _ = _split(reference)
    if _is_file(source):
        file = _existing(source)
        return _with_imports(file.parent, [file])
    folder, top = Path.cwd(), source.partition(".")[0]
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != folder]
    if (installed := PathFinder.find_spec(top, elsewhere)) and installed.origin:
        return {}
    return _with_imports(folder, list(_module_files(folder, source))[::-1])


def _split(reference: str) -> tuple[str, str]:
    match = REFERENCE.fullmatch(reference.strip()) if isinstance(reference, str) else None
    if not match:
        raise UserCodeError(
            f"Cannot read {reference!r:.200} as the name of some code. "
            "Write file.py:name or package.module:name."
        )
    return match[1], match[2]


def _is_file(source: str) -> bool:
    return source.lower().endswith(".py")


def _existing(file: str | Path) -> Path:
    if not os.path.isfile(os.path.expanduser(file)):
        raise UserCodeError(f"There is no file {file}. Check the path before the colon.")
    return Path(os.path.expanduser(file)).resolve()


def _import(source: str, copies: str | os.PathLike[str] | None, variant: str) -> ModuleType:
    if _is_file(source):
        file = _existing(source if copies is None else Path(copies, Path(source).name))
        return _package(file.parent, [file], variant).run(file)
    if copies is not None:
        folder = Path(copies).resolve()
        if files := list(_module_files(folder, source)):
            return _package(folder, files, variant).import_module(source)
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # as under `python -m`
    try:
        return importlib.import_module(source)
    except ModuleNotFoundError as error:
        if not f"{source}.".startswith(f"{error.name}."):
            raise
        raise UserCodeError(
            f"There is no Python module called {source!r}. "
            "Install the module, or name its file, as in my_file.py:make."
        ) from None


def _package(folder: Path, files: list[Path], variant: str) -> PrivatePackage:
    """The package for `files`, kept from an earlier load unless one of its sources has changed."""
    # The name is the same in every process, as pickles and numba's cache need.
    name = f"euchre_user_{zlib.crc32(os.fsencode(f'{files[-1]}:{variant}')):08x}"
    sources = [file.read_bytes() for file in _with_imports(folder, files).values()]
    if name not in _packages or _packages[name][0] != sources:
        _packages[name] = sources, PrivatePackage(name, folder)
    return _packages[name][1]


def _with_imports(folder: Path, files: list[Path]) -> dict[str, Path]:
    found = list(files)
    for file in found:  # grows as it is read
        for module in _imported_names(file, file.relative_to(folder).parts[:-1]):
            found += [each for each in _module_files(folder, module) if each not in found]
    return {file.relative_to(folder).as_posix(): file for file in found}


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
    if module.partition(".")[0] in ("euchre_env", "euchre_agents"):
        return
    for part in module.split("."):
        folder /= part
        if os.path.isfile(folder / "__init__.py"):
            yield folder / "__init__.py"
        elif os.path.isfile(file := folder.with_name(f"{part}.py")):
            yield file
            return
