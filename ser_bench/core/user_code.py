"""Importing a user's module as it is on disk now, from the folder that its recipe means.

Python keeps one module of a name, for the life of the process. Here two recipes may each have a `parts.py`,
and a file may be edited between two runs. So a module is run again whenever its files are not the ones that ran.
"""

import hashlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader, SourcelessFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from ser_bench.core.module_constants import Constants, changed_constants, constants_of, shows_an_edit
from ser_bench.core.module_imports import imports_in, modules_in
from ser_bench.errors import InputError, some


class _Source(NamedTuple):
    root: Path  # the folder that the module is imported from
    file: Path
    text: bytes


_Sources = dict[str, _Source]  # by module

_lock = threading.RLock()
_roots: dict[str, Path] = {}  # the folder that each of the user's modules is imported from
_ran: dict[str, _Sources] = {}  # the files that each one ran from and with
_constants: dict[str, Constants] = {}  # each one's, as its file sets them
_digests: dict[tuple[str, Path], str] = {}  # that `import_current` last gave, by module and recipe's folder
_retired: dict[tuple[str, Path], ModuleType] = {}
_folders: list[Path] = []  # those of the recipes so far, the current one last
_added_to_path: list[str] = []
_added_by_modules: list[str] = []  # to the import path, by those of the current recipe


def import_current(name: str, folder: Path, expected: str | None = None) -> tuple[ModuleType, str | None]:
    """A module for the recipe in `folder`, and the digest of its source. Libraries and notebooks have none.

    The digest starts with `source_of`, and goes on if the module imports files from other folders.
    With the `expected` digest, a module that ran with it is taken without a look at the disk.
    """
    with _lock:
        _enter(folder)
        if expected and _digests.get((name, folder)) == expected and name in sys.modules:
            return sys.modules[name], expected
        invalidate_caches()
        root = _root_of(name, folder)
        if root is None:
            return import_module(name), None
        # Which files a module imports is known only when it has run, as it may extend the import path.
        needed: _Sources = {}
        known = set(sys.modules)
        while (found := _closure(name, root, anywhere=True)) != needed or name not in sys.modules:
            needed = found
            _import_from(name, needed, known, checks_constants=not expected)
        digest = _digest(_closure(name, root))
        if _digest(needed) != digest:
            digest += _digest(needed)
        _digests[name, folder] = digest
        return sys.modules[name], digest


def source_files(name: str, folder: Path) -> list[Path]:
    """The files of a user's module, and of the user's other modules that it imports."""
    root = _root_of(name, folder)
    return [source.file for source in _closure(name, root, anywhere=True).values()] if root else []


def source_of(name: str, folder: Path) -> str | None:
    """The digest of a module and of those beside it that it imports, which can be told without running anything."""
    root = _root_of(name, folder)
    return _digest(_closure(name, root)) if root else None


def is_users(name: str) -> bool:
    """Whether a name is that of a user's module, seen from the current folder."""
    return _root_of(name, Path.cwd()) is not None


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
    _undo_path_changes()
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


def _undo_path_changes() -> None:
    """Two recipes' modules may each put a `src` of their own on the import path. They do so anew when they next run."""
    added = {Path(entry).resolve() for entry in _added_by_modules}
    sys.path[:] = [entry for entry in sys.path if entry not in _added_by_modules]
    _added_by_modules.clear()
    for name, sources in list(_ran.items()):
        if any(source.root.resolve() in added for source in sources.values()):
            _retire(name)
            _roots.pop(name, None)


def _forget_run(name: str) -> None:
    _constants.pop(name, None)
    if _ran.pop(name, None):
        _digests.clear()


def _retire(name: str) -> None:
    _forget_run(name)
    module = sys.modules.pop(name, None)
    if file := getattr(module, "__file__", None):
        _retired[name, Path(file)] = module  # type: ignore[assignment]
    # `from package import module` would otherwise still find it.
    package, _, last = name.rpartition(".")
    if module and getattr(sys.modules.get(package), last, None) is module:
        delattr(sys.modules[package], last)


def _root_of(name: str, folder: Path, *further: Path) -> Path | None:
    """The folder that holds a module's outermost package. A library comes first, then the recipe's folder."""
    top = name.partition(".")[0]
    if top in ("__main__", "ser_bench") or top in sys.stdlib_module_names:
        return None
    on_path = _on_path(top)
    if any(is_library(root / top) for root in on_path):
        return None
    return next((root for root in (folder, *further, *on_path, Path.cwd()) if _holds(root, name)), None)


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


def _closure(name: str, root: Path, anywhere: bool = False) -> _Sources:
    """A module, its packages, and all that they import from `root`, or from `anywhere` but libraries."""
    sources: _Sources = {}
    seen = set()
    folders = [root]
    waiting = [name]
    while waiting:
        module = waiting.pop()
        package = module.rpartition(".")[0]
        if module in seen or not module:
            continue
        seen.add(module)
        waiting.append(package)
        if module.endswith("."):
            waiting += [each for folder in folders if package for each in modules_in(package, folder)]
        elif source := _source(module, folders, anywhere):
            sources[module] = source
            imports = imports_in(source.text, module if source.file.stem == "__init__" else package)
            waiting += imports.names
            if anywhere:
                folders += [(source.file.parent / folder).resolve() for folder in imports.folders]
    if anywhere:
        sources |= _held_by(sources)
    return sources


def _source(name: str, folders: Sequence[Path], anywhere: bool) -> _Source | None:
    if not anywhere and not _holds(folders[0], name):
        return None
    root = _root_of(name, *folders)
    file = _file(root, name) if root and (anywhere or root == folders[0]) else None
    return _Source(root, file, file.read_bytes()) if root and file else None


def _held_by(sources: _Sources) -> Iterator[tuple[str, _Source]]:
    """Modules that these hold, and that no import finds: those that were loaded by their file's path."""
    for name, source in list(sources.items()):
        namespace = vars(sys.modules[name]) if name in sys.modules else {}
        for variable, value in list(namespace.items()):
            file = _file_of(value)
            is_submodule = file and value.__name__.startswith(f"{name}.")
            if not file or is_submodule or is_library(file) or file.suffix != ".py" or not file.is_file():
                continue
            if value.__name__ not in (*sources, "__main__"):
                yield f"{name}:{variable}", _Source(source.root, file, file.read_bytes())


def _file_of(module: object) -> Path | None:
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    return Path(file).resolve() if file else None


def _digest(sources: _Sources) -> str:
    """The same in any folder, and with either kind of line ending."""
    digest = hashlib.sha256()
    for module, source in sorted(sources.items()):
        digest.update(module.encode() + b"\0" + source.text.replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()[:32]


def _import_from(name: str, needed: _Sources, known: set[str], checks_constants: bool) -> None:
    """Import a module from these very files. The modules that are not `known` have only just been imported."""
    loaded = [each for each in needed if each in sys.modules]
    for each in loaded:
        if each not in known and each not in _ran and not _compiled_from_other_text(each, needed[each]):
            _note_run(sys.modules[each], needed[each])
    if checks_constants:
        for each in loaded:
            _refuse_changed_constants(each, needed)
    _roots.update({each: source.root for each, source in needed.items()})
    if not all(_is_current(each, needed) for each in loaded):
        for each in needed:  # all of them, as one may hold what it took from another
            _retire(each)
    path_before = list(sys.path)
    try:
        import_module(name)
    finally:
        _added_by_modules.extend(entry for entry in sys.path if entry not in path_before)
    for each in needed.keys() & sys.modules.keys():
        _ran[each] = needed | _ran.get(each, {})


def _note_run(module: ModuleType, source: _Source) -> None:
    _ran[module.__name__] = {module.__name__: source}
    _constants[module.__name__] = constants_of(vars(module))


def _is_current(name: str, needed: _Sources) -> bool:
    """Whether an imported module is what its files now say."""
    module, file = sys.modules[name], needed[name].file
    if _file_of(module) != file.resolve():
        return False
    if name not in _ran:  # the user's own program imported it
        return _unchanged_since_import(module, file)
    return all(needed[each].text == source.text for each, source in _ran[name].items() if each in needed)


def _refuse_changed_constants(name: str, needed: _Sources) -> None:
    module, source = sys.modules[name], needed[name]
    if _file_of(module) != source.file.resolve():
        return
    is_edited = _ran[name][name].text != source.text if name in _ran else _compiled_from_other_text(name, source)
    if is_edited:
        return
    now, texts = constants_of(vars(module)), [each.text for each in needed.values()]
    if name in _constants:
        changed = changed_constants(_constants[name], now, texts)
    else:  # the user's own program imported it, so only another run shows what the file sets
        as_written = _constants_of_a_run(module, source) or now
        if shows_an_edit(as_written, now, source.file):
            return
        changed = changed_constants(as_written, now, texts)
        if changed:  # a time or a temporary folder differs in every run
            again = _constants_of_a_run(module, source)
            changed = [each for each in changed if again.get(each) == as_written.get(each)]
        if not changed:
            _constants[name] = now
    if changed:
        raise InputError(
            f"{some(f'{name}.{each}' for each in changed)}: this Python has another value than {source.file} sets. "
            "The cache, workers and models go by the file. Make it an argument of your class and set that in the "
            f"recipe, or edit the file. importlib.reload({name}) brings the file's value back."
        )


def _constants_of_a_run(module: ModuleType, source: _Source) -> Constants:
    """Empty for a file that cannot run twice, as when it registers its classes with a library."""
    identity = ("__name__", "__file__", "__package__", "__path__", "__spec__")
    namespace = {key: value for key, value in vars(module).items() if key in identity}
    with suppress(Exception):
        exec(_compiled(source), namespace)
        return constants_of(namespace)
    return {}


def _compiled(source: _Source) -> CodeType:
    return compile(source.text, source.file, "exec", dont_inherit=True)


def _compiled_from_other_text(name: str, source: _Source) -> bool:
    """Whether the .pyc file that Python took a module from, or wrote for it, shows that it has been edited since."""
    cached = getattr(sys.modules[name], "__cached__", None) or ""
    try:
        return SourcelessFileLoader(name, cached).get_code(name) != _compiled(source)
    except (OSError, ImportError, EOFError):
        return False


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

    def exec_module(self, module: ModuleType) -> None:
        """Never from a .pyc file, which misses an edit that keeps the size and comes within the same second."""
        source = _Source(_roots[self.name], Path(self.path), self.get_data(self.path))
        _forget_run(self.name)
        exec(_compiled(source), vars(module))
        _note_run(module, source)


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        file = _file(_roots[fullname], fullname) if fullname in _roots else None
        if file is None:
            return None
        return spec_from_file_location(fullname, file, loader=_Loader(fullname, str(file)))


_FINDER = _Finder()
