"""WAV, RF64, Wave64, AIFF, CAF, AU and SPHERE: whether a file holds as many samples as its header says."""

import re
from collections.abc import Iterator
from typing import BinaryIO, Literal, NamedTuple

from ser_bench.audio.bad_clip import JOINED, TRUNCATED, BadClipError
from ser_bench.audio.formats.region import Region, find, only_zeros, read_at
from ser_bench.audio.formats.tags import TAG_MARKS, before_trailing_tags

ByteOrder = Literal["little", "big"]
Codec = Literal["sndfile", "mpeg", "other"]

# PCM, Microsoft ADPCM, float, A-law, µ-law, IMA ADPCM, GSM, NMS ADPCM, G.721, and "extensible".
_SNDFILE_WAV_CODECS = {0x1, 0x2, 0x3, 0x6, 0x7, 0x11, 0x31, 0x38, 0x40, 0xFFFE}
_MPEG_WAV_CODECS = {0x50, 0x55}
_SNDFILE_CAF_CODECS = {b"lpcm", b"alac", b"ulaw", b"alaw"}
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_MISSING_PADDING = 8  # bytes by which some writers overstate the size
_STRAY_BYTES = 1024  # which may follow the samples without being taken for more of them


class _Chunks(NamedTuple):
    """How a format lays out its chunks: a name, a size, and then the body."""

    order: ByteOrder
    name_bytes: int = 4
    size_bytes: int = 4
    alignment: int = 2
    counted_header: int = 0  # Wave64's sizes include the name and the size


_RIFF = _Chunks("little")
_IFF = _Chunks("big")
_WAVE64 = _Chunks("little", name_bytes=16, size_bytes=8, alignment=8, counted_header=24)
_CAF = _Chunks("big", size_bytes=8, alignment=1)


class Header(NamedTuple):
    demuxer: str  # FFmpeg's name for the format
    codec: Codec
    data_start: int
    data_bytes: int | None  # None where the writer did not know
    size_position: int | None  # where that size is written
    chunks: _Chunks


def read_header(file: BinaryIO, head: bytes, start: int, stop: int) -> Header | None:
    """None for a file of another format."""
    mark, form = head[:4], head[8:12]
    if mark in (b"RIFF", b"RF64", b"BW64", b"RIFX") and form == b"WAVE":
        return _wave(file, "wav", _IFF if mark == b"RIFX" else _RIFF, start + 12, stop)
    if mark == b"riff" and head[24:28] == b"wave":
        return _wave(file, "w64", _WAVE64, start + 40, stop)
    if mark == b"FORM" and form in (b"AIFF", b"AIFC"):
        return _aiff(file, start + 12, stop)
    if mark == b"caff":
        return _caf(file, start + 8, stop)
    if mark in (b".snd", b"dns."):
        chunks = _IFF if mark == b".snd" else _RIFF
        data_start = start + int.from_bytes(head[4:8], chunks.order)
        return Header("au", "sndfile", data_start, _size(head[8:12], chunks), start + 8, chunks)
    if head.startswith(b"NIST_1A\n"):
        return _sphere(file, start)
    return None


def checked_region(file: BinaryIO, region: Region, header: Header) -> Region:
    """The region, with the true size written in where the recorder did not go back to its header."""
    present = region.stop - header.data_start
    if present < 0 or (header.data_bytes or 0) > present + _MISSING_PADDING:
        raise BadClipError(TRUNCATED)
    if header.data_bytes is not None and not _samples_go_on(file, region, header, header.data_bytes):
        if header.demuxer in ("w64", "nistsphere"):  # of which libsndfile reads everything as samples
            return region._replace(stop=min(header.data_start + header.data_bytes, region.stop))
        return region
    _refuse_joined(file, region, header.data_start)
    stop = before_trailing_tags(file, header.data_start, region.stop)
    if header.size_position is None:
        return region._replace(stop=stop)
    size = stop - header.data_start + header.chunks.counted_header
    if size >= 256**header.chunks.size_bytes:
        raise BadClipError("holds more than the 4 GB that its header can count (save it as FLAC or RF64)")
    patch = header.size_position, size.to_bytes(header.chunks.size_bytes, header.chunks.order)
    return region._replace(stop=stop, patches=(patch,))


def _samples_go_on(file: BinaryIO, region: Region, header: Header, data_bytes: int) -> bool:
    """Whether what follows the stated size is more samples, and not chunks, tags or padding."""
    data_stop = header.data_start + data_bytes
    if region.stop - data_stop <= _MISSING_PADDING:
        return False
    _refuse_joined(file, region, data_stop - _MISSING_PADDING)
    padded_stop = data_stop + -data_bytes % header.chunks.alignment
    if any(_is_metadata(file, header.chunks, position, region.stop) for position in (data_stop, padded_stop)):
        return False
    stop = before_trailing_tags(file, data_stop, region.stop)
    if data_bytes > _MISSING_PADDING and stop - data_stop <= _STRAY_BYTES:
        return False
    return not only_zeros(file, data_stop, stop)


def _is_metadata(file: BinaryIO, chunks: _Chunks, position: int, stop: int) -> bool:
    if read_at(file, position, 16).startswith((b"LIST", *TAG_MARKS)):
        return True
    name, body, size = next(_chunks(file, chunks, position, stop), (b"", position, None))
    # Loud samples can spell a name, but hardly a size that fits as well.
    return bool(_CHUNK_NAME.match(name)) and size is not None and body + size <= stop + _MISSING_PADDING


def _refuse_joined(file: BinaryIO, region: Region, position: int) -> None:
    head = read_at(file, region.start, 16)
    # Four bytes alone occur among samples, so the next constant field of the header must match too.
    field = slice(8, 12) if head[:4] in (b"RIFF", b"RF64", b"BW64", b"RIFX", b"FORM") else slice(4, 8)
    while (found := find(file, head[:4], position, region.stop)) is not None:
        if found > region.start and read_at(file, found, 16)[field] == head[field]:
            raise BadClipError(JOINED)
        position = found + 1


def _wave(file: BinaryIO, demuxer: str, chunks: _Chunks, start: int, stop: int) -> Header | None:
    codec: Codec = "sndfile"
    long_size_position = None
    for name, body, size in _chunks(file, chunks, start, stop):
        if name == b"fmt ":
            number = int.from_bytes(read_at(file, body, 2), chunks.order)
            if number not in _SNDFILE_WAV_CODECS:
                codec = "mpeg" if number in _MPEG_WAV_CODECS else "other"
        elif name == b"ds64":
            long_size_position = body + 8
        elif name == b"data" and long_size_position:
            long_chunks = chunks._replace(size_bytes=8)
            size = _size(read_at(file, long_size_position, 8), long_chunks)
            return Header(demuxer, codec, body, size, long_size_position, long_chunks)
        elif name == b"data":
            return Header(demuxer, codec, body, size, body - chunks.size_bytes, chunks)
    return None


def _aiff(file: BinaryIO, start: int, stop: int) -> Header | None:
    for name, body, size in _chunks(file, _IFF, start, stop):
        if name == b"SSND":
            return Header("aiff", "sndfile", body, size, body - 4, _IFF)
    return None


def _caf(file: BinaryIO, start: int, stop: int) -> Header | None:
    codec: Codec = "other"
    for name, body, size in _chunks(file, _CAF, start, stop):
        if name == b"desc" and read_at(file, body + 8, 4) in _SNDFILE_CAF_CODECS:
            codec = "sndfile"
        elif name == b"data":
            return Header("caf", codec, body, size, body - 8, _CAF)
    return None


def _sphere(file: BinaryIO, start: int) -> Header:
    text = read_at(file, start, 4096).partition(b"end_head")[0]
    numbers = {name: int(value) for name, value in re.findall(rb"(\w+) -\w+ (\d+)", text)}
    header_bytes = int(match[1]) if (match := re.match(rb"NIST_1A\s+(\d+)", text)) else 1024
    data_start = start + header_bytes
    if b"embedded-shorten" in text:
        return Header("nistsphere", "other", data_start, None, None, _RIFF)
    frame_bytes = numbers.get(b"channel_count", 1) * numbers.get(b"sample_n_bytes", 1)
    data_bytes = numbers.get(b"sample_count", 0) * frame_bytes
    return Header("nistsphere", "sndfile", data_start, data_bytes or None, None, _RIFF)


def _chunks(file: BinaryIO, chunks: _Chunks, position: int, stop: int) -> Iterator[tuple[bytes, int, int | None]]:
    """Each chunk's name, the position of its body, and the body's size."""
    header_bytes = chunks.name_bytes + chunks.size_bytes
    while position + header_bytes <= stop:
        header = read_at(file, position, header_bytes)
        size = _size(header[chunks.name_bytes :], chunks)
        yield header[:4], position + header_bytes, size
        if size is None or not any(header):
            return
        position += header_bytes + size
        padding = -size % chunks.alignment
        if padding and not _CHUNK_NAME.match(read_at(file, position, 4)):  # not every writer pads
            position += padding


def _size(field: bytes, chunks: _Chunks) -> int | None:
    """None for what programs write to a pipe: about the largest signed or unsigned number that the field holds."""
    size = int.from_bytes(field, chunks.order)
    if len(field) == 4 and (0x7EFFFF00 <= size <= 0x7F000100 or 0x7FFE0000 <= size <= 0x80000100 or size >= 0xFFFF0000):
        return None
    return None if size >= 2**62 else max(size - chunks.counted_header, 0)
