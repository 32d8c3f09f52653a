"""Slices of a long clip, decoded as they are asked for, so that the clip is never in memory as a whole."""

import numpy as np

from ser_bench.audio.waveform import Waveform
from ser_bench.core.arrays import Array


class Tape:
    """Has `len` and slices, like the array of the samples. No slice may start before an earlier one does."""

    def __init__(self, waveform: Waveform) -> None:
        self.waveform = waveform
        self.blocks = iter(waveform.blocks())
        self.buffer: Array = np.empty(0, np.float32)
        self.position = 0  # of the buffer's first sample

    def __len__(self) -> int:
        return self.waveform.length

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(len(self))
        if start < self.position:
            raise IndexError("A tape cannot go back.")
        while self.position + len(self.buffer) < stop:
            passed = min(start - self.position, len(self.buffer))
            self.buffer = np.concatenate([self.buffer[passed:], next(self.blocks)])
            self.position += passed
        return self.buffer[start - self.position : stop - self.position]

    def finish(self) -> None:
        """Read to the end, where the waveform may check what it has read."""
        for _ in self.blocks:
            pass
