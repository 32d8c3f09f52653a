"""Scaling each feature. A constant feature becomes 0."""

from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.selectors.base import Step, moments, row_blocks
from ser_bench.settings import component


class _Scaler(OneToOneFeatureMixin, Step):
    offset_: Array
    scale_: Array

    traits = Traits(rescales=True)
    stored = ("offset_", "scale_")

    def _transform(self, X: Array) -> Array:
        shifted, divisor = np.empty_like(X), np.where(self.scale_ > 0, self.scale_, 1)
        for rows, into in zip(row_blocks(X), row_blocks(shifted)):
            np.divide(np.subtract(rows, self.offset_, out=into), divisor, out=into)
        return shifted


@component
class Standardize(_Scaler):
    """Scale each feature to mean 0 and variance 1."""

    def _fit(self, X: Array, y: Any) -> None:
        self.offset_, self.scale_ = moments(X)


@component
class MinMax(_Scaler):
    """Scale each feature so that the training rows span 0 to 1."""

    def _fit(self, X: Array, y: Any) -> None:
        lows, highs = zip(*((rows.min(axis=0), rows.max(axis=0)) for rows in row_blocks(X)))
        self.offset_ = np.min(lows, axis=0)
        self.scale_ = np.max(highs, axis=0) - self.offset_
