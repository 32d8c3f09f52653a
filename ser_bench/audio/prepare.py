"""Rate, silence, level and length."""

import math

import numpy as np

from ser_bench.audio.waveform import Waveform
from ser_bench.core.arrays import Array
from ser_bench.core.sections import Audio

_SHORTEST_TRIM = 0.25  # seconds: more than any extractor needs
_TRIM_WINDOW = 0.025  # seconds
_PEAK, _RMS = 0.99, 0.05


def prepare(samples: Array, rate: int, audio: Audio) -> tuple[Array, int]:
    """`prepared`, for samples that are in memory."""
    waveform = prepared(Waveform.of(samples, rate), audio)
    return waveform.samples(), waveform.rate


def prepared(waveform: Waveform, audio: Audio) -> Waveform:
    waveform = waveform.resampled(audio.rate or waveform.rate)
    if audio.trim or audio.normalize != "none":
        waveform = waveform.held()
    if audio.trim:
        waveform = _trimmed(waveform, audio.trim_db)
    if audio.normalize != "none":
        waveform = _normalized(waveform, audio.normalize)
    return with_length(waveform, audio.length)


def with_length(waveform: Waveform, seconds: float | None) -> Waveform:
    return waveform if seconds is None else waveform.cut(0, round(seconds * waveform.rate))


def _trimmed(waveform: Waveform, decibels: float) -> Waveform:
    """Without the windows at either end that are `decibels` below the loudest."""
    window = round(_TRIM_WINDOW * waveform.rate)
    energies = _window_energies(waveform, window)
    loud = np.flatnonzero(energies >= energies.max() * 10 ** (-decibels / 10))
    shortest = round(_SHORTEST_TRIM * waveform.rate)
    latest_start = max(waveform.length - shortest, 0)
    start = min(int(loud[0]) * window, latest_start)
    stop = max(int(loud[-1] + 1) * window, start + shortest)
    return waveform.cut(start, min(stop, waveform.length))


def _window_energies(waveform: Waveform, window: int) -> Array:
    energies = np.zeros(math.ceil(waveform.length / window))
    position = 0
    for block in waveform.blocks():
        first, begun = divmod(position, window)  # a window may begin in one block and end in the next
        starts = np.maximum(np.arange(-begun, len(block), window), 0)
        energies[first : first + len(starts)] += np.add.reduceat(np.square(block, dtype=float), starts)
        position += len(block)
    return energies


def _normalized(waveform: Waveform, measure: str) -> Waveform:
    if measure == "peak":
        wanted = _PEAK
        level = max(float(np.abs(block).max()) for block in waveform.blocks())
    else:
        wanted = _RMS
        energy = sum(np.square(block, dtype=float).sum() for block in waveform.blocks())
        level = math.sqrt(energy / waveform.length)
    return waveform.scaled(wanted / level) if level > 0 else waveform
