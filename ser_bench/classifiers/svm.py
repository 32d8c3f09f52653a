"""Support vector machines: libsvm's solver, on kernel matrices from matrix products."""

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from sklearn.svm import SVC

from ser_bench.classifiers.base import Classifier, Weighted
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.core.validation import new_rows
from ser_bench.settings import component, setting

_ALL_AT_ONCE = 1_500  # rows; past it, one pair of classes at a time, whose smaller matrix libsvm reads faster
_MOST_ROWS = 8_000  # a kernel matrix of 512 MB; past it, libsvm computes rows as it needs them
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

    def _fit(self, X: Array, y: Array) -> None:
        """The fitted arrays are laid out as SVC's, with a pair's decision positive for its first class."""
        self.gamma_ = _scale(X) if self.gamma == "scale" else self.gamma
        costs = self._class_weights(y)
        if len(X) <= _ALL_AT_ONCE:
            solver = self._solve(self._kernel(X, X), y, costs, precomputed=True)
            self.support_vectors_ = X[solver.support_]
            self._keep(solver)
            return
        members = [np.flatnonzero(y == label) for label in range(len(costs))]
        coefficients, intercepts = np.zeros((len(members) - 1, len(X))), []
        for i, j, rows, solver in self._pairs(X, y, members, costs):
            support = rows[solver.support_]
            coefficients[np.where(y[support] == i, j - 1, i), support] = -solver.dual_coef_[0]
            intercepts.append(-solver.intercept_[0])
        supports = [rows[coefficients[:, rows].any(axis=0)] for rows in members]
        support = np.concatenate(supports)
        self.support_vectors_, self.n_support_ = X[support], np.array(list(map(len, supports)))
        self.dual_coef_, self.intercept_ = coefficients[:, support], np.array(intercepts)

    def _keep(self, fitted: SVC) -> None:
        sign = -1 if len(fitted.classes_) == 2 else 1  # SVC turns its signs round for two classes
        self.dual_coef_, self.intercept_ = sign * fitted.dual_coef_, sign * fitted.intercept_
        self.n_support_ = fitted.n_support_
        if fitted.kernel != "precomputed":
            self.support_vectors_ = fitted.support_vectors_

    def predict(self, X: Any) -> Array:
        return self.predict_with_scores(X)[0]

    def decision_function(self, X: Any) -> Array:
        return self.predict_with_scores(X)[1]

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        """The class with the most votes, and SVC's scores: the votes, plus less than a third for the margins."""
        X = new_rows(self, X)
        size = max(64, 2**18 // len(self.support_vectors_))
        margins = np.vstack([self._margins(X[start : start + size]) for start in range(0, len(X), size)])
        first, second = np.eye(len(self.classes_))[np.array(np.triu_indices(len(self.classes_), 1))]
        votes, total = (margins > 0) @ first + (margins <= 0) @ second, margins @ (first - second)
        scores = -margins[:, 0] if len(self.classes_) == 2 else votes + total / (3 * (np.abs(total) + 1))
        return self.classes_[votes.argmax(axis=1)], scores

    def _margins(self, X: Array) -> Array:
        """The decision value of each pair of classes."""
        matrix, ends = self._kernel(X, self.support_vectors_), np.cumsum(self.n_support_).tolist()
        shares = np.stack([self.dual_coef_[:, a:b] @ matrix[:, a:b].T for a, b in zip([0, *ends], ends)])
        i, j = np.triu_indices(len(ends), 1)
        return (shares[i, j - 1] + shares[j, i]).T + self.intercept_

    def _pairs(self, X: Array, y: Array, members: list[Array], costs: Array) -> Iterator[tuple[int, int, Array, SVC]]:
        """Each pair of classes, with its rows and its solution."""
        largest = sum(sorted(map(len, members))[-2:])
        # With few features, libsvm needs only a part of a large matrix, and computes that sooner.
        precomputed = largest <= min(_MOST_ROWS, max(_ALL_AT_ONCE, 200 * X.shape[1]))
        parts = [X[rows] for rows in members]
        if precomputed:
            within, space = [self._kernel(part, part) for part in parts], np.empty(largest**2)
        for i, j in combinations(range(len(members)), 2):
            rows = np.concatenate([members[i], members[j]])
            if precomputed:
                split, inputs = len(members[i]), space[: len(rows) ** 2].reshape(len(rows), len(rows))
                between = self._kernel(parts[i], parts[j])
                inputs[:split, :split], inputs[:split, split:] = within[i], between
                inputs[split:, :split], inputs[split:, split:] = between.T, within[j]
            else:
                inputs = X[rows]
            yield i, j, rows, self._solve(inputs, (y[rows] == j).astype(int), costs[[i, j]], precomputed)

    def _solve(self, inputs: Array, y: Array, costs: Array, precomputed: bool) -> SVC:
        degree, constant = self._polynomial
        kernel = "precomputed" if precomputed else "poly" if self.kernel == "cubic" else self.kernel
        weights = dict(enumerate(costs)) if self.class_weight == "balanced" else None
        shape = {"kernel": kernel, "gamma": self.gamma_, "degree": degree, "coef0": constant}
        return SVC(C=self.C, class_weight=weights, cache_size=512, random_state=0, **shape).fit(inputs, y)

    @property
    def _polynomial(self) -> tuple[int, float]:
        return (3, 1.0) if self.kernel == "cubic" else (self.degree, self.coef0)

    def _kernel(self, A: Array, B: Array) -> Array:
        matrix = A @ B.T
        if self.kernel == "linear":
            return matrix
        halves = [0.5 * np.einsum("ij,ij->i", rows, rows) for rows in (A, B) if self.kernel == "rbf"]
        (degree, constant), size = self._polynomial, max(1, 2**16 // len(B))
        for start in range(0, len(A), size):  # in pieces that stay in cache
            piece = matrix[start : start + size]
            if halves:
                piece -= halves[0][start : start + size, None]
                piece -= halves[1]
                piece *= 2 * self.gamma_
                np.exp(np.minimum(piece, 0, out=piece), out=piece)
            else:
                piece *= self.gamma_
                piece += constant
                base = piece.copy()
                for _ in range(degree - 1):  # a general power is many times slower
                    piece *= base
        return matrix


def _scale(X: Array) -> float:
    mean = X.mean()
    variance = np.einsum("ij,ij->", X, X) / X.size - mean**2 if abs(mean) < 1 else X.var()
    return 1 / (X.shape[1] * variance) if variance > 0 else 1.0
