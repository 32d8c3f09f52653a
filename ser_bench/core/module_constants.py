"""Noticing that a user's program has changed a module in memory, as in `mine.BANDS = 1`.

Cache keys, models and worker processes all go by the file, so they would not follow such a change.
What the module's own code writes, such as a counter or a model that is loaded on first use, is no constant.
"""

import ast
import functools
import inspect
import numbers
import zlib
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from pathlib import PurePath
from types import CodeType, ModuleType
from typing import Any, NamedTuple

Constants = dict[str, object]  # by name, as in BANDS or Bands.count; the values can be compared

_MUTATORS = {"add", "append", "clear", "extend", "fill", "insert", "pop", "popitem", "remove", "setdefault", "update"}
_DEPTH = 4  # of containers inside containers
_EMPTY = "an empty container"


class _Usage(NamedTuple):
    read: set[str]
    written: dict[str, set[str]]  # by the function that does it; "" stands for methods and the file's top level


def constants_of(namespace: Mapping[str, Any]) -> Constants:
    constants = {}
    for name, value in list(namespace.items()):
        if name.startswith("__"):
            continue
        constants[name] = _comparable(value)
        if isinstance(value, type) and value.__module__ == namespace["__name__"]:
            for attribute, member in vars(value).items():
                if inspect.isfunction(member) or not attribute.startswith("__"):
                    constants[f"{name}.{attribute}"] = _comparable(member)
    return constants


def changed_constants(as_written: Constants, now: Constants, sources: Iterable[bytes]) -> list[str]:
    """The names that have other values `now`, that these files read, and that they do not write themselves."""
    differing = [name for name, value in now.items() if as_written.get(name) != value]
    if not differing:
        return []
    usages = [_usage(source) for source in sources]
    read = {name for usage in usages for name in usage.read}
    written: set[str] = set()
    for usage in usages:
        for function, names in usage.written.items():
            if not function or function in read:  # any other is there for the user's program to call
                written |= names
    changed = []
    for name in differing:
        owner, _, attribute = name.rpartition(".")
        if attribute in written or as_written.get(name) == _EMPTY:  # it is there to be filled
            continue
        # serbench itself reads a class's public attributes, such as `fixed_rate`.
        is_public_attribute = bool(owner) and not attribute.startswith("_")
        if is_public_attribute or (name in as_written and (owner or attribute in read)):
            changed.append(name)
    return changed


def shows_an_edit(as_written: Constants, now: Constants, file: PurePath) -> bool:
    """Whether the module holds a function from this file that the file no longer has."""
    functions = [code for code in now.values() if isinstance(code, CodeType) and PurePath(code.co_filename) == file]
    return any(code not in as_written.values() for code in functions)


def _comparable(value: Any, depth: int = _DEPTH) -> object:
    """Equal for two runs of one file. Of an object with behaviour of its own, such as a network, only its kind."""
    import numpy as np

    kind = type(value)
    if value is None or issubclass(kind, numbers.Number | str | bytes | PurePath | Enum | np.generic):
        return repr(value)
    if kind is np.ndarray and not value.dtype.hasobject:
        return value.shape, zlib.crc32(value.tobytes())
    if inspect.isfunction(value):
        return getattr(inspect.unwrap(value), "__code__", None)
    if depth and issubclass(kind, dict | list | tuple | set | frozenset):
        items = list(value.items() if isinstance(value, dict) else value)
        contents = [_comparable(item, depth - 1) for item in items]
        return (sorted(contents, key=str) if isinstance(value, set | frozenset) else contents) or _EMPTY
    if kind is functools.partial:
        return _comparable([value.func, value.args, value.keywords])
    if callable(value):
        return kind.__name__, getattr(value, "__name__", None)
    if depth and _is_record(kind):
        return kind.__name__, _comparable(getattr(value, "__dict__", None), depth)
    return kind.__name__


def _is_record(kind: type) -> bool:
    """As a dataclass of settings, or an argparse.Namespace: it has no methods that could change it."""
    members = [member for base in kind.__mro__ for name, member in vars(base).items() if not name.startswith("_")]
    return not issubclass(kind, ModuleType) and not any(map(inspect.isroutine, members))


@functools.lru_cache(maxsize=1024)
def _usage(source: bytes) -> _Usage:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return _Usage(set(), {})
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    read |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    read |= {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    assignments = [statement for statement in tree.body if isinstance(statement, ast.Assign | ast.AnnAssign)]
    targets = [node for assignment in assignments for node in ast.walk(assignment) if _is_stored(node)]
    own = {target.id for target in targets if isinstance(target, ast.Name)}
    written: dict[str, set[str]] = {"": set()}
    for statement in tree.body:
        names = set(_written(statement))
        if isinstance(statement, ast.FunctionDef):
            written[statement.name] = names
        elif isinstance(statement, ast.ClassDef):
            written[""] |= names
        else:  # a file's own values are complete when it has run, but it may go on to change another's
            written[""] |= names - own
    return _Usage(read, written)


def _written(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Global):
            yield from node.names
        elif isinstance(node, ast.Attribute) and _is_stored(node):
            if ast.unparse(node.value) != "self":
                yield from _names_along(node)
        elif isinstance(node, ast.Attribute) and node.attr in _MUTATORS:
            yield from _names_along(node.value)
        elif isinstance(node, ast.Subscript) and _is_stored(node):
            yield from _names_along(node)
        elif isinstance(node, ast.keyword) and node.arg == "out":
            yield from _names_along(node.value)


def _is_stored(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _names_along(target: ast.AST) -> Iterator[str]:
    """Of `state.counts[key]`, `counts` and `state`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        if isinstance(target, ast.Attribute):
            yield target.attr
        target = target.value
    if isinstance(target, ast.Name):
        yield target.id
