"""Wavelet sub-bands, shared by the wavelet extractors."""

import functools
from typing import Any

import numpy as np
import pywt

from ser_bench.arrays import Array
from ser_bench.errors import choose
from ser_bench.kernels import kernel


@functools.cache
def wavelet_named(name: str) -> Any:
    return pywt.Wavelet(choose(name, pywt.wavelist(kind="discrete"), "there is no wavelet"))


def split(signal: Array, wavelet: str) -> tuple[Array, Array]:
    """One level of the transform: the approximation and the detail."""
    filters = wavelet_named(wavelet)
    return _haar(np.ascontiguousarray(signal)) if filters.dec_len == 2 else pywt.dwt(np.asarray(signal, float), filters)


@kernel
def _haar(signal: Array) -> tuple[Array, Array]:
    """PyWavelets' general convolution is several times slower on the paper's two-tap filter."""
    pairs, size = len(signal) // 2, (len(signal) + 1) // 2
    low, high = np.empty(size), np.empty(size)
    low[-1], high[-1] = signal[-1] * 2 * 0.5**0.5, 0.0  # an odd last sample pairs with its mirror image
    for i in range(pairs):
        even, odd = np.float64(signal[2 * i]), np.float64(signal[2 * i + 1])
        low[i], high[i] = (even + odd) * 0.5**0.5, (even - odd) * 0.5**0.5
    return low, high
