"""The normality test of Anderson and Darling (1954), for all features at once."""

from typing import Any, Literal

import numpy as np
from scipy.special import ndtr

from ser_bench.core.arrays import Array
from ser_bench.selectors.base import Filter, in_blocks
from ser_bench.settings import component, setting


@component
class Normality(Filter):
    """Keep features that pass the Anderson-Darling test for normality at 5%.

    The critical value is 0.787 / (1 + 4/n - 25/n²), to three places. SciPy's own table varies by version.
    """

    keep: Literal["normal", "other"] = setting("normal", "`other` keeps those that fail.")

    def _fit(self, X: Array, y: Any) -> None:
        n = len(X)
        self.scores_ = in_blocks(_statistic, X)
        self.critical_value_ = round(0.787 / (1 + 4 / n - 25 / n**2), 3)
        self.support_ = (self.scores_ < self.critical_value_) == (self.keep == "normal")


def _statistic(features: Array) -> Array:
    n = features.shape[1]
    features.sort(axis=1)
    varies = features[:, 0] < features[:, -1]
    features -= features.mean(axis=1, keepdims=True)
    sd = np.sqrt(np.einsum("ij,ij->i", features, features) / (n - 1))
    features /= np.where(varies, sd, 1)[:, None]
    tail = np.maximum(ndtr(-np.abs(features)), 1e-300)  # the smaller tail keeps its precision
    odd_numbers = 2 * np.arange(n) + 1.0
    weights = np.where(features < 0, odd_numbers, odd_numbers[::-1])
    smaller_tails = np.einsum("ij,ij->i", weights, np.log(tail))
    larger_tails = np.einsum("ij,ij->i", 2 * n - weights, np.log(1 - tail))
    total = smaller_tails + larger_tails
    return np.where(varies, -n - total / n, np.inf)
