"""A setting's value in a table's cell."""

from typing import Any


def show(value: Any) -> str:
    """A value on one short line: `svm(C=10)`, `standardize + pca`."""
    if isinstance(value, dict):
        settings = ", ".join(f"{key}={show(item)}" for key, item in value.items() if key != "name")
        return f"{value['name']}({settings})".removesuffix("()") if "name" in value else settings
    if isinstance(value, list):
        return " + ".join(map(show, value)) or "none"
    return str(value).lower() if isinstance(value, bool | None) else str(value)
