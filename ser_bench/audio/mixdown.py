"""From a file's channels to one channel within about -1 to 1. The choice is made once, for the whole file."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.core.arrays import Array

_SILENT = 1e-5  # of the loudest channel's power: 50 dB below it
# The power of the channels' sum, over the sum of their powers, is 1 for unrelated channels and 0 for opposite ones.
_OPPOSITE_OVERALL = 0.5
_OPPOSITE_IN_A_WINDOW = 0.1  # stricter, as two spaced microphones can partly cancel for the length of a vowel
_CANCELLED_SHARE = 0.1
_WINDOW_SECONDS = 0.5
_HEADROOM = 32  # 30 dB over full scale, which a float recorder may reach


@dataclass(frozen=True)
class Mixdown:
    kept: tuple[int, ...] | None = None  # the channels to average; by default, all
    full_scale: float = 1.0

    def apply(self, block: Array) -> Array:
        """Mono samples from frames by channels."""
        if self.kept is not None:
            block = block[:, self.kept]
        if block.shape[1] == 1:
            samples = block[:, 0]
        elif block.shape[1] == 2:
            samples = _mean_of_two(block)
        else:
            samples = block.mean(axis=1)
        return samples if self.full_scale == 1 else samples / np.float32(self.full_scale)


def _mean_of_two(block: Array) -> Array:
    """The bits of `mean`, ten times sooner. Its sum starts at 0, which turns a negative zero into a positive one."""
    samples = block[:, 0] + np.float32(0)
    samples += block[:, 1]
    samples /= 2
    return samples


class Levels:
    """What decides a file's mixdown, gathered block by block."""

    def __init__(self, rate: int, channels: int, floats: bool) -> None:
        self.window = round(_WINDOW_SECONDS * rate)
        self.channels = channels
        self.floats = floats
        self.channel_energy = np.zeros(channels)
        self.energy_of_sum = 0.0
        self.cancelled_energy = 0.0
        self.peak = 0.0
        self.has_fractions = False
        self.over_full_scale = 0
        self.nonzero = 0

    def add(self, block: Array) -> None:
        if self.floats:
            peak = max(block.max(), -block.min())
            if not np.isfinite(peak):  # which spoils only the clips that hold it
                return self.add(np.nan_to_num(block, posinf=0, neginf=0))
            self._add_magnitudes(block, float(peak))
        if self.channels > 1:
            for products in self._products(block):
                energies = products.diagonal()
                self.channel_energy += energies
                self.energy_of_sum += products.sum()
                if products.sum() < _OPPOSITE_IN_A_WINDOW * energies.sum():
                    self.cancelled_energy += energies.sum()

    def mixdown(self) -> Mixdown:
        return Mixdown(self._kept_channels(), self._full_scale())

    def _add_magnitudes(self, block: Array, peak: float) -> None:
        self.peak = max(self.peak, peak)
        if peak <= 1:
            return
        self.over_full_scale += int(np.count_nonzero(np.abs(block) > 1))
        self.nonzero += int(np.count_nonzero(block))
        self.has_fractions |= bool((block != np.rint(block)).any())

    def _products(self, block: Array) -> Iterator[Array]:
        """For each window, the inner products of the channels, without their constant offsets."""
        for first in range(0, len(block), self.window):
            window = block[first : first + self.window].T.astype(float, order="C")
            window -= window.mean(axis=1, keepdims=True)
            yield np.einsum("in,jn->ij", window, window)

    def _kept_channels(self) -> tuple[int, ...] | None:
        if self.channels == 1:
            return None
        energy = self.channel_energy.sum()
        if self.energy_of_sum < _OPPOSITE_OVERALL * energy or self.cancelled_energy > _CANCELLED_SHARE * energy:
            # Of channels as loud as each other, the first: a codec's noise must not decide the sign.
            loud = self.channel_energy >= 0.9 * self.channel_energy.max()
            return (int(loud.argmax()),)
        sounding = self.channel_energy >= _SILENT * self.channel_energy.max()
        return None if sounding.all() else tuple(np.flatnonzero(sounding).tolist())

    def _full_scale(self) -> float:
        """Integer samples are often saved as floats without being divided."""
        if self.peak <= 1:
            return 1.0
        only_clicks = self.over_full_scale < 0.01 * self.nonzero
        if self.has_fractions and (self.peak <= _HEADROOM or only_clicks):
            return 1.0
        for bits in (16, 24, 32):
            full_scale = 2.0 ** (bits - 1)
            if self.peak <= 2 * full_scale:  # filtering or resampling may have overshot
                return full_scale
        raise BadClipError(f"holds samples as large as {self.peak:.0e}, which fit no scale")
