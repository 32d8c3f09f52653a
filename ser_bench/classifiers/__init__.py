"""scikit-learn classifiers: one file a model of our own, and thin presets for the library's."""

from typing import Any

from ser_bench.core.registry import exported
from ser_bench.imports import import_scikit_learn

import_scikit_learn()


def __getattr__(name: str) -> Any:
    return exported("classifier", name)
