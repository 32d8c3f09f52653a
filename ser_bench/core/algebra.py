"""Gram matrices and their eigenpairs, for the projections and for ridge regression."""

import ctypes
import functools
from typing import Any

import numpy as np
from scipy.linalg import cython_lapack

from ser_bench.core.arrays import Array

_ARGUMENTS = 21  # of dsyevr


def centred_gram(X: Array, mean: Array, factors: Array | None = None) -> Array:
    """The smaller Gram matrix of the centred rows, each times its factor: of the rows if `X` is wider than long."""
    wide = X.shape[1] > len(X)
    gram, size = None, max(1024, min(X.shape))
    for start in range(0, max(X.shape), size):  # in parts, so that no second copy of the features is held
        part = slice(start, start + size)
        block = X[:, part] - mean[part] if wide else X[part] - mean
        if factors is not None:
            block *= (factors if wide else factors[part])[:, None]
        product = block @ block.T if wide else block.T @ block
        gram = product if gram is None else np.add(gram, product, out=gram)
    return np.asarray(gram)


def largest_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    """`count` eigenvalues in falling order, and their vectors, one a row.

    NumPy can only find them all, at up to three times the cost. SciPy's `eigh` holds the GIL, so folds would take
    turns. This calls the same LAPACK routine through the table that SciPy offers to compiled code.
    """
    n = len(matrix)
    if 5 * count <= n:
        values, vectors, found, failed = np.empty(n), np.empty((count, n)), _integer(0), _integer(0)
        size, unused = _integer(n), np.zeros(1)
        task = np.array(b"V"), np.array(b"I"), np.array(b"L")  # vectors too, chosen by index, from the lower half
        given = size, np.array(matrix, float, order="C"), size, unused, unused, _integer(n - count + 1), size, unused
        results = found, values, vectors, size, np.empty(2 * n, np.intc)
        space = np.empty(70 * n), _integer(70 * n), np.empty(10 * n, np.intc), _integer(10 * n)
        _dsyevr()(*(array.ctypes.data for array in (*task, *given, *results, *space, failed)))
        if not failed and found == count:
            return values[:count][::-1], vectors[::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors.T[::-1][:count]


def _integer(value: int) -> Array:
    return np.array(value, np.intc)


@functools.cache
def _dsyevr() -> Any:
    capsule, api = cython_lapack.__pyx_capi__["dsyevr"], ctypes.pythonapi
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))(capsule)
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * _ARGUMENTS)(pointer(capsule, name))
