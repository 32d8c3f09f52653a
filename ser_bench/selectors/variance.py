"""The variance filter of Kingeski, Henning and Paterno (2024)."""

from typing import Any, Literal

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.selectors.base import Filter, moments
from ser_bench.settings import component, setting


@component
class Variance(Filter):
    """Keep features whose variance is above a threshold."""

    threshold: float = setting(0.0, "The variance that a feature must exceed.", ge=0)
    norm: Literal["none", "l2", "minmax"] = setting(
        "none", "Measure the variance after dividing each column by its L2 norm, or by its range."
    )

    def _fit(self, X: Array, y: Any) -> None:
        mean, sd = moments(X)
        scale: Any = 1.0
        if self.norm == "l2":
            scale = len(X) * (sd**2 + mean**2)
        elif self.norm == "minmax":
            scale = np.ptp(X, axis=0) ** 2
        self.variances_ = sd**2 / np.where(sd > 0, scale, 1)
        self.support_ = self.variances_ > self.threshold
