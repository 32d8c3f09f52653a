"""Wavelet sub-bands, shared by the wavelet extractors."""

import functools
from typing import Any

import numpy as np
import pywt

from ser_bench.core.arrays import Array
from ser_bench.errors import choose
from ser_bench.runtime.kernels import kernel


@functools.cache
def wavelet_named(name: str) -> Any:
    return pywt.Wavelet(choose(name, pywt.wavelist(kind="discrete"), "there is no wavelet"))


def split(signal: Array, wavelet: str) -> tuple[Array, Array]:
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
