"""What a user's file says that it imports, also inside functions that have not run yet."""

import ast
import functools
import pkgutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

_IMPORTERS = ("import_module", "__import__")
_PATH_EXTENDERS = ("path.insert", "path.append", "addsitedir")


class Imports(NamedTuple):
    names: tuple[str, ...] = ()  # that may be modules. One that ends in a dot stands for all of a package's
    folders: tuple[str, ...] = ()  # put on the import path, from the file's own folder


@functools.lru_cache(maxsize=1024)
def imports_in(source: bytes, package: str) -> Imports:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # importing it says so, with the file's name
        return Imports()
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = list(_in_statements(tree))
    folders = []
    for call in calls:
        function = ast.unparse(call.func)
        if function.endswith(_IMPORTERS):
            names += _in_call(call, tree)
        elif function.endswith(_PATH_EXTENDERS):
            folders.append(str(Path(*_texts(call))))
    absolute = []
    for name in names:
        with suppress(ImportError):  # a relative name, outside any package
            absolute.append(f"{package}." if name == "." else resolve_name(name, package))
    return Imports(tuple(absolute), tuple(folders))


def modules_in(package: str, root: Path) -> list[str]:
    folder = root.joinpath(*package.split("."))
    return [module.name for module in pkgutil.iter_modules([str(folder)], f"{package}.")]


def _in_statements(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (prefix + alias.name for alias in node.names)


def _in_call(call: ast.Call, tree: ast.AST) -> list[str]:
    """A name that is worked out while the code runs may be any text in the file."""
    is_spelled_out = bool(call.args) and isinstance(call.args[0], ast.Constant)
    texts = _texts(call.args[0]) if is_spelled_out else _texts(tree)
    return [text for text in texts if text.replace(".", "_").isidentifier()]


def _texts(tree: ast.AST) -> list[str]:
    constants = [node for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    constants.sort(key=lambda node: (node.lineno, node.col_offset))
    return [node.value for node in constants if isinstance(node.value, str)]
