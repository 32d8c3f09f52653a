"""The time-averaged librosa features of the filter and wrapper paper (PeerJ Computer Science, cs-3180, 2025)."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.spectra import cepstra, frames, magnitudes, mel_filters
from ser_bench.dsp.tonal import HOP, N_FFT, RATE, chroma, tonnetz
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting


@component
class Spectral(Extractor):
    """Zero-crossing rate, chroma, MFCC, RMS, mel power, centroid and tonnetz, averaged over time: 169 features.

    They are librosa's, with its default settings at 16 kHz, computed from one shared spectrogram.
    """

    mfcc: int = setting(20, "Cepstral coefficients.", ge=1, le=128)

    fixed_rate = RATE
    traits = Traits(libraries=("librosa",))

    def names(self) -> list[str]:
        sizes = {"zcr": 1, "chroma": 12, "mfcc": self.mfcc, "rms": 1, "mel": 128, "centroid": 1, "tonnetz": 6}
        return [f"{family}{i}" if size > 1 else family for family, size in sizes.items() for i in range(size)]

    def extract(self, samples: Array, rate: int) -> Array:
        framed = frames(samples, N_FFT, HOP)
        magnitude = magnitudes(framed)
        power = magnitude**2
        mel = power @ mel_filters(RATE, N_FFT, 128)
        rms = np.sqrt(np.einsum("ij,ij->i", framed, framed) / N_FFT)
        centroid = magnitude @ np.fft.rfftfreq(N_FFT, 1 / RATE) / np.maximum(magnitude.sum(axis=1), 1e-37)
        tracks = _crossing_rate(samples), chroma(power), cepstra(mel, self.mfcc), rms, mel, centroid
        return np.hstack([track.mean(axis=0, dtype=float) for track in (*tracks, tonnetz(samples, magnitude))])


def _crossing_rate(samples: Array) -> Array:
    negative = samples < -1e-10
    changes = np.flatnonzero(negative[1:] != negative[:-1])
    starts = np.arange(0, len(samples) + 1, HOP) - N_FFT // 2
    return (np.searchsorted(changes, starts + N_FFT - 1) - np.searchsorted(changes, starts)) / N_FFT
