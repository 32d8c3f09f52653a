"""Gram matrices and their eigenpairs, for the projections and for ridge regression."""

import numpy as np
import scipy.linalg

from ser_bench.core.arrays import Array


def centred_gram(X: Array, mean: Array, factors: Array | None = None) -> Array:
    """The smaller Gram matrix of the centred rows, each times its factor: of the rows if `X` is wider than long."""
    wide = X.shape[1] > len(X)
    side = min(X.shape)
    gram = np.zeros((side, side))
    size = gram_block_size(side)
    for start in range(0, max(X.shape), size):  # in parts, so that no second copy of the features is held
        part = slice(start, start + size)
        rows, columns = (slice(None), part) if wide else (part, slice(None))
        block = X[rows, columns] - mean[columns]
        if factors is not None:
            block *= factors[rows, None]
        gram += block @ block.T if wide else block.T @ block
        del block  # before the next one is made
    return gram


def gram_block_size(side: int) -> int:
    """The rows, or columns of a wide matrix, that `centred_gram` takes at a time."""
    return max(1024, side)


def largest_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    """`count` eigenvalues in falling order, and their vectors, one a row."""
    size = len(matrix)
    if 5 * count <= size:
        # SciPy finds a few at a third of the cost of all. It holds the GIL, so NumPy does the longer jobs.
        wanted = size - count, size - 1
        values, vectors = scipy.linalg.eigh(matrix, subset_by_index=wanted, check_finite=False)
        if len(values) == count:  # LAPACK can return fewer where many eigenvalues are equal
            return values[::-1], vectors.T[::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors.T[::-1][:count]
