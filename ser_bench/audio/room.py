"""Letting the threads of a process work on only as many long clips at once as memory holds."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ser_bench.audio.waveform import Waveform, is_one_block
from ser_bench.runtime.memory import memory

_BYTES_A_SAMPLE = 6  # four for the sample, and half as much for what is computed from it


class _Room:
    def __init__(self) -> None:
        self.size = 0
        self.taken = 0
        self.changed = threading.Condition()

    @contextmanager
    def reserved(self, needed: int) -> Iterator[None]:
        with self.changed:
            self.changed.wait_for(lambda: not self.taken or self.taken + needed <= self.size)
            if not self.taken:  # later, the free memory would depend on how far the other clips have been read
                self.size = memory().free
            self.taken += needed
        try:
            yield
        finally:
            with self.changed:
                self.taken -= needed
                self.changed.notify_all()


_room = _Room()


@contextmanager
def room_for(waveform: Waveform) -> Iterator[None]:
    """Wait until the samples fit beside those of other threads. A short clip, or the only long one, never waits."""
    if is_one_block(waveform.length, waveform.rate):
        yield
        return
    with _room.reserved(_BYTES_A_SAMPLE * waveform.length):
        yield
