"""Splits within the training rows."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.errors import InputError


def assign_folds(y: Array, groups: Array | None, folds: int, seed: int) -> Array:
    """A fold for each row, with each group in one fold. Groups of a single label are stratified by it."""
    _, first, member = np.unique(
        np.arange(len(y)) if groups is None else groups, return_index=True, return_inverse=True
    )
    if len(first) < 2:
        raise InputError("An inner split needs two training speakers or more. Use split: stratified, or more speakers.")
    order = np.random.default_rng(seed).permutation(len(first))
    if np.array_equal(y[first][member], y):
        order = order[np.argsort(y[first][order], kind="stable")]
    return (np.argsort(order) % folds)[member]


def validation_rows(y: Array, groups: Array | None, share: float, seed: int) -> Array:
    """A mask of about `share` of the rows."""
    return assign_folds(y, groups, round(1 / share), seed) == 0
