"""Principal components."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn.utils.extmath import randomized_svd

from ser_bench.core.algebra import centred_gram, largest_eigenpairs
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.selectors.base import Projection
from ser_bench.settings import component, setting

_LARGEST_EXACT = 2000


@component
class Pca(Projection):
    """Project on the principal components.

    The solution is exact, unless both clips and features number over 2,000 and few components are
    wanted. Then it is scikit-learn's randomised one.
    """

    components: Annotated[int, Field(ge=0)] | Annotated[float, Field(gt=0, lt=1)] = setting(
        50, "At most this many, or the share of variance to explain. 0 empties a union's branch."
    )
    whiten: bool = setting(False, "Scale each component to unit variance.")
    random_state: int = 0

    @property
    def traits(self) -> Traits:
        return Traits(rescales=self.whiten)

    def _fit(self, X: Array, y: Any) -> None:
        self.mean_ = X.mean(axis=0)
        axes, squares = principal_axes(X, self.mean_, self.components, self.random_state)
        self.explained_variance_ = squares / (len(X) - 1)
        self.components_ = axes / np.sqrt(self.explained_variance_)[:, None] if self.whiten else axes


def principal_axes(X: Array, mean: Array, wanted: float, seed: int) -> tuple[Array, Array]:
    """Unit axes, one a row, and the sum of squares along each. Directions without variance are left out."""
    n, d = X.shape
    if wanted == 0:
        return np.empty((0, d)), np.empty(0)
    dual = False
    if min(n, d) > _LARGEST_EXACT and 1 <= wanted < min(n, d) / 5:
        _, singular, vectors = randomized_svd(X - mean, int(wanted), random_state=seed)
        squares = singular**2
    else:
        dual = n < d  # the smaller of the two Gram matrices has the same eigenvalues
        gram = centred_gram(X, mean)
        squares, vectors = largest_eigenpairs(gram, len(gram) if wanted < 1 else min(int(wanted), len(gram)))
    if wanted < 1:
        wanted = np.searchsorted(np.cumsum(squares), wanted * squares.sum(), side="right") + 1.0
    count = min(int(wanted), n - 1, d)
    if squares[count - 1] <= 1e-10 * squares[0]:
        # Squaring loses the small directions of unscaled features; the SVD of the rows keeps them.
        return _by_svd(X - mean, count)
    axes = np.ascontiguousarray(vectors[:count])
    if dual:
        axes = (axes @ X - np.outer(axes.sum(axis=1), mean)) / np.sqrt(squares[:count, None])
    return _signed(axes), squares[:count]


def _by_svd(centred: Array, wanted: int) -> tuple[Array, Array]:
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    count = min(wanted, int(np.count_nonzero(singular > singular[0] * max(centred.shape) * np.finfo(float).eps)))
    return _signed(axes[:count]), singular[:count] ** 2


def _signed(axes: Array) -> Array:
    """Each axis with its largest loading positive, as in scikit-learn."""
    return axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
