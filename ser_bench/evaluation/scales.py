"""Noticing unscaled features before the folds start."""

from collections.abc import Sequence

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.recipe import Recipe
from ser_bench.core.spec import Spec
from ser_bench.errors import some

_UNEVEN = 20  # times the median feature's SD
_LARGE = 1000
_ROWS_MEASURED = 2000


def unscaled_features(recipes: Sequence[Recipe], matrix: Array, names: Sequence[str]) -> list[str]:
    """A classifier that works on distances or gradients hears only the largest features, and may not converge."""
    plans = [plan for recipe in recipes for plan in recipe.plans if not _rescaled(plan.selectors)]
    classifiers = sorted({plan.classifier.name for plan in plans if plan.classifier.traits.needs_scaling})
    if not classifiers:
        return []
    deviations = matrix[:: max(1, len(matrix) // _ROWS_MEASURED)].std(axis=0, dtype=float)
    if not deviations.any():
        return []
    widest, usual = int(deviations.argmax()), float(np.quantile(deviations[deviations > 0], 0.5, method="lower"))
    if deviations[widest] < min(_UNEVEN * usual, _LARGE):
        return []
    return [
        f"The features reach {some(classifiers)} unscaled: {names[widest]} has an SD of {deviations[widest]:.3g}, and "
        f"the median feature {usual:.3g}. The largest will drown the rest, and fitting can be very slow. "
        "Start `selectors` with standardize."
    ]


def _rescaled(chain: Sequence[Spec]) -> bool:
    """Whether a chain evens out its features' scales."""
    return any(all(map(_rescaled, step.branches)) if step.branches else step.traits.rescales for step in chain)
