"""Chroma and tonnetz as librosa defines them, with filters that are built once for each tuning.

librosa builds its constant-Q filters anew for each clip and octave, which is most of its time.
"""

import functools
from collections.abc import Iterable

import numpy as np
import scipy.fft

from ser_bench.audio.waveform import resample
from ser_bench.core.arrays import Array
from ser_bench.dsp.frames import Frames
from ser_bench.runtime.kernels import import_librosa

RATE, N_FFT, HOP = 16_000, 2048, 512
_OCTAVES, _PER_OCTAVE = 7, 36
_C1 = 440 * 2 ** (-45 / 12)
_STEPS = 100  # in which a tuning is told, from half a bin below the scale to half a bin above
_TINY = np.finfo(np.float32).tiny


class _Tuning:
    """How far the stronger half of the peaks from 150 Hz to 4 kHz lie from A440's scale, gathered block by block."""

    def __init__(self, per_octave: int) -> None:
        self.per_octave = per_octave
        self.steps: list[Array] = []
        self.heights: list[Array] = []

    def add(self, spectrum: Array) -> None:
        low, high = int(np.ceil(150 * N_FFT / RATE)), 4000 * N_FFT // RATE
        band = spectrum[:, low - 1 : high + 1]
        middle = band[:, 1:-1]
        strong = middle > 0.1 * spectrum.max(axis=1, keepdims=True)
        frame, place = np.nonzero(strong & (middle > band[:, :-2]) & (middle >= band[:, 2:]))
        left, peak, right = (band[frame, place + offset] for offset in range(3))
        slope = (right - left) / 2
        curvature = 2 * peak.astype(float) - (left + right)
        with np.errstate(divide="ignore", invalid="ignore"):  # a peak that is flat within rounding has no vertex
            shift = (slope / curvature).astype(np.float32)  # to the parabola's vertex
            hertz = ((place + low + shift) * RATE / N_FFT).astype(np.float32)
            self.heights.append(peak + 0.5 * slope * shift)
            self.steps.append(self._steps(hertz))

    def in_bins(self) -> float:
        if not any(map(len, self.heights)):
            return 0.0
        median = np.median(np.concatenate(self.heights), overwrite_input=True)
        votes = np.zeros(_STEPS, int)
        for steps, heights in zip(self.steps, self.heights):
            votes += np.bincount(steps[heights >= median], minlength=_STEPS)[:_STEPS]
        return int(votes.argmax()) * (1 / _STEPS) - 0.5 if votes.any() else 0.0

    def _steps(self, hertz: Array) -> Array:
        """The tuning that each peak votes for, or `_STEPS` for none. A byte each, as an hour has millions."""
        bins = self.per_octave * import_librosa().hz_to_octs(hertz)
        steps = np.floor((bins.astype(float) + 0.5) % 1 * _STEPS)
        return np.where(np.isfinite(steps), steps, _STEPS).astype(np.uint8)


def tunings(magnitudes: Iterable[Array]) -> tuple[float, float]:
    """For `chroma` and for `tonnetz`, from the blocks of a spectrogram."""
    of_power, of_magnitude = _Tuning(12), _Tuning(_PER_OCTAVE)
    for magnitude in magnitudes:
        of_power.add(magnitude**2)
        of_magnitude.add(magnitude)
    return of_power.in_bins(), of_magnitude.in_bins()


def chroma(power: Array, tuning: float) -> Array:
    """Twelve pitch classes a frame, each frame scaled to a peak of 1."""
    classes = power @ _chroma_filters(tuning)
    return classes / np.maximum(classes.max(axis=1, keepdims=True), _TINY)


def tonnetz(samples: Array, tuning: float) -> Array:
    """The tonal centroid of each frame (Harte, Sandler and Gasser, 2006), from a constant-Q chromagram."""
    bins = _constant_q(samples, tuning)
    classes = np.roll(bins, 1, axis=0).reshape(12, 3, -1).sum(axis=1).T  # three bins centred on each semitone
    shares = classes / np.maximum(classes.sum(axis=1, keepdims=True), _TINY)
    angles = np.outer(np.arange(12), [7 * np.pi / 6, 3 * np.pi / 2, 2 * np.pi / 3])  # fifths, minor and major thirds
    radii = [[1], [1], [0.5]]
    circles = np.stack([np.sin(angles), np.cos(angles)], axis=2) * radii
    return shares @ circles.reshape(12, 6)


def _constant_q(samples: Array, tuning: float) -> Array:
    """Magnitudes by bin and frame, summed over the octaves."""
    filters, weights = _constant_q_filters(tuning)
    size = 2 * (filters.shape[1] - 1)

    def response(framed: Array) -> Array:
        return np.abs(filters @ scipy.fft.rfft(framed).T).T

    count = Frames(samples, size, HOP).count  # a lower octave may have one frame more
    bins = np.zeros((_PER_OCTAVE, count), samples.dtype)
    for octave in range(_OCTAVES):  # from the top: halving the rate lets one set of filters serve every octave
        if octave:
            samples = _halved(samples)
        responses = Frames(samples, size, HOP >> octave).track(response)
        bins += responses[:count].T * 2 ** (octave / 2)
    return bins * weights


def _halved(samples: Array) -> Array:
    length = (len(samples) + 1) // 2
    halved = resample(samples, 2, 1)[:length]
    return halved if len(halved) == length else np.pad(halved, (0, length - len(halved)))


@functools.cache
def _chroma_filters(tuning: float) -> Array:
    librosa = import_librosa()
    return librosa.filters.chroma(sr=RATE, n_fft=N_FFT, tuning=tuning).T


@functools.cache
def _constant_q_filters(tuning: float) -> tuple[Array, Array]:
    """The top octave's filters in the frequency domain, and a weight for each."""
    import scipy.sparse

    librosa = import_librosa()
    hertz = _C1 * 2 ** (_OCTAVES - 1 + (tuning + np.arange(_PER_OCTAVE)) / _PER_OCTAVE)
    wavelets, lengths = librosa.filters.wavelet(freqs=hertz, sr=RATE, pad_fft=True)
    size = wavelets.shape[1]
    spectra = scipy.fft.fft(wavelets)[:, : size // 2 + 1]
    sparse = librosa.util.sparsify_rows(spectra, quantile=0.01, dtype=np.complex64)
    return scipy.sparse.csr_array(sparse), np.sqrt(lengths)[:, None]
