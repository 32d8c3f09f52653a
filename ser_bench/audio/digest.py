"""What identifies a clip's sound."""

import hashlib
from collections.abc import Iterator

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.waveform import Waveform
from ser_bench.core.arrays import Array


class Digest:
    """Of the decoded samples, so it is the same in any lossless container, and however they are cut into blocks."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._hash = hashlib.sha256()

    def add(self, block: Array) -> None:
        self._hash.update(block.data)

    def finish(self) -> str:
        self._hash.update(str(self._rate).encode())
        return self._hash.hexdigest()[:32]


def digest_of(samples: Array, rate: int) -> str:
    digest = Digest(rate)
    digest.add(samples)
    return digest.finish()


def verified(waveform: Waveform, digest: str) -> Waveform:
    """The same waveform, which raises after its last block if it has another digest."""

    def blocks() -> Iterator[Array]:
        running = Digest(waveform.rate)
        for block in waveform.blocks():
            running.add(block)
            yield block
        if running.finish() != digest:
            raise BadClipError("changed during the run. Run again")

    return Waveform(waveform.rate, waveform.length, blocks)
