"""scikit-learn classifiers: one file a model of our own, and thin presets for the library's."""

from typing import Any

from ser_bench.imports import import_scikit_learn
from ser_bench.recipe.registry import exported

import_scikit_learn()


def __getattr__(name: str) -> Any:
    return exported("classifier", name)
