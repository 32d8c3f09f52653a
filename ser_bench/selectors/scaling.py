"""Scaling each feature. A constant feature becomes 0."""

from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from ser_bench.core.arrays import Array
from ser_bench.core.moments import Moments
from ser_bench.core.traits import Traits
from ser_bench.selectors.base import Step, moments, row_blocks, without_rounding
from ser_bench.settings import component


class _Scaler(OneToOneFeatureMixin, Step):
    offset_: Array
    scale_: Array

    traits = Traits(rescales=True, keeps_width=True)
    stored = ("offset_", "scale_")

    @property
    def _divisor(self) -> Array:
        return np.where(self.scale_ > 0, self.scale_, 1)

    def _transform(self, X: Array) -> Array:
        shifted, divisor = np.empty_like(X), self._divisor
        for rows, into in zip(row_blocks(X), row_blocks(shifted)):
            np.divide(np.subtract(rows, self.offset_, out=into), divisor, out=into)
        return shifted


@component
class Standardize(_Scaler):
    """Scale each feature to mean 0 and variance 1."""

    traits = Traits(rescales=True, keeps_width=True, fits_moments=True)

    def fit_moments(self, moments: Moments) -> Self:
        mean, variance = moments.mean_and_variance()
        self.n_features_in_, self.offset_ = moments.width, mean
        self.scale_ = without_rounding(np.sqrt(variance), mean, int(moments.counts.sum()))
        return self

    def transform_moments(self, moments: Moments) -> Moments:
        return moments.rescaled(self.offset_, self._divisor)

    def _fit(self, X: Array, y: Any) -> None:
        self.offset_, self.scale_ = moments(X)


@component
class MinMax(_Scaler):
    """Scale each feature so that the training rows span 0 to 1."""

    def _fit(self, X: Array, y: Any) -> None:
        lows, highs = zip(*((rows.min(axis=0), rows.max(axis=0)) for rows in row_blocks(X)))
        self.offset_ = np.min(lows, axis=0)
        self.scale_ = np.max(highs, axis=0) - self.offset_
