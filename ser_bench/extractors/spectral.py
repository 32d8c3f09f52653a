"""The time-averaged librosa features of the filter and wrapper paper (PeerJ Computer Science, cs-3180, 2025)."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.frames import Frames, frame_spans, joined
from ser_bench.dsp.spectra import cepstra, magnitudes, mel_filters
from ser_bench.dsp.tonal import HOP, N_FFT, RATE, chroma, tonnetz, tunings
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
        frames = Frames(samples, N_FFT, HOP)
        spectrogram = frames.transformed(magnitudes)
        chroma_tuning, tonnetz_tuning = tunings(spectrogram)
        tonal_centroid = _mean(tonnetz(samples, tonnetz_tuning))
        crossing_rate = _mean(_crossing_rate(samples, frames.count))
        rms = _mean(frames.track(_rms))
        measured = (_measures(magnitude, chroma_tuning) for magnitude in spectrogram)
        pitch_classes, mel, centroid = joined(measured, frames.count)
        mel_power = _mean(mel)  # before the cepstra overwrite it
        mfcc = _mean(cepstra(mel, self.mfcc))
        return np.hstack([crossing_rate, _mean(pitch_classes), mfcc, rms, mel_power, _mean(centroid), tonal_centroid])


def _mean(track: Array) -> Array:
    return track.mean(axis=0, dtype=float)


def _measures(magnitude: Array, tuning: float) -> tuple[Array, Array, Array]:
    """Chroma, mel power and the centroid."""
    power = magnitude**2
    mel = power @ mel_filters(RATE, N_FFT, 128)
    hertz = np.fft.rfftfreq(N_FFT, 1 / RATE)
    centroid = magnitude @ hertz / np.maximum(magnitude.sum(axis=1), 1e-37)
    return chroma(power, tuning), mel, centroid


def _rms(framed: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", framed, framed) / N_FFT)


def _crossing_rate(samples: Array, frame_count: int) -> Array:
    """Counted on the samples, as each lies in four frames, and the zeros past either end are no crossing."""
    crossings = np.empty(frame_count)
    for span in frame_spans(frame_count):
        starts = np.arange(span.start, span.stop) * HOP - N_FFT // 2
        first = max(starts[0], 0)
        negative = samples[first : starts[-1] + N_FFT] < -1e-10
        changes = first + np.flatnonzero(negative[1:] != negative[:-1])
        crossings[span] = np.searchsorted(changes, starts + N_FFT - 1) - np.searchsorted(changes, starts)
    return crossings / N_FFT
