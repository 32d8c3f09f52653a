"""Chroma and tonnetz as librosa defines them, with filters that are built once for each tuning.

librosa builds its constant-Q filters anew for each clip and octave, which is most of its time.
"""

import functools

import numpy as np
import scipy.fft

from ser_bench.audio.prepare import fix_length, resample
from ser_bench.core.arrays import Array
from ser_bench.dsp.spectra import frames
from ser_bench.runtime.kernels import import_librosa

RATE, N_FFT, HOP = 16_000, 2048, 512
_OCTAVES, _PER_OCTAVE = 7, 36
_C1 = 440 * 2 ** (-45 / 12)
_TINY = np.finfo(np.float32).tiny


def chroma(power: Array) -> Array:
    """Twelve pitch classes a frame, each frame scaled to a peak of 1."""
    classes = power @ _chroma_filters(_tuning(power, 12))
    return classes / np.maximum(classes.max(axis=1, keepdims=True), _TINY)


def tonnetz(samples: Array, magnitude: Array) -> Array:
    """The tonal centroid of each frame (Harte, Sandler and Gasser, 2006), from a constant-Q chromagram."""
    filters, weights = _constant_q_filters(_tuning(magnitude, _PER_OCTAVE))
    octaves = []
    for octave in range(_OCTAVES):  # from the top: halving the rate lets one set of filters serve every octave
        if octave:
            samples = fix_length(resample(samples, 2, 1), 1, (len(samples) + 1) // 2)
        spectrum = scipy.fft.rfft(frames(samples, 2 * (filters.shape[1] - 1), HOP >> octave))
        octaves.append(np.abs(filters @ spectrum.T))
    count = min(response.shape[1] for response in octaves)
    bins = sum(response[:, :count] * 2 ** (octave / 2) for octave, response in enumerate(octaves)) * weights
    classes = np.roll(bins, 1, axis=0).reshape(12, 3, -1).sum(axis=1).T  # three bins centred on each semitone
    angles = np.outer(np.arange(12), [7 * np.pi / 6, 3 * np.pi / 2, 2 * np.pi / 3])  # fifths, minor and major thirds
    circles = (np.stack([np.sin(angles), np.cos(angles)], axis=2) * [[1], [1], [0.5]]).reshape(12, 6)
    return classes / np.maximum(classes.sum(axis=1, keepdims=True), _TINY) @ circles


def _tuning(spectrum: Array, per_octave: int) -> float:
    """How far the stronger half of the peaks from 150 Hz to 4 kHz lie from A440's scale, in bins."""
    librosa = import_librosa()
    low, high = int(np.ceil(150 * N_FFT / RATE)), 4000 * N_FFT // RATE
    band = spectrum[:, low - 1 : high + 1]
    middle = band[:, 1:-1]
    strong = middle > 0.1 * spectrum.max(axis=1, keepdims=True)
    frame, place = np.nonzero(strong & (middle > band[:, :-2]) & (middle >= band[:, 2:]))
    if not len(frame):
        return 0.0
    left, peak, right = (band[frame, place + offset] for offset in range(3))
    slope = (right - left) / 2
    shift = (slope / (2 * peak.astype(float) - (left + right))).astype(np.float32)  # to the parabola's vertex
    height = peak + 0.5 * slope * shift
    hertz = ((place + low + shift) * RATE / N_FFT).astype(np.float32)
    return float(librosa.pitch_tuning(hertz[height >= np.median(height)], bins_per_octave=per_octave))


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
