"""The trained top of the VGG paper's network. It learns from labels, so it belongs inside the fold."""

from functools import partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.core.validation import coded_validation
from ser_bench.selectors.base import Step
from ser_bench.settings import component, setting


@component
class DenseHead(ClassNamePrefixFeaturesOutMixin, Step):
    """Train dropout and two dense layers on the labels, and pass on the first layer's activations."""

    units: int = setting(512, "Width of the first layer.", ge=1)
    dropout: float = setting(0.2, "Dropout before it.", ge=0, lt=1)
    epochs: int = setting(50, "Passes over the rows. With a validation part, the best epoch is kept.", ge=1)
    batch_size: int = setting(32, "Rows in a step.", ge=1)
    learning_rate: float = setting(0.001, "Adam's step.", gt=0)
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "`auto` uses CUDA where there is one.")
    random_state: int = 0

    supervised = True
    traits = Traits(requires=("torch",))
    stored = ("components_", "bias_")

    def memory(self, rows: int, features: int) -> int:
        inputs = 4 * rows * features
        weights = 4 * self.units * features
        return inputs + 7 * weights  # with their double-precision start, two gradients and Adam's two moments

    def fit(self, X: Any, y: Any = None, validation: tuple[Array, Array] | None = None, progress: Any = None) -> Self:
        from ser_bench.networks import head, training

        X, codes = self._checked(X, y)
        validation = coded_validation(validation, y)
        shapes = [(self.units, X.shape[1]), (int(codes.max()) + 1, self.units)]
        schedule = training.Schedule(self.epochs, self.batch_size, self.learning_rate, self.random_state, self.device)
        forward = partial(head.forward, self.dropout)
        weights, self.history_ = training.train(forward, shapes, X, codes, schedule, None, validation, progress)
        self.components_, self.bias_ = weights[:2]
        return self

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _transform(self, X: Array) -> Array:
        return np.maximum(X @ self.components_.T + self.bias_, 0)
