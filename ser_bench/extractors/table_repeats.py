"""Rows of a feature table that repeat another row with fewer digits."""

import numpy as np

from ser_bench.core.arrays import Array

_LEAST_FRACTIONS = 8  # rows with fewer values that are not whole numbers can be equal by chance
_COLUMNS_SEARCHED = 6
_NEAR = 0.05  # standard deviations
_SIX_DIGITS = 1e-5


def rounded_repeats(values: Array) -> list[tuple[int, int]]:
    """Each rounded row, with the row that it repeats."""
    rows = np.flatnonzero(np.isfinite(values.sum(axis=1, dtype=float)))
    if len(rows) < 2 or values.shape[1] < _LEAST_FRACTIONS:
        return []
    from scipy.spatial import KDTree

    spread = values[rows[:: 1 + len(rows) // 500]].std(axis=0, dtype=float)
    widest = np.argsort(spread)[-_COLUMNS_SEARCHED:]  # rounding moves these least
    scaled = values[np.ix_(rows, widest)] / np.where(spread[widest] > 0, spread[widest], 1)
    points, firsts, point_of = np.unique(scaled, axis=0, return_index=True, return_inverse=True)
    distances, neighbours = KDTree(points).query(points, k=[2], p=np.inf, distance_upper_bound=_NEAR)

    near = np.flatnonzero(np.isfinite(distances[:, 0]))
    pairs = [(rows[firsts[point]], rows[firsts[neighbours[point, 0]]]) for point in near]
    pairs += [(row, first) for row, first in zip(rows, rows[firsts[point_of]]) if row != first]
    repeats = {}
    for one, other in sorted({(min(pair), max(pair)) for pair in pairs}):
        if _rounds(values[other], values[one]):
            repeats[int(other)] = int(one)
        elif _rounds(values[one], values[other]):
            repeats[int(one)] = int(other)
    return list(repeats.items())


def _rounds(rounded: Array, exact: Array) -> bool:
    """Whether `rounded` is `exact` to some number of decimals, or to six significant digits."""
    gaps = np.abs(rounded - exact) - _SIX_DIGITS * np.abs(exact)
    if gaps.max() > 0.05 or np.count_nonzero(rounded % 1) < _LEAST_FRACTIONS:
        return False
    if gaps.max() <= 0:
        return True
    decimals = max(1, int(-np.log10(2 * gaps.max())))
    return any(np.allclose(rounded.astype(float).round(own), rounded, 1e-6, 0) for own in range(1, decimals + 1))
