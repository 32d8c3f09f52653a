"""Frames, spectra and mel bands, shared by the extractors. They follow librosa's conventions."""

import functools

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ser_bench.core.arrays import Array


def frames(samples: Array, size: int, hop: int) -> Array:
    """A view with one centred frame a row."""
    padded = np.zeros(len(samples) + size, dtype=samples.dtype)
    padded[size // 2 : size // 2 + len(samples)] = samples
    return sliding_window_view(padded, size)[::hop]


def magnitudes(framed: Array, window: str = "hann", n_fft: int | None = None) -> Array:
    """The magnitude spectrum of each row."""
    return np.abs(scipy.fft.rfft(framed * taper(window, framed.shape[1]), n_fft))


@functools.cache
def taper(name: str, size: int) -> Array:
    """A periodic Hann window, or a symmetric Hamming window."""
    return (np.hanning(size + 1)[:-1] if name == "hann" else np.hamming(size)).astype(np.float32)


@functools.cache
def mel_filters(rate: int, n_fft: int, bands: int) -> Array:
    """Slaney's mel filters, one a column. Made here because importing librosa's takes over a second."""
    step = np.log(6.4) / 27  # the scale is linear up to 1 kHz, which is mel 15, and logarithmic above
    mels = np.linspace(0, 15 + np.log(rate / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(n_fft, 1 / rate)
    triangles = np.stack([np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(bands)], axis=1)
    return (triangles * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


def decibels(power: Array) -> Array:
    """Power in dB, floored 80 dB below its peak."""
    level = 10 * np.log10(np.maximum(power, 1e-10))
    return np.maximum(level, level.max() - 80)


def cepstra(band_power: Array, count: int) -> Array:
    return scipy.fft.dct(decibels(band_power), norm="ortho")[:, :count]


def pre_emphasize(samples: Array, factor: float = 0.97) -> Array:
    return np.append(samples[:1], samples[1:] - factor * samples[:-1])
