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
from collections.abc import Mapping, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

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
            sys.meta_path.insert(0, _PrivateFinder)
            sys.meta_path.append(_PlainNameFinder)
        self.name, self.folder, self.files = name, folder, files
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._path_before: set[str] | None = None  # `sys.path`, while the first file is loading
        self._owned: dict[str, bool] = {}
        module = module_from_spec(ModuleSpec(name, None, is_package=True))
        self._path = module.__path__ = [str(folder)]
        sys.modules[name], _packages[name] = module, self

    def run(self, file: str) -> ModuleType:
        """Import one of `files`. Folders that it adds to `sys.path` become the package's too."""
        path, self._path_before = Path(file), set(sys.path)
        try:
            if len(path.parts) > 1:
                parts = path.with_suffix("").parts
                return importlib.import_module(
                    ".".join((self.name, *parts)).removesuffix(".__init__")
                )
            spec = self._spec(f"{self.name}.{path.stem.replace('.', '_')}", file)
            module = sys.modules[spec.name] = module_from_spec(spec)
            _Loader(spec.name, str(self.folder / file)).exec_module(module)
            return module
        finally:
            self._adopt_paths()
            self._path_before = None

    def find(self, name: str) -> ModuleSpec | None:
        """The module `name` of this package, if it is among `files`."""
        stem = name.partition(".")[2].replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self.files:
                return self._spec(name, file)
        if not any(file.startswith(f"{stem}/") for file in self.files):
            return None
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(self.folder / stem)]
        return spec

    def owns(self, name: str) -> bool:
        """Whether the top-level module `name` is one of this package's."""
        self._adopt_paths()
        if name not in self._owned:
            self._owned[name] = self._looks_own(name)
        return self._owned[name]

    def _spec(self, name: str, file: str) -> ModuleSpec:
        path = str(self.folder / file)
        spec = spec_from_file_location(name, path, loader=_Loader(name, path))
        assert spec
        return spec

    def _looks_own(self, name: str) -> bool:
        spec = self.find(f"{self.name}.{name}") or PathFinder.find_spec(name, self._path)
        if spec is None or name in ("euchre_env", "euchre_agents"):
            return False
        is_running = name in sys.modules and name not in _lent
        if spec.origin is None:  # a folder with no __init__.py yields to any real module
            other = sys.modules[name].__spec__ if is_running else PathFinder.find_spec(name)
            return not (other and other.origin)
        # A library that is running already is not loaded again from a bundled copy.
        return not is_running or self.folder in Path(spec.origin).parents[:2]

    def _adopt_paths(self) -> None:
        for entry in set(sys.path) - self._path_before if self._path_before is not None else ():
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
        """Never from cached bytecode, which can miss an edit made within a second."""
        package = _packages[self.name.partition(".")[0]]
        held = {str(package.folder / file): source for file, source in package.files.items()}
        source = held[self.path] if self.path in held else self.get_data(self.path)
        code = self.source_to_code(source, self.path)
        # Tracebacks and TorchScript must read the lines that run, whatever the file holds by now.
        lines = decode_source(source).splitlines(keepends=True)
        linecache.cache[self.path] = len(source), None, lines, self.path
        return code


class _PrivateFinder:
    """Finds the modules of private packages."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in _lent:
            return _PlainNameFinder.find_spec(name, path)
        if top not in _packages:
            return None
        spec = _packages[top].find(name) or PathFinder.find_spec(name, path)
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
        name = module.__name__
        _lent.add(name)
        sys.modules[name] = importlib.import_module(f"{self.package.name}.{name}")
