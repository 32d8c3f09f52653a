"""Noticing unscaled features before the folds start."""

from collections.abc import Sequence

import numpy as np

from ser_bench.core.inputs import Inputs
from ser_bench.core.recipe import Recipe
from ser_bench.errors import some

_UNEVEN = 20  # times the median feature's SD
_LARGE = 1000
_ROWS_MEASURED = 2000


def unscaled_features(recipes: Sequence[Recipe], inputs: Inputs) -> list[str]:
    """A classifier that works on distances or gradients hears only the largest features, and may not converge."""
    methods = [method for recipe in recipes for method in recipe.methods if not method.rescales]
    classifiers = sorted({method.classifier.name for method in methods if method.classifier.traits.needs_scaling})
    if not classifiers:
        return []
    rows = np.arange(0, len(inputs), max(1, len(inputs) // _ROWS_MEASURED))
    deviations = inputs.read(rows).std(axis=0, dtype=float)
    if not deviations.any():
        return []
    widest, usual = int(deviations.argmax()), float(np.quantile(deviations[deviations > 0], 0.5, method="lower"))
    if deviations[widest] < min(_UNEVEN * usual, _LARGE):
        return []
    return [
        f"The features reach {some(classifiers)} unscaled: {inputs.names[widest]} has an SD of "
        f"{deviations[widest]:.3g}, and the median feature {usual:.3g}. The largest will drown the rest, and fitting "
        "can be very slow. Start `selectors` with standardize."
    ]
