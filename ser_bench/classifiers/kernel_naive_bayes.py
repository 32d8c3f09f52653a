"""Naive Bayes with kernel densities (John and Langley, UAI 1995)."""

import numpy as np
from scipy.special import softmax

from ser_bench.classifiers.base import Probabilistic, Weighted
from ser_bench.core.arrays import Array
from ser_bench.settings import component, setting


@component
class KernelNaiveBayes(Weighted, Probabilistic):
    """Naive Bayes with a Gaussian kernel density for each class and feature."""

    bandwidth: float = setting(1.0, "A factor on Silverman's width, SD x (4 / 3n)^(1/5).", gt=0)

    stored = ("rows_", "widths_", "log_priors_")

    def _fit(self, X: Array, y: Array) -> None:
        self.rows_ = [X[y == label] for label in range(len(self.classes_))]
        overall = X.std(axis=0)
        least = np.where(overall > 1e-12, 1e-3 * overall, 1)  # for a feature that is constant in a class
        self.widths_ = [
            np.maximum(self.bandwidth * rows.std(axis=0) * (4 / 3 / len(rows)) ** 0.2, least) for rows in self.rows_
        ]
        self.log_priors_ = self._log_priors(y)

    def _probabilities(self, X: Array) -> Array:
        joint = np.tile(self.log_priors_, (len(X), 1))
        for label, (rows, widths) in enumerate(zip(self.rows_, self.widths_)):
            centres, points = rows / (widths * 2**0.5), X / (widths * 2**0.5)
            size = max(1, 2**17 // centres.size)
            for start in range(0, len(X), size):
                squares = np.square(points[start : start + size, None] - centres)
                nearest = squares.min(axis=1, keepdims=True)
                # Relative to the nearest kernel, so far points do not underflow, and single precision is ample.
                exponents = np.maximum(np.subtract(nearest, squares, out=squares), -60, out=squares)
                densities = np.exp(exponents, dtype=np.float32).sum(axis=1, dtype=float)
                joint[start : start + size, label] += (np.log(densities) - nearest[:, 0]).sum(axis=1)
            joint[:, label] -= np.log(len(rows) * widths).sum()
        return softmax(joint, axis=1)
