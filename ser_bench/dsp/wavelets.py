"""Wavelet sub-bands, shared by the wavelet extractors.

A band is named by its path, as in PyWavelets: "ad" is the detail of the approximation, and "" is the clip.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pywt

from ser_bench.audio.waveform import Sliceable, is_one_block
from ser_bench.core.arrays import Array
from ser_bench.errors import choose
from ser_bench.runtime.kernels import kernel

BLOCK_SAMPLES = 2**17


@functools.cache
def wavelet_named(name: str) -> Any:
    return pywt.Wavelet(choose(name, pywt.wavelist(kind="discrete"), "there is no wavelet"))


def band_blocks(samples: Sliceable, rate: int, wavelet: str, paths: tuple[str, ...]) -> Iterator[list[Array]]:
    """For each block of the clip, its part of each band. Joined, the parts are the bands of the whole clip."""
    if is_one_block(len(samples), rate):
        yield _bands(samples[:], wavelet, paths)
        return
    # A coefficient depends on earlier samples alone, so a block needs only a run-up, which is dropped again.
    stride = 2 ** max(map(len, paths))
    run_up = 2 * wavelet_named(wavelet).dec_len * stride
    size = max(BLOCK_SAMPLES // stride * stride, 4 * run_up)
    for start in range(0, len(samples), size):
        dropped = min(run_up, start)
        is_last = start + size >= len(samples)
        bands = _bands(samples[start - dropped : start + size], wavelet, paths)
        parts = []
        for path, band in zip(paths, bands):
            step = 2 ** len(path)
            stop = len(band) if is_last else (dropped + size) // step
            parts.append(band[dropped // step : stop])
        yield parts


def band_length(length: int, wavelet: str, path: str) -> int:
    """Each split extends its input by the filter's taps less one, and keeps every second value."""
    step = 2 ** len(path)
    extension = wavelet_named(wavelet).dec_len - 1
    return (length + (step - 1) * extension) // step


def _bands(samples: Array, wavelet: str, paths: tuple[str, ...]) -> list[Array]:
    tree = {"": samples}
    for parent in _ancestors(paths):
        band = tree[parent] if parent in paths else tree.pop(parent)
        tree[parent + "a"], tree[parent + "d"] = _split(band, wavelet)
    return [tree[path] for path in paths]


@functools.cache
def _ancestors(paths: tuple[str, ...]) -> list[str]:
    """The bands that must be split, each after its own parent."""
    return sorted({path[:depth] for path in paths for depth in range(len(path))})


def _split(signal: Array, wavelet: str) -> tuple[Array, Array]:
    """One level of the transform: the approximation and the detail."""
    filters = wavelet_named(wavelet)
    if filters.dec_len > 2:
        return pywt.dwt(np.asarray(signal, float), filters)
    # Allocated by NumPy, which asks for huge pages; numba's arrays fault in page by page.
    low, high = np.empty((2, (len(signal) + 1) // 2))
    _haar(np.ascontiguousarray(signal), low, high)
    return low, high


@kernel
def _haar(signal: Array, low: Array, high: Array) -> None:
    """PyWavelets' general convolution is several times slower on the paper's two-tap filter."""
    low[-1], high[-1] = signal[-1] * 2 * 0.5**0.5, 0.0  # an odd last sample pairs with its mirror image
    for i in range(len(signal) // 2):
        even, odd = np.float64(signal[2 * i]), np.float64(signal[2 * i + 1])
        low[i], high[i] = (even + odd) * 0.5**0.5, (even - odd) * 0.5**0.5
