"""Importing a user's files as a private package, so that their names clash with nothing.

`helper.py` beside `bot.py` becomes `euchre_user_1a2b3c4d.helper`, and `import helper` in that
package's modules is redirected there. Nothing global is switched, so this holds on any thread
and for imports inside functions.
"""

import builtins
import importlib
import linecache
import os
import sys
import traceback
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path, PurePosixPath
from types import ModuleType, SimpleNamespace
from typing import Any

OUR_PACKAGES = ("euchre_env", "euchre_agents")

_packages: dict[str, "PrivatePackage"] = {}
_lent: set[str] = set()  # plain names in `sys.modules` that stand for private modules


class PrivatePackage:
    """The modules of `folder`, under the name `name`. It replaces any earlier one so named.

    `files` are contents by path within the folder. They run in place of whatever is on disk.
    """

    def __init__(self, name: str, folder: Path, files: Mapping[str, bytes]) -> None:
        for stale in [key for key in list(sys.modules) if key.partition(".")[0] == name]:
            del sys.modules[stale]
        if not _packages:
            sys.meta_path.insert(0, SimpleNamespace(find_spec=_find_private))
            sys.meta_path.append(SimpleNamespace(find_spec=_find_by_plain_name))
        self.name, self.folder = name, folder
        self.sources = {str(folder / file): source for file, source in files.items()}
        self.builtins = {**vars(builtins), "__import__": self._import}
        self.owns = cache(self._owns)
        self._files = {self._module_of(file): str(folder / file) for file in reversed(list(files))}
        self._path_before: set[str] | None = None  # `sys.path`, while the first file is loading
        module = module_from_spec(ModuleSpec(name, None, is_package=True))
        self._path = module.__path__ = [str(folder)]
        sys.modules[name], _packages[name] = module, self

    def run(self, file: str) -> ModuleType:
        """Import one of `files`. Folders that it adds to `sys.path` become the package's too."""
        self._path_before = set(sys.path)
        try:
            return importlib.import_module(self._module_of(file))
        finally:
            self.adopt_paths()
            self._path_before = None

    def find(self, name: str) -> ModuleSpec | None:
        """The module `name` of this package, if it is among `files` or is a folder of them."""
        if file := self._files.get(name):
            return spec_from_file_location(name, file, loader=_Loader(name, file))
        if not any(each.startswith(f"{name}.") for each in self._files):
            return None
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(self.folder.joinpath(*name.split(".")[1:]))]
        return spec

    def adopt_paths(self) -> None:
        for entry in set(sys.path) - self._path_before if self._path_before is not None else ():
            folder = os.path.realpath(entry)
            if folder not in self._path and not folder.endswith("-packages"):
                self._path.append(folder)
                self.owns.cache_clear()

    def _module_of(self, file: str) -> str:
        parts = (part.replace(".", "_") for part in PurePosixPath(file).with_suffix("").parts)
        return f"{self.name}.{'.'.join(parts).removesuffix('.__init__')}"

    def _owns(self, name: str) -> bool:
        """Whether the top-level module `name` is one of this package's."""
        spec = self.find(f"{self.name}.{name}") or PathFinder.find_spec(name, self._path)
        if spec is None or name in OUR_PACKAGES:
            return False
        is_running = name in sys.modules and name not in _lent
        if spec.origin is None:  # a folder with no __init__.py yields to any real module
            other = sys.modules[name].__spec__ if is_running else PathFinder.find_spec(name)
            return not (other and other.origin)
        # A library that is running already is not loaded again from a bundled copy.
        return not is_running or self.folder in Path(spec.origin).parents[:2]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        self.adopt_paths()
        top = name.partition(".")[0]
        private = f"{self.name}.{top}"
        from_c = isinstance(fromlist, list)  # C code then looks in sys.modules for the plain name
        # A file called json.py that imports json means the library.
        itself = globals and globals.get("__name__") == private and "__path__" not in globals
        if level or from_c or itself or not self.owns(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[private]


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """Never from cached bytecode, which can miss an edit made within a second."""
        package, path = _packages[self.name.partition(".")[0]], self.path
        source = package.sources[path] if path in package.sources else self.get_data(path)
        code = self.source_to_code(source, path)
        # Tracebacks and TorchScript must read the lines that run, whatever the file holds by now.
        linecache.cache[path] = len(source), None, decode_source(source).splitlines(True), path
        vars(module)["__builtins__"] = package.builtins
        exec(code, vars(module))


def _find_private(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
    if (top := name.partition(".")[0]) not in _packages:
        return _find_by_plain_name(name) if top in _lent else None
    spec = _packages[top].find(name) or PathFinder.find_spec(name, path)
    if spec and isinstance(spec.loader, SourceFileLoader):
        spec.loader = _Loader(name, spec.loader.path)
    return spec


def _find_by_plain_name(name: str, *_: object) -> ModuleSpec | None:
    """Lend the calling user's module its plain name, which `pickle` and `import_module` ask for."""
    for frame, _line in traceback.walk_stack(sys._getframe()):
        if package := _packages.get(str(frame.f_globals.get("__name__")).partition(".")[0]):
            package.adopt_paths()
            if package.owns(name.partition(".")[0]):
                return ModuleSpec(name, _Lender(), loader_state=f"{package.name}.{name}")
    return None


class _Lender(Loader):
    def exec_module(self, module: Any) -> None:
        _lent.add(module.__name__)
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)


def take_back_names() -> None:
    """End the loans of plain names, so that the next user's code gets its own modules."""
    for name in list(_lent):  # a copy, as another thread may be doing the same
        _lent.discard(name)
        sys.modules.pop(name, None)
