"""Correlation-based feature selection (Hall, 1999), the merit of equation 10 in PeerJ Computer Science, cs-3180."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.selectors.base import Filter, z_scores
from ser_bench.selectors.correlation import TARGET_DOC, Target, class_correlation
from ser_bench.settings import component, setting


@component
class Cfs(Filter):
    """Add features one by one while the merit rises: high correlation with the label, low with each other."""

    target: Target = setting("any_class", TARGET_DOC)

    supervised = True

    def _fit(self, X: Array, y: Array) -> None:
        relevance, z = class_correlation(X, y, self.target), z_scores(X)
        self.support_ = np.zeros(len(relevance), dtype=bool)
        self.merit_, gain, cost = -1.0, 0.0, 0.0
        overlap = np.zeros(len(relevance))  # each feature's summed correlation with those chosen
        while not self.support_.all():
            merits = np.where(self.support_, -1, (gain + relevance) / np.sqrt(cost + 1 + 2 * overlap))  # equation 10
            new = merits.argmax()
            if merits[new] <= self.merit_ + 1e-12:
                break
            self.merit_, gain, cost = float(merits[new]), gain + relevance[new], cost + 1 + 2 * overlap[new]
            self.support_[new] = True
            overlap += np.abs(z[:, new].copy() @ z) / len(z)
