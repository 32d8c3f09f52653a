"""The two ways to take a clip from a file: seek to it, or decode the file once and keep the result."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import IO, Protocol

import numpy as np

from ser_bench.audio.bad_clip import (
    CHANGING,
    DAMAGED,
    EMPTY,
    TRUNCATED,
    UNREADABLE,
    BadClipError,
    check_length,
    check_rate,
)
from ser_bench.audio.mixdown import Levels, Mixdown
from ser_bench.audio.waveform import Waveform, is_one_block
from ser_bench.core.arrays import Array
from ser_bench.errors import SerbenchError

BLOCK_SECONDS = 20
_SURVEYED_SECONDS = 120  # of a file that is slow to decode
_SAMPLE_BYTES = 4
_SPOOLED_IN_MEMORY = 4 * 1024**2  # bytes, of each file that is kept for its segments
_WHOLE_IN_MEMORY = 32 * 1024**2  # and of a file that is one clip


class Reader(Protocol):
    """An open file, in which any frames can be read exactly."""

    rate: int
    frames: int
    channels: int
    floats: bool  # the samples may be on any scale, or not finite
    compressed: bool

    def read(self, first: int, count: int) -> Array:
        """Frames by channels."""


class Stream(Protocol):
    """A file that gives its exact samples only when it is decoded from the start."""

    def pieces(self) -> Iterator[tuple[Array, int]]:
        """Frames by channels, and their rate."""

    def seconds(self) -> float:
        """The length, or a little less, found without decoding."""


class Seekable:
    spooled_bytes = 0

    def __init__(self, open_reader: Callable[[], AbstractContextManager[Reader]]) -> None:
        self.open_reader = open_reader
        self.mixdown: Mixdown | None = None
        self.lock = threading.Lock()

    def clip(self, start: float | None, end: float | None) -> Waveform:
        with self.open_reader() as reader:
            return self.clip_from(reader, start, end)

    def clip_from(self, reader: Reader, start: float | None, end: float | None) -> Waveform:
        """`clip`, with the file already open. The waveform does not need it to stay so."""
        rate = reader.rate
        check_rate(rate)
        first, count = _span(start, end, reader.frames, rate)
        if count == reader.frames <= BLOCK_SECONDS * rate:
            return Waveform.of(_short_file(reader), rate)
        with self.lock:
            mixdown = self.mixdown = self.mixdown or _survey(reader)
        if is_one_block(count, rate):
            waveform = Waveform(rate, count, partial(_mono_blocks, reader, mixdown, first, count))
            return Waveform.of(waveform.samples(), rate)

        def blocks() -> Iterator[Array]:
            with self.open_reader() as reopened:
                yield from _mono_blocks(reopened, mixdown, first, count)

        return Waveform(rate, count, blocks)


def _mono_blocks(reader: Reader, mixdown: Mixdown, first: int, count: int) -> Iterator[Array]:
    size = BLOCK_SECONDS * reader.rate
    for done in range(0, count, size):
        block = reader.read(first + done, min(size, count - done))
        samples = np.ascontiguousarray(mixdown.apply(block))
        yield _finite(samples) if reader.floats else samples


def _short_file(reader: Reader) -> Array:
    block = reader.read(0, reader.frames)
    if reader.channels == 1 and not reader.floats:
        return block[:, 0]
    levels = Levels(reader.rate, reader.channels, reader.floats)
    levels.add(block)
    samples = levels.mixdown().apply(block)
    return _finite(samples) if reader.floats else samples


def _survey(reader: Reader) -> Mixdown:
    if reader.channels == 1 and not reader.floats:
        return Mixdown()
    size = step = BLOCK_SECONDS * reader.rate
    if reader.compressed and reader.frames > _SURVEYED_SECONDS * reader.rate:
        size, step = reader.rate, reader.frames // _SURVEYED_SECONDS
    levels = Levels(reader.rate, reader.channels, reader.floats)
    for first in range(0, reader.frames, step):
        levels.add(reader.read(first, min(size, reader.frames - first)))
    return levels.mixdown()


class Spooled:
    """Opus, AAC and WMA decoders carry state from the first packet on, so no seek gives quite the same samples."""

    def __init__(
        self, stream: Stream, stand_in: Stream | None = None, delay: Callable[[], float] = lambda: 0.0
    ) -> None:
        self.stream = stream
        self.stand_in = stand_in  # another decoder, for an intact file that the first one refuses
        self.delay = cache(delay)  # of a video's sound, in seconds
        self.spool: IO[bytes] | None = None
        self.spooled_bytes = 0
        self.rate = 0
        self.problem: str | None = None
        self.lock = threading.Lock()

    def clip(self, start: float | None, end: float | None) -> Waveform:
        whole = start is None and end is None
        with self.lock:
            spool = self.spool or self._decode(whole)
            # Times are those that a player shows. A whole clip is the sound alone.
            lead = 0 if whole else round(self.delay() * self.rate)
        first, count = _span(start, end, lead + self.spooled_bytes // _SAMPLE_BYTES, self.rate)
        size = count if is_one_block(count, self.rate) else BLOCK_SECONDS * self.rate

        def blocks() -> Iterator[Array]:
            for done in range(0, count, size):
                yield self._read(spool, first - lead + done, min(size, count - done))

        return Waveform(self.rate, count, blocks)

    def _read(self, spool: IO[bytes], first: int, count: int) -> Array:
        """What lies before the sound's first sample is silence."""
        samples = np.zeros(count, np.float32)
        with self.lock:
            spool.seek(max(first, 0) * _SAMPLE_BYTES)
            spool.readinto(samples[max(-first, 0) :].data)  # type: ignore[attr-defined]
        return _finite(samples)

    def _decode(self, whole: bool) -> IO[bytes]:
        if self.problem:
            raise BadClipError(self.problem)
        in_memory = _WHOLE_IN_MEMORY if whole else _SPOOLED_IN_MEMORY
        spool: IO[bytes] = tempfile.SpooledTemporaryFile(in_memory)  # noqa: SIM115
        weakref.finalize(self, spool.close)
        try:
            # The plain average is nearly always right, so it is written while the levels are still being gathered.
            mixdown = self._write(spool, Mixdown(), whole)
            if mixdown != Mixdown():
                self._write(spool, mixdown, whole)
        except BadClipError as error:
            spool.close()
            if self.stand_in and str(error) in (DAMAGED, TRUNCATED, UNREADABLE):
                self.stream, self.stand_in = self.stand_in, None
                return self._decode(whole)
            self.problem = str(error)
            raise
        self.spool, self.spooled_bytes = spool, spool.tell()
        return spool

    def _write(self, spool: IO[bytes], mixdown: Mixdown, whole: bool) -> Mixdown:
        """Returns the mixdown that the file turned out to need."""
        spool.seek(0)
        levels = None
        frames = 0
        for number, (block, rate) in enumerate(_blocks(self.stream)):
            self.rate = rate
            frames += len(block)
            if whole:
                # Only a file of several blocks is worth measuring ahead.
                check_length(self.stream.seconds() if number == 1 else frames / rate)
            levels = levels or Levels(rate, block.shape[1], floats=True)
            levels.add(block)
            try:
                spool.write(mixdown.apply(block).tobytes())
            except OSError as error:  # no fault of the clip's, so it must not be skipped as bad
                advice = "Set TMPDIR to a folder with room"
                raise SerbenchError(f"A long recording could not be unpacked ({error.strerror}). {advice}.") from error
        if levels is None:
            raise BadClipError(EMPTY)
        return levels.mixdown()


def _blocks(stream: Stream) -> Iterator[tuple[Array, int]]:
    """A codec's small pieces, joined."""
    waiting: list[Array] = []
    frames = 0
    first_shape = None
    for piece, rate in stream.pieces():
        if first_shape is None:
            check_rate(rate)
            first_shape = rate, piece.shape[1]
        if (rate, piece.shape[1]) != first_shape:
            raise BadClipError(CHANGING)
        waiting.append(piece)
        frames += len(piece)
        if frames >= BLOCK_SECONDS * rate:
            yield np.concatenate(waiting), rate
            waiting, frames = [], 0
    if frames:
        yield np.concatenate(waiting), rate


def _span(start: float | None, end: float | None, frames: int, rate: int) -> tuple[int, int]:
    """A clip's first frame, and its number of frames."""
    if frames <= 0:
        raise BadClipError(EMPTY)
    first = round((start or 0) * rate)
    last = frames if end is None else round(end * rate)
    if first < 0:
        raise BadClipError("starts before its file")
    # An end time rounded in a table may overshoot a little.
    if first >= frames or last > frames + 0.05 * rate:
        raise BadClipError(f"lies past the end of its file, which is {frames / rate:.2f} s long")
    count = min(last, frames) - first
    if count <= 0:
        raise BadClipError(EMPTY)
    check_length(count / rate)
    return first, count


def _finite(samples: Array) -> Array:
    if not np.isfinite(samples).all():
        raise BadClipError("holds samples that are not finite")
    return samples


Recording = Seekable | Spooled
