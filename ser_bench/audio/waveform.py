"""A clip's samples as a series of blocks, so that a long clip is held in memory only once, in its final form."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import soxr

from ser_bench.core.arrays import Array

ONE_BLOCK_SECONDS = 64  # a clip up to this long is worked on whole, so no block size shows in its rounding
BLOCK_SAMPLES = 2**18
_HELD_SAMPLES = 2**25  # 134 MB


class Sliceable(Protocol):
    """An array of samples, or a `Tape` of them."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> Array: ...


@dataclass(frozen=True)
class Waveform:
    """Mono float32 samples. Each call of `blocks` goes through them from the start, and may decode them anew."""

    rate: int
    length: int
    blocks: Callable[[], Iterable[Array]]

    @classmethod
    def of(cls, samples: Array, rate: int) -> "Waveform":
        if is_one_block(len(samples), rate):
            return cls(rate, len(samples), lambda: [samples])
        return cls(rate, len(samples), lambda: sample_blocks(samples))

    def samples(self) -> Array:
        samples = np.empty(self.length, np.float32)
        filled = 0
        for block in self.blocks():
            if len(block) == self.length:
                samples = block
            else:
                samples[filled : filled + len(block)] = block
            filled += len(block)
        return samples

    def held(self) -> "Waveform":
        """The same, for going through more than once. It is kept in memory, unless it is very long."""
        return Waveform.of(self.samples(), self.rate) if self.length <= _HELD_SAMPLES else self

    def scaled(self, gain: float) -> "Waveform":
        return replace(self, blocks=lambda: (block * gain for block in self.blocks()))

    def cut(self, start: int, stop: int) -> "Waveform":
        """The samples from `start` to `stop`, with zeros past the end."""

        def blocks() -> Iterator[Array]:
            position = 0
            for block in self.blocks():  # to the last one, after which a source may check what it has read
                kept = block[max(start - position, 0) : max(stop - position, 0)]
                position += len(block)
                if len(kept):
                    yield kept
            for first in range(max(position, start), stop, BLOCK_SAMPLES):
                yield np.zeros(min(BLOCK_SAMPLES, stop - first), np.float32)

        return Waveform(self.rate, stop - start, blocks)

    def resampled(self, rate: int) -> "Waveform":
        if rate == self.rate:
            return self
        if is_one_block(self.length, self.rate):
            return Waveform.of(resample(self.samples(), self.rate, rate), rate)

        def blocks() -> Iterator[Array]:
            resampler = soxr.ResampleStream(self.rate, rate, num_channels=1, quality="HQ")
            for block in self.blocks():
                yield resampler.resample_chunk(block)
            yield resampler.resample_chunk(np.empty(0, np.float32), last=True)

        length = int(self.length / (self.rate / rate) + 0.5)  # as soxr rounds it
        return Waveform(rate, length, blocks).cut(0, length)


def is_one_block(length: int, rate: int) -> bool:
    return length <= ONE_BLOCK_SECONDS * rate


def sample_blocks(samples: Sliceable) -> Iterator[Array]:
    for start in range(0, len(samples), BLOCK_SAMPLES):
        yield samples[start : start + BLOCK_SAMPLES]


def resample(samples: Array, rate: float, target: float) -> Array:
    return samples if rate == target else soxr.resample(samples, rate, target, "HQ")
