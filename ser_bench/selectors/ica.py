"""FastICA by deflation (Hyvärinen, IEEE Transactions on Neural Networks 10(3), 1999)."""

from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.runtime.kernels import kernel
from ser_bench.selectors.base import Projection
from ser_bench.selectors.pca import principal_axes, principal_axes_memory
from ser_bench.settings import component, setting


@component
class Ica(Projection):
    """Independent components of unit variance: FastICA with deflation and the log cosh contrast."""

    components: int = setting(50, "At most this many. 0 empties a union's branch.", ge=0)
    tol: float = setting(1e-4, "A component has converged when it turns by less than this.", gt=0)
    max_iter: int = setting(500, "Iterations for each component.", ge=1)
    random_state: int = 0

    traits = Traits(rescales=True)

    def memory(self, rows: int, features: int) -> int:
        whitened = 16 * rows * min(self.components, rows, features)  # before and after centring
        return max(principal_axes_memory(rows, features, self.components), whitened)

    def _fit(self, X: Array, y: Any) -> None:
        self.mean_ = X.mean(axis=0)
        axes, squares = principal_axes(X, self.mean_, self.components, self.random_state)
        signs = np.where(axes[:, 0] < 0, -1, 1)
        scales = np.sqrt(len(X) / squares)
        whitening = axes * (signs * scales)[:, None]
        white = whitening @ X.T - (whitening @ self.mean_)[:, None]
        white = white.astype(np.float32)  # ample for steering; the rotation itself stays in double
        count = len(white)
        starts = np.random.RandomState(self.random_state).normal(size=(count, count))
        unmixing, self.n_iter_ = _deflate(white, starts, float(self.tol), self.max_iter)
        self.components_ = unmixing @ whitening


@kernel
def _deflate(white: Array, starts: Array, tol: float, max_iter: int) -> tuple[Array, int]:
    count, n = white.shape
    found, source, new = np.zeros((count, count)), np.empty(n, np.float32), np.empty(count)
    longest = 0
    for j in range(count):
        w = found[j]
        norm = np.sqrt(_dot(starts[j], starts[j]))
        for k in range(count):
            w[k] = starts[j, k] / norm
        for iteration in range(max_iter):
            source[:] = 0.0
            for k in range(count):
                _add(source, np.float32(w[k]), white[k])
            slope = 0.0
            for i in range(n):
                source[i] = 1 - 2 / (np.exp(min(2 * source[i], 60.0)) + 1)  # tanh, at a third of its cost
                slope += 1 - source[i] * source[i]
            for k in range(count):
                new[k] = _dot(white[k], source) - slope * w[k]  # the fixed-point step
            for earlier in range(j):
                _add(new, -_dot(new, found[earlier]), found[earlier])
            norm = np.sqrt(_dot(new, new))
            turn = abs(abs(_dot(new, w)) / norm - 1)
            for k in range(count):
                w[k] = new[k] / norm
            longest = max(longest, iteration + 1)
            if turn < tol:
                break
    return found, longest


@kernel
def _dot(a: Array, b: Array) -> float:
    total = a[0] - a[0]  # a zero of the arrays' own precision
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _add(target: Array, factor: Any, values: Array) -> None:
    for i in range(len(target)):
        target[i] += factor * values[i]
