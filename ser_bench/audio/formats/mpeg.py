"""MP3 (and layers I and II): an index of the frames, from which any stretch is decoded exactly.

libsndfile's own reader guesses the length of a file without a header, stops at the end of the first of two joined
files, and seeks slowly and inexactly. So it is handed only the frames that a stretch needs.
"""

import io
import re
from array import array
from dataclasses import dataclass, field
from functools import lru_cache
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile

from ser_bench.audio.bad_clip import CHANGING, DAMAGED, TRUNCATED, UNREADABLE, BadClipError
from ser_bench.audio.formats.quiet import c_stderr_muted
from ser_bench.audio.formats.region import Region, read_at
from ser_bench.audio.formats.tags import TAG_MARKS, after_leading_tags
from ser_bench.core.arrays import Array

# ISO/IEC 11172-3 and 13818-3. Kilobits a second, by whether the version is MPEG-1, and by layer.
_BITRATES = {
    (True, 1): (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (False, 1): (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 3): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_RATES = {3: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}  # MPEG-1, 2 and 2.5
SYNC = re.compile(rb"\xff(?=[\xe0-\xff])")
_DECODER_DELAY = 529  # samples
_RESERVOIR_BYTES = 511  # a frame's data may begin this far back, in earlier frames
_MOST_OVERHEAD_BYTES = 38  # of a frame: its header, checksum and side information
_SETTLING_FRAMES = 3  # for the overlap of the transform and the memory of the filter bank
_FILTER_BANK_CYCLE = 8  # frames; the order of its sums, and so their rounding, depends on the place in this cycle
_CONVINCING_RUN = 4  # frames, each starting where the last one ends
_SEARCH_BYTES = 64 * 1024


class _Frame(NamedTuple):
    size: int
    sound: tuple[int, int, int]  # rate, channels, and samples a frame
    side_bytes: int
    pointer_bits: int  # which tell how far back the data begins; only layer III has them


@dataclass
class _Part:
    """The frames that one encoder wrote. Files that were joined have several parts."""

    sound: tuple[int, int, int]
    bounds: array = field(default_factory=lambda: array("q"))  # where each frame starts, and where the last one ends
    stated_frames: int = 0
    delay: int = 0  # samples to drop at the start
    padding: int = 0  # and at the end

    @property
    def length(self) -> int:
        frame_samples = self.sound[2]
        frames = len(self.bounds) - 1
        samples = frames * frame_samples
        # The stated count may be off by the header's own frame. With more frames than that, the header is stale.
        if self.stated_frames and frames <= self.stated_frames + 1:
            samples = min(samples, self.stated_frames * frame_samples - self.padding)
        return max(samples - self.delay, 0)


class MpegReader:
    floats = False
    compressed = True

    def __init__(self, file: BinaryIO, region: Region) -> None:
        self.path = region.path
        self.parts = _index(file, region)
        if not self.parts:
            raise BadClipError(UNREADABLE)
        if len({part.sound[:2] for part in self.parts}) > 1:
            raise BadClipError(CHANGING)
        self.rate, self.channels, _ = self.parts[0].sound
        self.frames = sum(part.length for part in self.parts)

    def read(self, first: int, count: int) -> Array:
        blocks = []
        for part in self.parts:
            start, stop = max(first, 0), min(first + count, part.length)
            if start < stop:
                blocks.append(self._decode(part, start + part.delay, stop + part.delay))
            first -= part.length
        return np.concatenate(blocks)

    def _decode(self, part: _Part, start: int, stop: int) -> Array:
        frame_samples = part.sound[2]
        first_frame = _warm_up_from(part, start // frame_samples)
        # One frame more than is needed, as the decoder looks ahead.
        stop_frame = min(stop // frame_samples + 2, len(part.bounds) - 1)
        with open(self.path, "rb") as file:
            encoded = read_at(file, part.bounds[first_frame], part.bounds[stop_frame] - part.bounds[first_frame])
        encoded = _without_orphans(encoded)
        # libsndfile reads no more frames than would fit if all were as large as the first.
        first_size = part.bounds[first_frame + 1] - part.bounds[first_frame]
        encoded = encoded.ljust((stop_frame - first_frame + 1) * (first_size + 4), b"\0")
        skipped = first_frame * frame_samples
        try:
            with c_stderr_muted(), soundfile.SoundFile(io.BytesIO(encoded)) as sound:
                block = sound.read(stop - skipped, dtype="float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise BadClipError(DAMAGED) from error
        if len(block) < stop - skipped:
            raise BadClipError(DAMAGED)
        return block[start - skipped :]


def _warm_up_from(part: _Part, frame: int) -> int:
    """The frame to start at, for the decoder to reach `frame` in the state that it has in the whole file."""
    frame = max(frame - _SETTLING_FRAMES, 0)
    reservoir = 0
    while frame > 0 and reservoir < _RESERVOIR_BYTES:
        frame -= 1
        reservoir += max(part.bounds[frame + 1] - part.bounds[frame] - _MOST_OVERHEAD_BYTES, 1)
    return frame - frame % _FILTER_BANK_CYCLE


def _without_orphans(encoded: bytes) -> bytes:
    """Silences the first frames, whose data begins before `encoded` does. They still carry data for later ones.

    The decoder would drop some of them halfway, and so lose its place in the filter bank's cycle.
    """
    frames = bytearray(encoded)
    position = reservoir = 0
    while reservoir < _RESERVOIR_BYTES and (frame := _frame(encoded[position : position + 4])) and frame.pointer_bits:
        has_checksum = not encoded[position + 1] & 1
        side = position + (6 if has_checksum else 4)
        other_bits = 16 - frame.pointer_bits
        reach = int.from_bytes(encoded[side : side + 2]) >> other_bits
        if reach > reservoir:
            frames[side : side + frame.side_bytes] = (
                (reservoir << other_bits).to_bytes(2).ljust(frame.side_bytes, b"\0")
            )
        position += frame.size
        reservoir += position - side - frame.side_bytes
    return bytes(frames)


def starts_here(file: BinaryIO, region: Region, after_junk: bool) -> bool:
    reach = _SEARCH_BYTES if after_junk else 1
    return _next_run(file, region.start, region.start + reach, region.stop) is not None


def _index(file: BinaryIO, region: Region) -> list[_Part]:
    parts: list[_Part] = []
    position = _next_run(file, region.start, region.stop, region.stop)
    while position is not None:
        part = _read_part(file, position, region.stop)
        parts.append(part)
        if len(part.bounds) < part.stated_frames:
            raise BadClipError(DAMAGED if _next_run(file, part.bounds[-1], region.stop, region.stop) else TRUNCATED)
        end = part.bounds[-1]
        tagged = read_at(file, end, 16).startswith(TAG_MARKS)
        position = _next_run(file, after_leading_tags(file, end), region.stop, region.stop)
        if position is not None and position > end and not tagged and not part.stated_frames:
            raise BadClipError(DAMAGED)
    return parts


def _read_part(file: BinaryIO, position: int, stop: int) -> _Part:
    first = _frame(read_at(file, position, 4))
    assert first is not None
    part = _Part(first.sound)
    body = read_at(file, position, first.size)
    if _is_info_frame(body, first):
        _read_info(part, body[4 + first.side_bytes :])
        position += first.size
    part.bounds.append(position)
    while position < stop:
        head = read_at(file, position, 40)
        frame = _frame(head[:4])
        if frame is None or frame.sound != part.sound or _is_info_frame(head, frame):
            break
        position += frame.size
        if position > stop:
            raise BadClipError(TRUNCATED)
        part.bounds.append(position)
    return part


def _is_info_frame(head: bytes, frame: _Frame) -> bool:
    """A silent frame in which the encoder states the length."""
    return head.startswith((b"Xing", b"Info"), 4 + frame.side_bytes) and not any(head[6 : 4 + frame.side_bytes])


def _read_info(part: _Part, info: bytes) -> None:
    flags = int.from_bytes(info[4:8])
    part.stated_frames = int.from_bytes(info[8:12]) if flags & 1 else 0
    if not part.stated_frames:
        return
    # The counts of frames and bytes, a seek table and the quality, each if it is flagged; then LAME's extension.
    fields_bytes = sum(size for bit, size in enumerate((4, 4, 100, 4)) if flags >> bit & 1)
    extension = info[8 + fields_bytes :]
    gaps = int.from_bytes(extension[21:24]) if len(extension) >= 24 and extension[0] else 0
    part.delay = (gaps >> 12) + _DECODER_DELAY
    part.padding = (gaps & 0xFFF) - _DECODER_DELAY


def _next_run(file: BinaryIO, start: int, before: int, stop: int) -> int | None:
    """The first position from which frames follow one another. One header alone can be chance."""
    for offset in range(start, before, _SEARCH_BYTES):
        block = read_at(file, offset, min(_SEARCH_BYTES, before - offset) + 1)
        for sync in SYNC.finditer(block):
            if _is_run(file, offset + sync.start(), stop):
                return offset + sync.start()
    return None


def _is_run(file: BinaryIO, position: int, stop: int) -> bool:
    sounds = set()
    for count in range(_CONVINCING_RUN):
        if position == stop and count > 1:
            break
        frame = _frame(read_at(file, position, 4))
        if frame is None:
            return False
        sounds.add(frame.sound)
        position += frame.size
    return len(sounds) == 1


@lru_cache(maxsize=1024)
def _frame(header: bytes) -> _Frame | None:
    if len(header) < 4 or header[0] != 0xFF or header[1] < 0xE0:
        return None
    version, layer = header[1] >> 3 & 3, 4 - (header[1] >> 1 & 3)
    bitrate_index, rate_index, padded = header[2] >> 4, header[2] >> 2 & 3, header[2] >> 1 & 1
    if version not in _RATES or layer == 4 or bitrate_index in (0, 15) or rate_index == 3:
        return None
    mpeg1 = version == 3
    rate = _RATES[version][rate_index]
    bitrate = 1000 * _BITRATES[mpeg1, layer][bitrate_index - 1]
    channels = 1 if header[3] >> 6 == 3 else 2
    samples = {1: 384, 2: 1152, 3: 1152 if mpeg1 else 576}[layer]
    slot_bytes = 4 if layer == 1 else 1
    slots = samples * bitrate // (8 * slot_bytes * rate) + padded
    side_bytes = ((17, 32) if mpeg1 else (9, 17))[channels - 1]
    pointer_bits = 0 if layer < 3 else 9 if mpeg1 else 8
    return _Frame(slots * slot_bytes, (rate, channels, samples), side_bytes, pointer_bits)
