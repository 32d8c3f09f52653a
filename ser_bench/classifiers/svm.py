"""Support vector machines: libsvm's solver, on kernel matrices from matrix products."""

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from sklearn.svm import SVC

from ser_bench.classifiers.base import TYPICAL_CLASSES, Classifier, Weighted
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.core.validation import new_rows
from ser_bench.settings import component, setting

_ALL_AT_ONCE = 1_500  # rows; past it, one pair of classes at a time, whose smaller matrix libsvm reads faster
_MOST_ROWS = 8_000  # a kernel matrix of 512 MB; past it, libsvm computes rows as it needs them
_CACHE_MEGABYTES = 512
_POLY = {"kernel": ("poly",)}


@component
class Svm(Weighted, Classifier):
    """A support vector machine, one against one. `cubic` is MATLAB's preset, (1 + gamma x·z)³."""

    kernel: Literal["rbf", "linear", "cubic", "poly"] = setting("rbf", "The kernel.")
    C: float = setting(1.0, "The box constraint.", gt=0)
    gamma: Literal["scale"] | Annotated[float, Field(gt=0)] = setting(
        "scale", "`scale` is 1 / (features x variance).", only_if={"kernel": ("rbf", "cubic", "poly")}
    )
    degree: int = setting(3, "The polynomial's degree.", ge=1, le=10, only_if=_POLY)
    coef0: float = setting(0.0, "The polynomial's constant.", only_if=_POLY)

    traits = Traits(needs_scaling=True)
    stored = ("gamma_", "support_vectors_", "n_support_", "dual_coef_", "intercept_")

    def memory(self, rows: int, features: int) -> int:
        copy = 8 * rows * features  # as support vectors, which most rows of speech become
        if rows <= _ALL_AT_ONCE:
            return 8 * rows**2 + copy
        class_rows = rows // TYPICAL_CLASSES
        pair_rows = 2 * class_rows
        cache = min(4 * pair_rows**2, _CACHE_MEGABYTES * 2**20)
        if _is_precomputed(pair_rows, features):
            kernels = 8 * (pair_rows**2 + (TYPICAL_CLASSES + 1) * class_rows**2)
            return copy + kernels + cache
        return copy + cache

    def _fit(self, X: Array, y: Array) -> None:
        """The fitted arrays are laid out as SVC's, with a pair's decision positive for its first class."""
        self.gamma_ = _scale(X) if self.gamma == "scale" else self.gamma
        costs = self._class_weights(y)
        if len(X) <= _ALL_AT_ONCE:
            self._fit_at_once(X, y, costs)
        else:
            self._fit_by_pairs(X, y, costs)

    def _fit_at_once(self, X: Array, y: Array, costs: Array) -> None:
        solver = self._solve(self._kernel(X, X), y, costs, precomputed=True)
        sign = -1 if len(costs) == 2 else 1  # SVC turns its signs round for two classes
        self.support_vectors_ = X[solver.support_]
        self.n_support_ = solver.n_support_
        self.dual_coef_ = sign * solver.dual_coef_
        self.intercept_ = sign * solver.intercept_

    def _fit_by_pairs(self, X: Array, y: Array, costs: Array) -> None:
        members = [np.flatnonzero(y == label) for label in range(len(costs))]
        coefficients = np.zeros((len(members) - 1, len(X)))
        intercepts = []
        for i, j, rows, solver in self._pairs(X, y, members, costs):
            support = rows[solver.support_]
            opponents = np.where(y[support] == i, j - 1, i)  # the other class, counted without the row's own
            coefficients[opponents, support] = -solver.dual_coef_[0]
            intercepts.append(-solver.intercept_[0])
        by_class = [rows[coefficients[:, rows].any(axis=0)] for rows in members]
        support = np.concatenate(by_class)
        self.support_vectors_ = X[support]
        self.n_support_ = np.array([len(rows) for rows in by_class])
        self.dual_coef_ = coefficients[:, support]
        self.intercept_ = np.array(intercepts)

    def predict(self, X: Any) -> Array:
        return self.predict_with_scores(X)[0]

    def decision_function(self, X: Any) -> Array:
        return self.predict_with_scores(X)[1]

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        """The class with the most votes, and SVC's scores: the votes, plus less than a third for the margins."""
        X = new_rows(self, X)
        size = max(64, 2**18 // len(self.support_vectors_))
        margins = np.vstack([self._margins(X[start : start + size]) for start in range(0, len(X), size)])
        classes = len(self.classes_)
        i, j = np.triu_indices(classes, 1)
        first, second = np.eye(classes)[i], np.eye(classes)[j]  # each pair's two classes, one-hot
        votes = (margins > 0) @ first + (margins <= 0) @ second
        if classes == 2:
            scores = -margins[:, 0]
        else:
            confidence = margins @ (first - second)
            scores = votes + confidence / (3 * (np.abs(confidence) + 1))
        return self.classes_[votes.argmax(axis=1)], scores

    def _margins(self, X: Array) -> Array:
        """The decision value of each pair of classes."""
        matrix = self._kernel(X, self.support_vectors_)
        ends = np.cumsum(self.n_support_).tolist()
        by_class = [slice(start, end) for start, end in zip([0, *ends], ends)]
        shares = np.stack([self.dual_coef_[:, own] @ matrix[:, own].T for own in by_class])
        i, j = np.triu_indices(len(ends), 1)
        return (shares[i, j - 1] + shares[j, i]).T + self.intercept_

    def _pairs(self, X: Array, y: Array, members: list[Array], costs: Array) -> Iterator[tuple[int, int, Array, SVC]]:
        """Each pair of classes, with its rows and its solution."""
        sizes = sorted(len(rows) for rows in members)
        largest = sizes[-1] + sizes[-2]
        precomputed = _is_precomputed(largest, X.shape[1])
        if precomputed:
            parts = [X[rows] for rows in members]
            within = [self._kernel(part, part) for part in parts]
            space = np.empty(largest**2)
        for i, j in combinations(range(len(members)), 2):
            rows = np.concatenate([members[i], members[j]])
            if precomputed:
                split = len(members[i])
                inputs = space[: len(rows) ** 2].reshape(len(rows), len(rows))
                between = self._kernel(parts[i], parts[j])
                inputs[:split, :split] = within[i]
                inputs[:split, split:] = between
                inputs[split:, :split] = between.T
                inputs[split:, split:] = within[j]
            else:
                inputs = X[rows]
            is_second = (y[rows] == j).astype(int)
            yield i, j, rows, self._solve(inputs, is_second, costs[[i, j]], precomputed)

    def _solve(self, inputs: Array, y: Array, costs: Array, precomputed: bool) -> SVC:
        degree, constant = self._polynomial
        kernel = "poly" if self.kernel == "cubic" else self.kernel
        solver = SVC(
            C=self.C,
            kernel="precomputed" if precomputed else kernel,
            gamma=self.gamma_,
            degree=degree,
            coef0=constant,
            class_weight=dict(enumerate(costs)) if self.class_weight == "balanced" else None,
            cache_size=_CACHE_MEGABYTES,
            random_state=0,
        )
        return solver.fit(inputs, y)

    @property
    def _polynomial(self) -> tuple[int, float]:
        return (3, 1.0) if self.kernel == "cubic" else (self.degree, self.coef0)

    def _kernel(self, A: Array, B: Array) -> Array:
        matrix = A @ B.T
        size = max(1, 2**16 // len(B))
        pieces = [slice(start, start + size) for start in range(0, len(A), size)]  # each stays in cache
        if self.kernel == "rbf":
            half_norms_a = 0.5 * np.einsum("ij,ij->i", A, A)
            half_norms_b = 0.5 * np.einsum("ij,ij->i", B, B)
            for rows in pieces:
                piece = matrix[rows]
                piece -= half_norms_a[rows, None]
                piece -= half_norms_b
                piece *= 2 * self.gamma_
                np.minimum(piece, 0, out=piece)
                np.exp(piece, out=piece)
        elif self.kernel != "linear":
            degree, constant = self._polynomial
            for rows in pieces:
                piece = matrix[rows]
                piece *= self.gamma_
                piece += constant
                base = piece.copy()
                for _ in range(degree - 1):  # a general power is many times slower
                    piece *= base
        return matrix


def _is_precomputed(pair_rows: int, features: int) -> bool:
    """With few features, libsvm needs only a part of a large matrix, and computes that sooner."""
    worthwhile = max(_ALL_AT_ONCE, 200 * features)
    return pair_rows <= min(_MOST_ROWS, worthwhile)


def _scale(X: Array) -> float:
    variance = _variance(X)
    return 1 / (X.shape[1] * variance) if variance > 0 else 1.0


def _variance(X: Array) -> float:
    mean = X.mean()
    if abs(mean) >= 1:
        return X.var()
    mean_square = np.einsum("ij,ij->", X, X) / X.size  # near 0 it loses no precision, and needs no second array
    return mean_square - mean**2
