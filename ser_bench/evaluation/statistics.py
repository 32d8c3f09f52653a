"""Intervals and paired tests that treat a speaker, or a clip, as the independent unit."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import betainc, stdtr, stdtrit

from ser_bench.core.arrays import Array

Score = Callable[[Array], Array]  # a score in 0..1, from tallies that are summed over their units


def interval(score: Score, tallies: Array, clips: int) -> list[float]:
    """A 95% interval from `tallies` whose second axis is the unit, for many units of like size.

    Units are left out one at a time (the jackknife). The variance that this gives sets the sample size
    of a Wilson interval, with Student's t for the number of units.
    """
    units = tallies.shape[1]
    if units < 2:
        return [0.0, 1.0]
    size = _effective_size(score, tallies) or clips
    return _wilson(float(score(tallies.sum(axis=1))), size, units - 1)


def speaker_interval(score: Score, by_speaker: Array, by_clip: Array, weights: Array, decisions: int) -> list[float]:
    """As `interval`, for speakers. `weights` are their parts in the score, which counts `decisions` answers.

    A few speakers can agree by luck, and their variance is then near zero. So the sample size is never
    more than the clips would give if they were independent.
    """
    if by_speaker.shape[1] < 2:
        return [0.0, 1.0]
    of_speakers = _effective_size(score, by_speaker) or math.inf
    of_clips = _effective_size(score, by_clip) or by_clip.shape[1]
    size = min(of_speakers, of_clips, decisions)
    return _wilson(float(score(by_speaker.sum(axis=1))), size, _degrees_of_freedom(weights))


def paired_test(first: Array, second: Array, weights: Array, units: Array) -> float:
    """The two-sided p-value that two methods have the same weighted share of hits on the same clips.

    It is a t-test with each unit's clips summed, so that clips of one speaker do not count as independent.
    Its error is never less, nor its p-value lower, than independent clips would give.
    """
    gaps = weights * (first.astype(float) - second) / weights.sum()
    unit_gaps, unit_shares = np.bincount(units, gaps), np.bincount(units, weights) / weights.sum()
    gap = gaps.sum()
    if len(unit_gaps) < 2 or abs(gap) < 1e-12:
        return 1.0
    left_out = (gap - unit_gaps) / (1 - unit_shares)
    variance = max(_jackknife_variance(left_out), np.square(gaps).sum())
    p_value = 2 * stdtr(_degrees_of_freedom(unit_shares), -abs(gap) / np.sqrt(variance))
    return float(max(p_value, _sign_test(gaps)))


def holm(p_values: Array) -> Array:
    """Holm's correction for the number of tests."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def _jackknife_variance(left_out: Array) -> float:
    return (len(left_out) - 1) * float(left_out.var())


def _effective_size(score: Score, tallies: Array) -> float | None:
    """How many independent trials would give the score's variance. None if it has no variance to go by."""
    total = tallies.sum(axis=1)
    p = float(score(total))
    variance = _jackknife_variance(score(total[:, None] - tallies))
    return p * (1 - p) / variance if variance > 1e-15 and 0 < p < 1 else None


def _effective_count(weights: Array) -> float:
    """Kish's number of equal units that are worth as much as these."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _degrees_of_freedom(weights: Array) -> float:
    """Where a few units outweigh the rest, the variance rests on those few."""
    return min(len(weights) - 1, _effective_count(weights))


def _wilson(p: float, size: float, degrees_of_freedom: float) -> list[float]:
    k = float(stdtrit(degrees_of_freedom, 0.975)) ** 2 / size
    centre = (p + k / 2) / (1 + k)
    half = math.sqrt(k * p * (1 - p) + k**2 / 4) / (1 + k)
    return [max(centre - half, 0.0), min(centre + half, 1.0)]


def _sign_test(gaps: Array) -> float:
    """McNemar's exact test on the clips where the methods differ. Unequal gaps count as fewer, equal ones."""
    sizes = np.abs(gaps)
    count = _effective_count(sizes)
    wins = count * (1 + abs(gaps.sum()) / sizes.sum()) / 2
    binomial_tail = betainc(wins, count - wins + 1, 0.5)
    return min(2 * float(binomial_tail), 1.0)
