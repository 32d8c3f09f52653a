"""Spread statistics of frame-level tracks (Abdulmohsin, Abdul Wahab and Abdul Hossen, 2021, section 4.2).

The paper names its feature families without defining them, so each track is a reconstruction.
"""

import functools

import numpy as np
import scipy.fft

from ser_bench.core.arrays import Array
from ser_bench.dsp.spectra import cepstra, frames, magnitudes, mel_filters, taper
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting

DEGREES = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3, 3.5, 4)
_RATE, _FRAME, _HOP, _FFT, _BANDS = 16_000, 512, 160, 1024, 32
_FOURIER_BANDS, _HAAR_LEVELS = 8, 5
_LAGS = slice(_RATE // 500, _RATE // 60)  # pitch from 60 to 500 Hz
_SINGLE = (
    "entropy",
    "zcr",
    "zcr_deviation",
    "energy",
    "energy_deviation",
    "harmonic_ratio",
    "pitch",
    "loudness",
)


@component
class SdStats(Extractor):
    """For each of 73 tracks: mean, SD, and the share of frames within k SD below and above the mean, for 14 k.

    That is 2,190 features. The tracks come from 32 ms frames every 10 ms, at 16 kHz: spectral entropy,
    zero-crossing rate and energy with their frame-to-frame changes, harmonic ratio, pitch, loudness,
    8 Fourier bands, 5 Haar levels, and gammatone and mel cepstra with their changes over time.
    """

    cepstra: int = setting(13, "Coefficients in each of the four cepstral families.", ge=1, le=_BANDS)

    fixed_rate = _RATE

    def names(self) -> list[str]:
        tracks = [
            *_SINGLE,
            *(f"fourier{i}" for i in range(_FOURIER_BANDS)),
            *(f"haar{i + 1}" for i in range(_HAAR_LEVELS)),
        ]
        tracks += [
            f"{family}{i}" for family in ("gtcc", "mfcc", "gtcc_delta", "mfcc_delta") for i in range(self.cepstra)
        ]
        statistics = ["mean", "sd", *(f"{side}_{k}sd" for side in ("below", "above") for k in DEGREES)]
        return [f"{track}_{statistic}" for track in tracks for statistic in statistics]

    def extract(self, samples: Array, rate: int) -> Array:
        return spread_statistics(self.tracks(samples)).ravel()

    def tracks(self, samples: Array) -> Array:
        """One row a frame, one column a track."""
        framed = frames(samples, _FRAME, _HOP)
        power = magnitudes(framed, n_fft=_FFT) ** 2  # padded, so that its inverse is a linear autocorrelation
        share = power / (power.sum(axis=1, keepdims=True) + 1e-20)
        entropy = -np.einsum("ij,ij->i", share, np.log(share + 1e-20))
        signs = framed < 0
        crossings = np.count_nonzero(signs[:, 1:] != signs[:, :-1], axis=1) / _FRAME
        energy = _mean_square(framed)
        lags = scipy.fft.dct(power, type=1)
        periodicity = lags[:, _LAGS] / (lags[:, :1] + 1e-20)
        best = periodicity.argmax(axis=1)
        ratio = np.clip(periodicity.max(axis=1) / _window_lags()[best], 0, 1)
        pitch = np.where(ratio > 0.5, _RATE / (best + _LAGS.start), 0)
        gammatone = power @ _gammatone_filters()
        loudness = (gammatone**0.23).sum(axis=1)  # Zwicker's exponent for specific loudness
        fourier = np.log(power[:, 1:].reshape(len(power), _FOURIER_BANDS, -1).sum(axis=2) + 1e-10)
        haar, level = [], framed
        for _ in range(_HAAR_LEVELS):
            haar.append(np.log(_mean_square(level[:, ::2] - level[:, 1::2]) + 1e-10))
            level = (level[:, ::2] + level[:, 1::2]) / 2
        both = np.hstack(
            [cepstra(bands, self.cepstra) for bands in (gammatone, power @ mel_filters(_RATE, _FFT, _BANDS))]
        )
        single = entropy, crossings, _change(crossings), energy, _change(energy), ratio, pitch, loudness
        return np.column_stack([*single, fourier, *haar, both, _change(both)])


def spread_statistics(tracks: Array) -> Array:
    """One row a track: mean, SD, the shares within each degree below the mean, then those above."""
    mean, sd = tracks.mean(axis=0), tracks.std(axis=0)
    z = (tracks - mean) / np.where(sd > 0, sd, 1)
    # Every degree is a whole number of quarters, so one histogram in quarters of an SD gives them all.
    quarters = np.minimum(np.ceil(4 * np.abs(z)), 17).astype(int) + 18 * (z >= 0) + 36 * np.arange(len(mean))
    within = np.bincount(quarters.ravel(), minlength=36 * len(mean)).reshape(-1, 2, 18).cumsum(axis=2)
    shares = within[:, :, [int(4 * k) for k in DEGREES]].reshape(len(mean), -1) / len(tracks)
    return np.column_stack([mean, sd, shares])


def _mean_square(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows) / rows.shape[1]


def _change(track: Array) -> Array:
    return np.diff(track, axis=0, prepend=track[:1])


@functools.cache
def _window_lags() -> Array:
    """The window's own autocorrelation, which a frame's is divided by (Boersma, 1993)."""
    window = taper("hann", _FRAME)
    return np.correlate(window, window, "full")[_FRAME - 1 :][_LAGS] / (window @ window)


@functools.cache
def _gammatone_filters() -> Array:
    """Power responses of fourth-order gammatone filters, evenly spaced in ERB (Glasberg and Moore, 1990)."""
    centres = (np.geomspace(1 + 0.00437 * 50, 1 + 0.00437 * 7500, _BANDS) - 1) / 0.00437
    widths = 1.019 * 24.7 * (1 + 0.00437 * centres)
    hertz = np.fft.rfftfreq(_FFT, 1 / _RATE)[:, None]
    return ((1 + ((hertz - centres) / widths) ** 2) ** -4).astype(np.float32)
