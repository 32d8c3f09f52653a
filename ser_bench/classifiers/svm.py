"""Support vector machines: libsvm, on a kernel matrix from one matrix product."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from sklearn.svm import SVC

from ser_bench.arrays import Array
from ser_bench.classifiers.base import Classifier, Weighted
from ser_bench.settings import component, setting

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

    def _fit(self, X: Array, y: Array) -> None:
        self.gamma_ = self.gamma
        if self.gamma == "scale":
            mean = X.mean()
            variance = np.einsum("ij,ij->", X, X) / X.size - mean**2 if abs(mean) < 1 else X.var()
            self.gamma_ = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
        self.model_ = SVC(C=self.C, kernel="precomputed", class_weight=self._library_weight, random_state=0)
        # With many rows and few features, libsvm needs only a part of the matrix, and computes it sooner.
        if len(X) > _MOST_ROWS or len(X) > max(1000, 200 * X.shape[1]):
            degree, constant = self._polynomial
            kernel = "poly" if self.kernel == "cubic" else self.kernel
            self.model_.set_params(kernel=kernel, gamma=self.gamma_, degree=degree, coef0=constant, cache_size=512)
            self.model_.fit(X, y)
        else:
            self.model_.fit(self._kernel(X, X), y)
            self.support_vectors_ = X[self.model_.support_]

    def predict(self, X: Any) -> Array:
        rows = self._input(X)
        return self.classes_[self.model_.predict(rows)]

    def decision_function(self, X: Any) -> Array:
        rows = self._input(X)
        return self.model_.decision_function(rows)

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        rows = self._input(X)
        return self.classes_[self.model_.predict(rows)], self.model_.decision_function(rows)

    @property
    def _polynomial(self) -> tuple[int, float]:
        return (3, 1.0) if self.kernel == "cubic" else (self.degree, self.coef0)

    def _input(self, X: Any) -> Array:
        X = self._rows(X)
        if self.model_.kernel != "precomputed":
            return X
        matrix = np.zeros((len(X), self.model_.shape_fit_[0]))  # libsvm reads only the support vectors' columns
        matrix[:, self.model_.support_] = self._kernel(X, self.support_vectors_)
        return matrix

    def _kernel(self, A: Array, B: Array) -> Array:
        matrix = A @ B.T
        if self.kernel == "rbf":
            matrix -= 0.5 * np.einsum("ij,ij->i", A, A)[:, None]
            matrix -= 0.5 * np.einsum("ij,ij->i", B, B)
            matrix *= 2 * self.gamma_
            np.exp(np.minimum(matrix, 0, out=matrix), out=matrix)
        elif self.kernel != "linear":
            degree, constant = self._polynomial
            matrix *= self.gamma_
            matrix += constant
            for row in range(0, len(matrix), 64):  # by multiplying: a general power is many times slower
                base = matrix[row : row + 64].copy()
                for _ in range(degree - 1):
                    matrix[row : row + 64] *= base
        return matrix
