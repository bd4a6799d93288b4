"""Importing a user's files as a private package, so that their names clash with nothing.

`helper.py` beside `bot.py` becomes `euchre_user_1a2b3c4d.helper`, and `import helper` in that
package's modules is redirected there. Nothing global is switched, so this holds on any thread
and for imports inside functions.
"""

import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

_packages: dict[str, "PrivatePackage"] = {}
_lent: set[str] = set()  # plain names in `sys.modules` that stand for private modules


class PrivatePackage:
    """The modules in `folder`, under the name `name`. It replaces any earlier one so named."""

    def __init__(self, name: str, folder: Path) -> None:
        for stale in [key for key in list(sys.modules) if key.partition(".")[0] == name]:
            del sys.modules[stale]
        if not _packages:
            sys.meta_path.insert(0, _PrivateFinder)
            sys.meta_path.append(_PlainNameFinder)
        self.name, self.folder = name, folder
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._path_before: list[str] | None = None
        self._owned: dict[str, bool] = {}
        module = importlib.util.module_from_spec(ModuleSpec(name, None, is_package=True))
        self._path = module.__path__ = [str(folder)]
        sys.modules[name], _packages[name] = module, self

    def run(self, file: Path) -> ModuleType:
        """Run `file` afresh as a module of this package."""
        name = f"{self.name}.{file.stem.replace('.', '_')}"
        spec = importlib.util.spec_from_file_location(name, file, loader=_Loader(name, str(file)))
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        with self._adopting_paths():
            spec.loader.exec_module(module)
        return module

    def import_module(self, name: str) -> ModuleType:
        with self._adopting_paths():
            return importlib.import_module(f"{self.name}.{name}")

    def owns(self, name: str) -> bool:
        """Whether the top-level module `name` is one of this package's."""
        if self._path_before is not None:
            self._adopt_paths()
        if name not in self._owned:
            self._owned[name] = self._looks_own(name)
        return self._owned[name]

    def _looks_own(self, name: str) -> bool:
        spec = PathFinder.find_spec(name, self._path)
        if spec is None or name in ("euchre_env", "euchre_agents"):
            return False
        loaded = None if name in _lent else sys.modules.get(name)
        if spec.origin is None:  # a folder with no __init__.py yields to any real module
            return not (loaded or PathFinder.find_spec(name))
        if loaded and not PathFinder.find_spec(name, [str(self.folder)]):
            return False  # a bundled copy of a library that is running already
        # The user's own program may have imported this very file, and set things in it.
        return os.path.realpath(getattr(loaded, "__file__", None) or "") != spec.origin

    @contextmanager
    def _adopting_paths(self) -> Iterator[None]:
        """Folders that a file adds to `sys.path` as it loads hold modules of its own too."""
        outer, self._path_before = self._path_before, list(sys.path)
        try:
            yield
            self._adopt_paths()
        finally:
            self._path_before = outer

    def _adopt_paths(self) -> None:
        for entry in set(sys.path).difference(self._path_before or ()):
            folder = os.path.realpath(entry)
            if folder not in self._path and not folder.endswith("-packages"):
                self._path.append(folder)
                self._owned.clear()

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        private = f"{self.name}.{top}"
        from_c = isinstance(fromlist, list)  # C code then looks in sys.modules for the plain name
        # A file called json.py that imports json means the library.
        itself = globals and globals.get("__name__") == private and "__path__" not in globals
        if level or from_c or itself or not self.owns(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[private]


def take_back_names() -> None:
    """End the loans of `_PlainNameFinder`, so that the next user's code gets its own modules."""
    for name in list(_lent):
        _lent.discard(name)
        sys.modules.pop(name, None)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _packages[self.name.partition(".")[0]].builtins
        super().exec_module(module)

    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode would litter run folders, and can miss an edit made within a second.
        return self.source_to_code(self.get_data(self.path), self.path)


class _PrivateFinder:
    """Finds the modules of private packages."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in _lent:
            return _PlainNameFinder.find_spec(name, path)
        spec = PathFinder.find_spec(name, path) if top in _packages else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _PlainNameFinder(Loader):
    """Lends a private module its plain name, which `pickle` and `import_module` ask for."""

    def __init__(self, package: PrivatePackage) -> None:
        self.package = package

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        frame: FrameType | None = sys._getframe()
        while frame:
            package = _packages.get(str(frame.f_globals.get("__name__")).partition(".")[0])
            if package and package.owns(name.partition(".")[0]):
                return ModuleSpec(name, _PlainNameFinder(package))
            frame = frame.f_back
        return None

    def exec_module(self, module: ModuleType) -> None:
        _lent.add(module.__name__)
        sys.modules[module.__name__] = self.package.import_module(module.__name__)
