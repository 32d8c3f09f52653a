"""The convolutional classifier of the filter and wrapper paper (PeerJ Computer Science, cs-3180)."""

from typing import Any, Literal, Self

from scipy.special import softmax

from ser_bench.classifiers.base import Probabilistic, Weighted
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.core.validation import coded_validation
from ser_bench.settings import component, setting

_SHARDS = 2
_BYTES_A_VALUE = 3_200  # what each value of a batch grows to in the layers and their gradients, as measured


@component
class Cnn1d(Weighted, Probabilistic):
    """Four convolution and pooling blocks (256, 256, 128 and 64 filters) along the features, then 32 dense units."""

    epochs: int = setting(50, "Passes over the rows. With a validation part, the best epoch is kept.", ge=1)
    batch_size: int = setting(64, "Rows in a step.", ge=1)
    learning_rate: float = setting(0.001, "Adam's step.", gt=0)
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "`auto` uses CUDA where there is one.")
    random_state: int = 0
    n_jobs: int = 1

    traits = Traits(requires=("torch",), needs_scaling=True)
    stored = ("weights_",)

    def memory(self, rows: int, features: int) -> int:
        inputs = 4 * rows * features
        activations = _BYTES_A_VALUE * min(self.batch_size, rows) * features
        return inputs + activations

    def fit(self, X: Any, y: Any, validation: tuple[Array, Array] | None = None, progress: Any = None) -> Self:
        from ser_bench.networks import cnn, training

        X, codes = self._checked(X, y)
        validation = coded_validation(validation, y)
        schedule = training.Schedule(
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            seed=self.random_state,
            device=self.device,
            shards=_SHARDS,
            threads=min(self.n_jobs, _SHARDS),
        )
        shapes = cnn.shapes(X.shape[1], len(self.classes_))
        costs = self._class_weights(codes)
        self.weights_, self.history_ = training.train(
            cnn.forward, shapes, X, codes, schedule, costs, validation, progress
        )
        return self

    def _probabilities(self, X: Array) -> Array:
        from ser_bench.networks import cnn, training

        logits = training.infer(cnn.forward, self.weights_, X, self.device)
        return softmax(logits, axis=1)
