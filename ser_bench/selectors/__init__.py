"""One file a method. Each is a scikit-learn transformer, and works in any Pipeline."""

from typing import Any

from ser_bench.core.registry import exported


def __getattr__(name: str) -> Any:
    return exported("selector", name)
