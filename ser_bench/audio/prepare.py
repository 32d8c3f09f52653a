"""Rate, silence, level and length."""

import numpy as np
import soxr

from ser_bench.core.arrays import Array
from ser_bench.core.sections import Audio

_SHORTEST_TRIM = 0.25  # seconds: more than any extractor needs


def prepare(samples: Array, rate: int, audio: Audio) -> tuple[Array, int]:
    target = audio.rate or rate
    samples = resample(samples, rate, target)
    if audio.trim:
        samples = trim(samples, target, audio.trim_db)
    if audio.normalize != "none" and (peak := float(np.abs(samples).max())) > 0:
        rms = float(np.sqrt(np.mean(np.square(samples, dtype=float))))
        samples = samples * (0.99 / peak if audio.normalize == "peak" else 0.05 / rms)
    return fix_length(samples, target, audio.length), target


def resample(samples: Array, rate: float, target: float) -> Array:
    return samples if rate == target else soxr.resample(samples, rate, target, "HQ")


def trim(samples: Array, rate: int, decibels: float) -> Array:
    """Drop the 25 ms blocks at either end that are `decibels` below the loudest."""
    size = round(0.025 * rate)
    power = np.add.reduceat(np.square(samples, dtype=float), np.arange(0, len(samples), size))
    loud = np.flatnonzero(power >= power.max() * 10 ** (-decibels / 10))
    start, stop = loud[0] * size, min((loud[-1] + 1) * size, len(samples))
    shortest = round(_SHORTEST_TRIM * rate)
    start = max(min(start, len(samples) - shortest), 0)
    return samples[start : max(stop, start + shortest)]


def fix_length(samples: Array, rate: int, seconds: float | None) -> Array:
    if seconds is None:
        return samples
    size = round(seconds * rate)
    return np.pad(samples[:size], (0, max(size - len(samples), 0)))
