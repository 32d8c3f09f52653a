"""Importing a user's module as it is on disk now, from the folder that its recipe means.

Python keeps one module of a name, for the life of the process. Here two recipes may each have a `parts.py`,
and a file may be edited between two runs. So a module is run again whenever its files are not the ones that ran.
"""

import ast
import functools
import hashlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from importlib import import_module, invalidate_caches
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import resolve_name, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_lock = threading.RLock()
_roots: dict[str, Path] = {}  # the folder that each of the user's modules is imported from
_ran: dict[str, tuple[Path, str]] = {}  # each one's folder and digest when it last ran
_retired: dict[tuple[str, Path], ModuleType] = {}
_folders: list[Path] = []  # those of the recipes so far, the current one last
_added_to_path: list[str] = []


def import_current(name: str, folder: Path, expected: str | None = None) -> tuple[ModuleType, str | None]:
    """A module for the recipe in `folder`, and the digest of its source. Libraries and notebooks have none.

    With the `expected` digest, a module that ran with it is taken without a look at the disk.
    """
    with _lock:
        _enter(folder)
        if expected and _ran.get(name) == (_roots.get(name), expected) and name in sys.modules:
            return sys.modules[name], expected
        invalidate_caches()
        root = _root_of(name, folder)
        if root is None:
            return import_module(name), None
        needed = _closure(name, root)
        _roots.update(dict.fromkeys(needed, root))
        if not all(_is_current(each, root) for each in needed if each in sys.modules):
            for each in needed:  # all of them, as one may hold what it took from another
                _retire(each)
        return import_module(name), _digest(name, root)


def source_files(name: str, folder: Path) -> list[Path]:
    """The files of a user's module, and of the modules beside it that it imports."""
    root = _root_of(name, folder)
    return list(_closure(name, root).values()) if root else []


def source_of(name: str, folder: Path) -> str | None:
    """The digest that `import_current` would give, without running anything."""
    root = _root_of(name, folder)
    return _digest(name, root) if root else None


def earlier_folder(name: str, folder: Path) -> Path:
    """`folder`, or if the module is not to be found from there, the latest recipe's folder that has it."""
    top = name.partition(".")[0]
    if _holds(folder, name) or _holds(Path.cwd(), name):
        return folder
    return next((earlier for earlier in reversed(_folders) if _holds(earlier, name) and not _on_path(top)), folder)


def is_library(file: str | Path) -> bool:
    path = Path(file)
    if {"site-packages", "dist-packages"} & set(path.parts):
        return True
    return path.is_relative_to(sysconfig.get_path("stdlib")) or path.is_relative_to(Path(__file__).parents[1])


def _enter(folder: Path) -> None:
    """Put `folder` on the import path, in place of the previous recipe's."""
    wanted = [str(folder), os.getcwd()]
    previous = _folders[-1] if _folders else None
    if previous == folder and all(entry in sys.path for entry in wanted):
        return
    sys.path[:] = [entry for entry in sys.path if entry not in _added_to_path]
    _added_to_path[:] = [entry for entry in dict.fromkeys(wanted) if entry not in sys.path]
    sys.path += _added_to_path
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    _folders[:] = [*(earlier for earlier in _folders if earlier != folder), folder]
    if previous and previous != folder:
        _leave(previous, folder)


def _leave(previous: Path, folder: Path) -> None:
    """Forget the previous recipe's modules, where the next could take them for its own."""
    reachable = previous == Path.cwd() or str(previous) in sys.path
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if name == "__main__" or not file or not file.startswith(f"{previous}{os.sep}") or is_library(file):
            continue
        has_namesake = (folder / Path(file).relative_to(previous)).is_file()
        if has_namesake or (_roots.get(name) == previous and not reachable):
            _retire(name)
    for name in [name for name, root in _roots.items() if root == previous and name not in sys.modules]:
        del _roots[name]


def _retire(name: str) -> None:
    _ran.pop(name, None)
    module = sys.modules.pop(name, None)
    if file := getattr(module, "__file__", None):
        _retired[name, Path(file)] = module  # type: ignore[assignment]
    # `from package import module` would otherwise still find it.
    package, _, last = name.rpartition(".")
    if module and getattr(sys.modules.get(package), last, None) is module:
        delattr(sys.modules[package], last)


def _root_of(name: str, folder: Path) -> Path | None:
    """The folder that holds a module's outermost package. A library comes first, then the recipe's folder."""
    top = name.partition(".")[0]
    if top in ("__main__", "ser_bench") or top in sys.stdlib_module_names:
        return None
    on_path = _on_path(top)
    if any(is_library(root / top) for root in on_path):
        return None
    return next((root for root in (folder, *on_path, Path.cwd()) if _holds(root, name)), None)


def _on_path(top: str) -> list[Path]:
    """The folders from which Python itself would take a top-level module or package, recipes' folders aside."""
    for finder in sys.meta_path:
        if finder is not _FINDER and (found := finder.find_spec(top, None)):
            places = found.submodule_search_locations or [found.origin or ""]
            roots = [Path(place).absolute().parent for place in places]
            return [root for root in roots if str(root) not in _added_to_path]
    return []


def _file(root: Path, name: str) -> Path | None:
    stem = root.joinpath(*name.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


def _holds(root: Path, name: str) -> bool:
    return _file(root, name) is not None


def _closure(name: str, root: Path) -> dict[str, Path]:
    """A module, its packages, and all that they import from `root`, also inside functions."""
    files: dict[str, Path] = {}
    waiting = [name]
    while waiting:
        module = waiting.pop()
        package = module.rpartition(".")[0]
        if module in files or not module:
            continue
        waiting.append(package)
        file = _file(root, module)
        if file and _root_of(module, root) == root:
            files[module] = file
            waiting += _imports(file.read_bytes(), module if file.stem == "__init__" else package)
    return files


@functools.lru_cache(maxsize=256)
def _imports(source: bytes, package: str) -> list[str]:
    try:
        return list(_imported_names(ast.parse(source), package))
    except (SyntaxError, ImportError):  # importing it says so, with the file's name
        return []


def _imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _digest(name: str, root: Path) -> str:
    """The same in any folder, and with either kind of line ending."""
    digest = hashlib.sha256()
    for module, file in sorted(_closure(name, root).items()):
        digest.update(module.encode() + b"\0" + file.read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()[:32]


def _is_current(name: str, root: Path) -> bool:
    """Whether an imported module is what its files now say."""
    module = sys.modules[name]
    file = _file(root, name)
    if not file or Path(getattr(module, "__file__", None) or "").resolve() != file.resolve():
        return False
    if name not in _ran and _unchanged_since_import(module, file):  # the user's own program imported it
        _ran[name] = root, _digest(name, root)
    return _ran.get(name) == (root, _digest(name, root))


def _unchanged_since_import(module: ModuleType, file: Path) -> bool:
    import psutil

    earliest = psutil.Process().create_time() - 1  # it is known to about a second
    compiled = Path(getattr(module, "__cached__", None) or file)
    if compiled != file and compiled.exists():
        earliest = min(earliest, compiled.stat().st_mtime)
    status = file.stat()
    return max(status.st_mtime, status.st_ctime) < earliest


class _Loader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        """The same object as before, as with `importlib.reload`, since the user's program may hold it."""
        module = _retired.pop((spec.name, Path(self.path)), None)
        if module:
            vars(module).clear()
        return module

    def get_code(self, fullname: str) -> CodeType:
        """Never from a .pyc file, which misses an edit that keeps the size and comes within the same second."""
        _ran[fullname] = _roots[fullname], _digest(fullname, _roots[fullname])
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        file = _file(_roots[fullname], fullname) if fullname in _roots else None
        if file is None:
            return None
        return spec_from_file_location(fullname, file, loader=_Loader(fullname, str(file)))


_FINDER = _Finder()
