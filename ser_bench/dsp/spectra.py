"""Spectra and mel bands, shared by the extractors. They follow librosa's conventions."""

import functools

import numpy as np
import scipy.fft

from ser_bench.core.arrays import Array


def magnitudes(framed: Array, window: str = "hann", n_fft: int | None = None) -> Array:
    """The magnitude spectrum of each row."""
    tapered = framed * taper(window, framed.shape[1])
    return np.abs(scipy.fft.rfft(tapered, n_fft))


@functools.cache
def taper(name: str, size: int) -> Array:
    """A periodic Hann window, or a symmetric Hamming window."""
    window = np.hanning(size + 1)[:-1] if name == "hann" else np.hamming(size)
    return window.astype(np.float32)


@functools.cache
def mel_filters(rate: int, n_fft: int, bands: int) -> Array:
    """Slaney's mel filters, one a column. Made here because importing librosa's takes over a second."""
    step = np.log(6.4) / 27  # the scale is linear up to 1 kHz, which is mel 15, and logarithmic above
    mels = np.linspace(0, 15 + np.log(rate / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(n_fft, 1 / rate)
    triangles = np.stack([np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(bands)], axis=1)
    return (triangles * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


def decibels(power: Array, *, overwrite: bool = False) -> Array:
    """Power in dB, floored 80 dB below its peak."""
    level = np.maximum(power, 1e-10, out=power if overwrite else None)
    np.log10(level, out=level)
    level *= 10
    return np.maximum(level, level.max() - 80, out=level)


def cepstra(band_power: Array, count: int) -> Array:
    """The first `count` coefficients of each row. They overwrite `band_power`, which is large for a long clip."""
    level = decibels(band_power, overwrite=True)
    return scipy.fft.dct(level, norm="ortho", overwrite_x=True)[:, :count]
