"""From `file.py:name` or `package.module:name` to the files behind it."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from euchre_agents.support.user_code.blame import UserCodeError

REFERENCE = re.compile(r"(.+?\.py|[^\W\d][\w.]*)\s*:\s*([^\W\d][\w.]*)", re.IGNORECASE | re.DOTALL)
WITH_OPTIONS = re.compile(rf"{REFERENCE.pattern}(?:\s*:(.*))?", REFERENCE.flags)


def own_files(reference: str) -> dict[str, Path]:
    """The file of `reference`, then the modules beside it that it imports, by relative path.

    They are found by reading import statements, so no code runs. An installed package has none.
    """
    source, _ = split_reference(reference)
    if names_file(source):
        file = _existing(source)
        return _with_imports(file.parent, [file])
    folder, top = Path.cwd(), source.partition(".")[0]
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != folder]
    if (installed := PathFinder.find_spec(top, elsewhere)) and installed.origin:
        return {}
    return _with_imports(folder, list(_module_files(folder, source))[::-1])


def split_options(text: str) -> tuple[str, str] | None:
    """The reference and the options in `file.py:name:a=1,b=2`, if `text` names code."""
    match = WITH_OPTIONS.fullmatch(text.strip())
    return (f"{match[1]}:{match[2]}", (match[3] or "").strip()) if match else None


def split_reference(reference: str) -> tuple[str, str]:
    match = REFERENCE.fullmatch(reference.strip()) if isinstance(reference, str) else None
    if not match:
        raise UserCodeError(
            f"Cannot read {reference!r:.200} as the name of some code. "
            "Write file.py:name or package.module:name."
        )
    return match[1], match[2]


def names_file(source: str) -> bool:
    return source.lower().endswith(".py")


def _existing(file: str | Path) -> Path:
    if not os.path.isfile(os.path.expanduser(file)):
        raise UserCodeError(f"There is no file {file}. Check the path before the colon.")
    return Path(os.path.expanduser(file)).resolve()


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
