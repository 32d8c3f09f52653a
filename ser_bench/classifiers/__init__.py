"""scikit-learn classifiers: one file a model of our own, and thin presets for the library's."""

from typing import Any

from ser_bench.core.registry import exported


def __getattr__(name: str) -> Any:
    return exported("classifier", name)
