"""A signature of 224 bytes that a recording shares with its copies, and not with another take of the same words.

It is the ripple of the whole clip's magnitude spectrum: the steps from each frequency to the one 2 Hz higher.
The ripple comes from interference between parts of the waveform that lie far apart, so no speaker can repeat
it. A delay, added silence or inverted polarity changes only phases, and gain or a filter only the ripple's size.
Clips therefore need no alignment to be compared.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ser_bench.core.arrays import Array

SIGNATURE = 4  # raise the number when `signatures` gives other bytes
CELLS = 512
SHORTEST_SECONDS = 0.05
LANDMARK_BITS = 5  # a landmark is a place among 32 cells
# For each cell a bit for its sign and two for its size, and then the landmarks, which those bits are too coarse for.
LAYOUT = np.dtype([("signs", "u1", CELLS // 8), ("sizes", "u1", (2, CELLS // 8)), ("landmarks", "u1", 32)])

_STEP_HERTZ = 2
_LOWEST_HERTZ = 100
_BANDS = 3  # of `CELLS` steps each. They end at 3,172 Hz, which a copy at 8 kHz still holds
_FADE_SECONDS = 0.01
_LEAST_MEASURED = 0.05  # shares of a clip's power
_LEAST_IN_BANDS = 0.003
_BLOCK = 2048
_SIZE_STEPS = (1, 48, 88)  # of a cell's root, where the largest has 127
_TYPICAL_ROOTS = np.array([0, 30, 66, 108], np.float32)  # below, between and above those steps


@dataclass(frozen=True)
class Folded:
    """A clip's half seconds, added up. That leaves its spectrum at every second hertz as it was.

    So one small FFT gives exactly the same frequencies, whatever the clip's length and rate.
    """

    samples: Array
    rate: int
    length: int  # of the clip, in samples
    energy: float  # of the clip


class Folding:
    """Gathers a `Folded` from a clip's blocks, leaving out the zeros at either end of the clip."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.length = 0  # from the first to the last sample that is not zero
        self._position = 0  # of the next block, counted from the first such sample
        self._energy = 0.0
        period = rate if rate % _STEP_HERTZ else rate // _STEP_HERTZ  # an odd rate has no half second
        self._sums = np.zeros(period, np.float32)
        self._edge = round(_FADE_SECONDS * rate)
        self._head: Array = np.empty(0, np.float32)  # the clip's first and last `_edge` samples
        self._tail: Array = self._head

    def add(self, block: Array) -> None:
        if not self._position:
            block = block[_leading_zeros(block) :]
        if missing := self._edge - len(self._head):
            self._head = np.concatenate([self._head, block[:missing]])
        sounding = block[: len(block) - _leading_zeros(block[::-1])]
        if len(sounding):
            self._add_to_sums(sounding)
            self._energy += float(sounding @ sounding)
            pause = np.zeros(min(self._position - self.length, self._edge), np.float32)
            self._tail = np.concatenate([self._tail, pause, sounding[-self._edge :]])[-self._edge :]
            self.length = self._position + len(sounding)
        self._position += len(block)

    def folded(self) -> Folded | None:
        """What `signatures` needs of the clip. None if it is too short."""
        if self.length < SHORTEST_SECONDS * self.rate:
            return None
        # The clip is faded in and out. Clips of equal length that are cut in mid-sound would share their edges' ripple.
        removed = _fade_out(self._edge)
        faded = self._sums.copy()
        faded[: self._edge] -= self._head * removed
        last_places = np.arange(self.length - self._edge, self.length) % len(faded)
        faded[last_places] -= self._tail * removed[::-1]
        return Folded(faded, self.rate, self.length, self._energy)

    def _add_to_sums(self, samples: Array) -> None:
        period = len(self._sums)
        if begun := self._position % period:  # the block before ended within a period
            ending, samples = samples[: period - begun], samples[period - begun :]
            self._sums[begun : begun + len(ending)] += ending
        if whole := len(samples) // period * period:
            self._sums += samples[:whole].reshape(-1, period).sum(axis=0)
        self._sums[: len(samples) - whole] += samples[whole:]


def signatures(clips: Sequence[Folded | None]) -> list[bytes]:
    """For each clip, the bytes of a `LAYOUT`. Empty if it is None, or holds next to nothing at speech frequencies.

    Clips come in batches because an FFT of many rows is over three times as quick for each.
    """
    by_rate: dict[int, dict[int, Folded]] = {}
    for index, clip in enumerate(clips):
        if clip:
            by_rate.setdefault(clip.rate, {})[index] = clip
    found: dict[int, bytes] = {}
    for same_rate in by_rate.values():
        found.update(zip(same_rate, _signatures_at_one_rate(list(same_rate.values()))))
    return [found.get(index, b"") for index in range(len(clips))]


def packed(cells: Array) -> Array:
    """The `LAYOUT` of each row of cells."""
    # The square root keeps the signs of cells down to 96 dB below the largest.
    roots = np.sqrt(np.abs(cells))
    largest = roots.max(axis=1, keepdims=True)
    roots *= 127 / np.where(largest > 0, largest, 1)
    roots = np.copysign(roots, cells).round().astype(np.int8)
    sizes = sum((np.abs(roots) >= step).view(np.uint8) for step in _SIZE_STEPS)

    records = np.empty(len(cells), LAYOUT)
    records["signs"] = np.packbits(roots > 0, axis=1)
    records["sizes"] = np.packbits(np.stack([sizes >> 1, sizes & 1], axis=1), axis=2)
    # Where the highest and the lowest cell lie in each of 16 interleaved sets of cells. A copy keeps most of them.
    sets = roots.reshape(len(roots), 2**LANDMARK_BITS, -1)
    records["landmarks"] = np.hstack([sets.argmax(axis=1), sets.argmin(axis=1)])
    return records


def ripples(records: Array) -> Array:
    """The ripples that these signatures stand for, each with a length of 1."""
    bits = np.unpackbits(records["sizes"], axis=2)
    sizes = _TYPICAL_ROOTS[2 * bits[:, 0] + bits[:, 1]] ** 2
    cells = np.where(np.unpackbits(records["signs"], axis=1), sizes, -sizes)
    return cells / np.linalg.norm(cells, axis=1, keepdims=True)


def _leading_zeros(samples: Array) -> int:
    for start in range(0, len(samples), _BLOCK):  # in blocks, to stop early and to need no mask of a long clip
        sounding = samples[start : start + _BLOCK] != 0
        first = int(sounding.argmax())
        if sounding[first]:
            return start + first
    return len(samples)


def _signatures_at_one_rate(clips: Sequence[Folded]) -> list[bytes]:
    from scipy.fft import rfft  # up to three times as quick as NumPy's at rates such as 44,100 and 24,414 Hz

    spectra = rfft(np.stack([clip.samples for clip in clips]))
    if clips[0].rate % _STEP_HERTZ:  # whole seconds were added up, which gives every hertz
        spectra = spectra[:, ::_STEP_HERTZ]
    lowest = _LOWEST_HERTZ // _STEP_HERTZ
    in_bands = spectra[:, lowest : lowest + _BANDS * CELLS + 1]
    magnitudes = np.zeros((len(clips), _BANDS * CELLS + 1), np.float32)
    magnitudes[:, : in_bands.shape[1]] = np.abs(in_bands)  # a very low rate lacks the highest frequencies

    # Each cell sums one step of each band. The strongest decides its sign, and that one suffers least from noise.
    steps = np.diff(magnitudes)
    cells = steps.take(_steps_of_cells(), axis=1).sum(axis=1)

    telling = _stand_for_clips(in_bands, spectra, clips) & cells.any(axis=1)
    return [record.tobytes() if tells else b"" for record, tells in zip(packed(cells), telling)]


def _stand_for_clips(in_bands: Array, spectra: Array, clips: Sequence[Folded]) -> Array:
    """False for a tone that lies between the measured frequencies or outside the bands: only its edges show there."""
    offset_energies = spectra[:, 0].real ** 2 / [clip.length for clip in clips]
    energies = np.array([clip.energy for clip in clips]) - offset_energies
    expected_powers = energies * clips[0].rate / (2 * _STEP_HERTZ)  # by Parseval's theorem
    measured_powers = _powers(spectra[:, 1:])
    measured = measured_powers > _LEAST_MEASURED * expected_powers
    return measured & (_powers(in_bands) > _LEAST_IN_BANDS * measured_powers)


def _powers(spectra: Array) -> Array:
    return np.vecdot(spectra, spectra).real


@functools.lru_cache(maxsize=16)
def _fade_out(size: int) -> Array:
    return np.cos(np.linspace(0, np.pi / 2, size), dtype=np.float32) ** 2


@functools.cache
def _steps_of_cells() -> Array:
    """For each band, which of its steps goes to each cell. The orders differ, or tones a band apart would match."""
    cells = np.arange(CELLS)
    strides = (1, 11, 41)  # odd, so each visits every step of its band
    return np.array([band * CELLS + cells * stride % CELLS for band, stride in enumerate(strides)])
