"""What identifies a clip's sound."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.waveform import Waveform
from ser_bench.core.arrays import Array


def digest_of(samples: Array, rate: int) -> str:
    """Of the decoded samples, so it is the same in any lossless container."""
    return _finished(hashlib.sha256(samples.data), rate)


def verified(waveform: Waveform, digest: str) -> Waveform:
    """The same waveform, which raises after its last block if it has another digest."""

    def blocks() -> Iterator[Array]:
        running = hashlib.sha256()
        for block in waveform.blocks():
            running.update(block.data)
            yield block
        if _finished(running, waveform.rate) != digest:
            raise BadClipError("changed during the run. Run again")

    return replace(waveform, blocks=blocks)


def _finished(running: "hashlib._Hash", rate: int) -> str:
    running.update(str(rate).encode())
    return running.hexdigest()[:32]
