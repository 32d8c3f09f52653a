"""Intervals and paired tests that treat a speaker, or a clip, as the independent unit."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtr, stdtrit

from ser_bench.arrays import Array


def interval(score: Callable[[Array], Array], tallies: Array, clips: int) -> list[float]:
    """A 95% interval for a score in 0..1, from `tallies` whose second axis is the unit.

    Units are left out one at a time (the jackknife). The variance that this gives sets the sample size
    of a Wilson interval, with Student's t for the number of units. A percentile bootstrap is too narrow
    for the ten or so speakers that these corpora have.
    """
    units = tallies.shape[1]
    if units < 2:
        return [0.0, 1.0]
    total = tallies.sum(axis=1)
    p = float(score(total))
    variance = (units - 1) * float(score(total[:, None] - tallies).var())
    size = p * (1 - p) / variance if variance > 1e-15 and 0 < p < 1 else clips
    k = float(stdtrit(units - 1, 0.975)) ** 2 / size
    centre, half = (p + k / 2) / (1 + k), np.sqrt(k * p * (1 - p) + k**2 / 4) / (1 + k)
    return [max(float(centre - half), 0.0), min(float(centre + half), 1.0)]


def paired_test(first: Array, second: Array, weights: Array, units: Array) -> float:
    """The two-sided p-value that two methods have the same weighted share of hits on the same clips.

    It is a t-test with each unit's clips summed, so that clips of one speaker do not count as independent.
    """
    gaps, shares = np.bincount(units, weights * (first.astype(float) - second)), np.bincount(units, weights)
    count, gap = len(gaps), gaps.sum()
    if count < 2 or abs(gap) < 1e-12:
        return 1.0
    error = np.sqrt(count / (count - 1) * np.square(gaps - gap * shares / shares.sum()).sum())
    if error < 1e-12:  # every unit agrees exactly: the sign test is all the evidence there is
        return 2.0 ** (1 - count)
    return float(2 * stdtr(count - 1, -abs(gap) / error))


def holm(p_values: Array) -> Array:
    """Holm's correction for the number of tests."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected
