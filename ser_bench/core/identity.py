"""What identifies a component's code, so that caches and models can tell when it has changed."""

import dis
import functools
import hashlib
import inspect
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import joblib

from ser_bench.core.spec import Spec
from ser_bench.core.user_code import is_library, is_users
from ser_bench.runtime.versions import installed

_CONSTANTS = (bool, int, float, complex, str, bytes)


def code_identity(spec: Spec) -> list[object]:
    """Everything about a component that could change its output. For a user's class, that includes its source."""
    libraries = {name: installed(name) for name in spec.traits.libraries}
    return [spec.key, spec.traits.version, libraries, source_digest(spec, with_data=True)]


def source_digest(spec: Spec, with_data: bool = False) -> str:
    """What identifies the code of a user's class.

    A class of a script or notebook has no file of its own, so its code is read from memory. `with_data` adds the
    lists, arrays and other objects that it refers to. A model leaves them out, as running the code may fill them.
    """
    if spec.source or not spec.is_own:
        return spec.source or ""
    if _from_library(spec.cls):
        return file_digest(spec.cls)
    return _digest_in_memory(spec.cls, with_data)


def script_digest(cls: type) -> str:
    """What a model checks of a class of a script or notebook. Empty for a library's class."""
    return "" if _from_library(cls) else _digest_in_memory(cls, with_data=False)


def _digest_in_memory(cls: type, with_data: bool) -> str:
    parts = list(_parts(cls, set()))
    constants = [repr(part) for part in parts if isinstance(part, _CONSTANTS)]
    data = [part for part in parts if with_data and not isinstance(part, _CONSTANTS)]
    try:
        return joblib.hash([constants, data])
    except Exception:  # pickling has no error of its own; what cannot be hashed is never taken for the same again
        return uuid.uuid4().hex


@functools.cache  # by class, which stays as it was imported even if its package is upgraded meanwhile
def file_digest(cls: type) -> str:
    return hashlib.sha256(Path(inspect.getfile(cls)).read_bytes()).hexdigest()


def _from_library(value: Any) -> bool:
    module = value if isinstance(value, ModuleType) else sys.modules.get(getattr(value, "__module__", None) or "")
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return is_library(file) if file else module.__name__ in sys.builtin_module_names


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    """The code and the values that a user's class or function is made of, and that it refers to."""
    value = _unwrapped(value)
    if isinstance(value, tuple):
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _parts((value.co_names, value.co_consts), seen)
    elif not (inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value)):
        yield value
        if not _from_library(type(value)):
            yield from _parts(type(value), seen)
    elif id(value) not in seen:
        seen.add(id(value))
        yield getattr(value, "__name__", "")
        if not _from_library(value):
            yield from _parts(_members(value), seen)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, property):
        return value.fget
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, functools.partial):
        return value.func, value.args, tuple(value.keywords.items())
    return inspect.unwrap(value) if callable(value) or isinstance(value, classmethod) else value


def _members(value: Any) -> tuple[Any, ...]:
    if inspect.isfunction(value):
        names = _names(value.__code__, "LOAD_GLOBAL", "LOAD_NAME")
        used = [(name, value.__globals__[name]) for name in names if name in value.__globals__]
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        defaults = value.__defaults__, tuple((value.__kwdefaults__ or {}).items())
        return value.__code__, defaults, tuple(used), tuple(enclosed), tuple(_imported_inside(value.__code__))
    if inspect.ismethod(value):
        return value.__func__, value.__self__
    members = getattr(value, "__dict__", {}).items()
    # Python's own bookkeeping, such as `__module__` or `_abc_impl`, says nothing about what the code does.
    written = [
        (name, member) for name, member in members if inspect.isfunction(member) or not name.startswith(("__", "_abc"))
    ]
    return getattr(value, "__bases__", ()), tuple(written)


def _imported_inside(code: CodeType) -> Iterator[ModuleType]:
    """The user's modules that a function imports only when it runs."""
    for name in _names(code, "IMPORT_NAME"):
        if name and is_users(name):
            with suppress(ImportError):
                yield import_module(name)


def _names(code: CodeType, *operations: str) -> Iterator[str]:
    """The names that these operations take. `self.model` has nothing to do with a notebook's variable `model`."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in operations:
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _names(instruction.argval, *operations)
