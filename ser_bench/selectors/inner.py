"""Splits within the training rows."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.errors import InputError


def assign_folds(y: Array, groups: Array | None, folds: int, seed: int) -> Array:
    """A fold for each row, with each group in one fold. Groups of a single label are stratified by it."""
    if groups is None:
        groups = np.arange(len(y))
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    if len(first_rows) < 2:
        raise InputError("An inner split needs two training speakers or more. Use split: stratified, or more speakers.")
    order = np.random.default_rng(seed).permutation(len(first_rows))
    group_labels = y[first_rows]
    if np.array_equal(group_labels[group_of_row], y):
        by_label = np.argsort(group_labels[order], kind="stable")
        order = order[by_label]
    fold_of_group = np.argsort(order) % folds
    return fold_of_group[group_of_row]


def validation_rows(y: Array, groups: Array | None, share: float, seed: int) -> Array:
    """A mask of about `share` of the rows."""
    return assign_folds(y, groups, round(1 / share), seed) == 0
