"""A signature of 512 bytes that a recording shares with its copies, and not with another take of the same words.

It is the ripple of the whole clip's magnitude spectrum: the steps from each frequency to the one 2 Hz higher.
The ripple comes from interference between parts of the waveform that lie far apart, so no speaker can repeat
it. A delay, added silence or inverted polarity changes only phases, and gain or a filter only the ripple's size.
Clips therefore need no alignment to be compared.
"""

import functools

import numpy as np

from ser_bench.arrays import Array

SIGNATURE = 1  # raise the number when `signature` gives other bytes
CELLS = 512
SHORTEST_SECONDS = 0.05

_STEP_HERTZ = 2
_LOWEST_HERTZ = 100
_BANDS = 3  # of `CELLS` steps each. They end at 3,172 Hz, which a copy at 8 kHz still holds
_FADE_SECONDS = 0.01
_LEAST_MEASURED = 0.05  # shares of a clip's power
_LEAST_IN_BANDS = 0.003
_BLOCK = 2048


def without_zero_padding(samples: Array) -> Array:
    """The samples from the first to the last that is not zero."""
    rest = samples[_leading_zeros(samples) :]
    return rest[: len(rest) - _leading_zeros(rest[::-1])]


def signature(samples: Array, rate: int) -> bytes:
    """One signed byte a cell. Empty for a clip that is too short, or holds next to nothing at speech frequencies."""
    if len(samples) < SHORTEST_SECONDS * rate:
        return b""
    spectrum = _spectrum(samples, rate)
    lowest = _LOWEST_HERTZ // _STEP_HERTZ
    in_bands = spectrum[lowest : lowest + _BANDS * CELLS + 1]
    if not _stands_for_clip(in_bands, spectrum, samples, rate):
        return b""
    magnitudes = np.zeros(_BANDS * CELLS + 1, np.float32)
    magnitudes[: len(in_bands)] = np.abs(in_bands)  # a very low rate lacks the highest frequencies

    # Each cell sums one step of each band. The strongest decides its sign, and that one suffers least from noise.
    steps = magnitudes[1:] - magnitudes[:-1]
    cells = steps[_steps_of_cells()].sum(axis=0)

    # The square root keeps the signs of cells down to 96 dB below the largest.
    sizes = np.sqrt(np.abs(cells))
    sizes *= 127 / sizes.max()
    return np.copysign(sizes, cells).round().astype(np.int8).tobytes()


def ripples(signatures: Array) -> Array:
    """The ripples that rows of signed bytes stand for, each with a length of 1."""
    roots = signatures.astype(np.float32)
    cells = roots * np.abs(roots)
    return cells / np.linalg.norm(cells, axis=1, keepdims=True)


def _leading_zeros(samples: Array) -> int:
    for start in range(0, len(samples), _BLOCK):  # in blocks, to stop early and to need no mask of a long clip
        sounding = samples[start : start + _BLOCK] != 0
        first = int(sounding.argmax())
        if sounding[first]:
            return start + first
    return len(samples)


def _spectrum(samples: Array, rate: int) -> Array:
    """The whole clip's spectrum at exactly the same frequencies, whatever its length and rate.

    Adding up the clip's half seconds leaves its spectrum at every second hertz as it is, so one small FFT does.
    """
    from scipy.fft import rfft  # up to three times as quick as NumPy's at rates such as 44,100 and 24,414 Hz

    stride = _STEP_HERTZ if rate % _STEP_HERTZ else 1  # an odd rate has no half second, so seconds are added up
    period = rate * stride // _STEP_HERTZ
    folded = _fold(samples, period)

    # Clips of equal length that are cut in mid-sound would share the ripple of their two edges.
    removed = _fade_out(round(_FADE_SECONDS * rate))
    edge = len(removed)
    folded[:edge] -= samples[:edge] * removed
    last_places = np.arange(len(samples) - edge, len(samples)) % period
    folded[last_places] -= samples[-edge:] * removed[::-1]

    spectrum: Array = rfft(folded, overwrite_x=True)
    return spectrum[::stride]


def _stands_for_clip(in_bands: Array, spectrum: Array, samples: Array, rate: int) -> bool:
    """False for a tone that lies between the measured frequencies or outside the bands: only its edges show there."""
    energy = float(samples @ samples) - float(spectrum[0].real) ** 2 / len(samples)  # without a constant offset
    expected_power = energy * rate / (2 * _STEP_HERTZ)  # by Parseval's theorem
    measured_power = _power(spectrum[1:])
    return measured_power > _LEAST_MEASURED * expected_power and _power(in_bands) > _LEAST_IN_BANDS * measured_power


def _power(spectrum: Array) -> float:
    return float(np.vdot(spectrum, spectrum).real)


def _fold(samples: Array, period: int) -> Array:
    whole = len(samples) // period * period
    folded: Array = samples[:whole].reshape(-1, period).sum(axis=0)
    folded[: len(samples) - whole] += samples[whole:]
    return folded


@functools.lru_cache(maxsize=16)
def _fade_out(size: int) -> Array:
    return np.cos(np.linspace(0, np.pi / 2, size), dtype=np.float32) ** 2


@functools.cache
def _steps_of_cells() -> Array:
    """For each band, which of its steps goes to each cell. The orders differ, or tones a band apart would match."""
    cells = np.arange(CELLS)
    strides = (1, 11, 41)  # odd, so each visits every step of its band
    return np.array([band * CELLS + cells * stride % CELLS for band, stride in enumerate(strides)])
