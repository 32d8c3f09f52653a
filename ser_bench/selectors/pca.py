"""Principal components."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn.utils.extmath import randomized_svd

from ser_bench.core.algebra import centred_gram, gram_block_size, largest_eigenpairs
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

    def memory(self, rows: int, features: int) -> int:
        return principal_axes_memory(rows, features, self.components)

    def _fit(self, X: Array, y: Any) -> None:
        self.mean_ = X.mean(axis=0)
        axes, squares = principal_axes(X, self.mean_, self.components, self.random_state)
        self.explained_variance_ = squares / (len(X) - 1)
        if self.whiten:
            axes = axes / np.sqrt(self.explained_variance_)[:, None]
        self.components_ = axes


def principal_axes(X: Array, mean: Array, wanted: float, seed: int) -> tuple[Array, Array]:
    """Unit axes, one a row, and the sum of squares along each. Directions without variance are left out."""
    n, d = X.shape
    if wanted == 0:
        return np.empty((0, d)), np.empty(0)
    dual = False
    if _is_randomised(min(n, d), wanted):
        _, singular, vectors = randomized_svd(X - mean, int(wanted), random_state=seed)
        squares = singular**2
    else:
        dual = n < d  # the smaller of the two Gram matrices has the same eigenvalues
        gram = centred_gram(X, mean)
        squares, vectors = largest_eigenpairs(gram, _pairs_needed(len(gram), wanted))
    if wanted < 1:
        to_explain = wanted * squares.sum()
        wanted = np.searchsorted(np.cumsum(squares), to_explain, side="right") + 1.0
    count = min(int(wanted), n - 1, d)
    if squares[count - 1] <= 1e-10 * squares[0]:
        # Squaring loses the small directions of unscaled features; the SVD of the rows keeps them.
        return _by_svd(X - mean, count)
    axes = np.ascontiguousarray(vectors[:count])
    if dual:
        loadings = axes @ X - np.outer(axes.sum(axis=1), mean)
        axes = loadings / np.sqrt(squares[:count, None])
    return _signed(axes), squares[:count]


def principal_axes_memory(rows: int, features: int, wanted: float) -> int:
    """The bytes that `principal_axes` needs, unless the features are so unequal in scale that it takes their SVD."""
    if wanted == 0:
        return 0
    side, length = sorted((rows, features))
    if _is_randomised(side, wanted):
        return 8 * rows * features + 4 * 8 * length * (int(wanted) + 10)  # the centred rows, and the sketches
    count = _pairs_needed(side, wanted)
    block = side * min(gram_block_size(side), length)
    summing = 2 * side**2 + block
    solving = 2 * side**2 if 5 * count <= side else 5 * side**2
    # How many components explain a share of the variance is not known beforehand, so half of them are counted.
    axes = 4 * features * (count if wanted >= 1 else count // 2)
    return 8 * max(summing, solving, side**2 + axes)


def _is_randomised(side: int, wanted: float) -> bool:
    return side > _LARGEST_EXACT and 1 <= wanted < side / 5


def _pairs_needed(side: int, wanted: float) -> int:
    """A share of the variance can be found only from all eigenvalues."""
    return side if wanted < 1 else min(int(wanted), side)


def _by_svd(centred: Array, wanted: int) -> tuple[Array, Array]:
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    rounding = singular[0] * max(centred.shape) * np.finfo(float).eps
    rank = int(np.count_nonzero(singular > rounding))
    count = min(wanted, rank)
    return _signed(axes[:count]), singular[:count] ** 2


def _signed(axes: Array) -> Array:
    """Each axis with its largest loading positive, as in scikit-learn."""
    places = np.abs(axes).argmax(axis=1, keepdims=True)
    largest = np.take_along_axis(axes, places, axis=1)
    return axes * np.sign(largest)
