"""Values and dicts as the cells of a table."""

from collections.abc import Mapping, Sequence
from typing import Any


def show(value: Any) -> str:
    """A value on one short line: `svm(C=10)`, `standardize + pca`."""
    if isinstance(value, dict):
        settings = ", ".join(f"{key}={show(item)}" for key, item in value.items() if key != "name")
        return f"{value['name']}({settings})".removesuffix("()") if "name" in value else settings
    if isinstance(value, list):
        return " + ".join(map(show, value)) or "none"
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def flat(rows: Sequence[Mapping[str, Any]], first: Sequence[str] = ()) -> tuple[list[str], list[list[Any]]]:
    """Dicts as a header and rows, with a column for every key."""
    header = list(dict.fromkeys([*first, *(key for row in rows for key in row)]))
    cells = [[row.get(key, "") for key in header] for row in rows]
    return header, [[show(cell) if isinstance(cell, dict | list | bool) else cell for cell in row] for row in cells]
