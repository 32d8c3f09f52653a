"""Ogg (RFC 3533): checking its pages, and finding the recordings that are chained in one file."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from ser_bench.audio.bad_clip import DAMAGED, TRUNCATED, BadClipError
from ser_bench.audio.formats.ffmpeg import FFmpegStream
from ser_bench.audio.formats.region import Region, find, read_at
from ser_bench.audio.formats.sndfile import open_sndfile
from ser_bench.audio.recording import BLOCK_SECONDS, Recording, Spooled, Stream
from ser_bench.core.arrays import Array

_PAGE_MARK = b"OggS\0"
_HEADER_BYTES = 27
_BEGINS, _ENDS = 2, 4  # the flags of a track's first and last page
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass
class _SndfileLink:
    region: Region

    def pieces(self) -> Iterator[tuple[Array, int]]:
        with open_sndfile(self.region) as reader:
            size = BLOCK_SECONDS * reader.rate
            for first in range(0, reader.frames, size):
                yield reader.read(first, min(size, reader.frames - first)), reader.rate

    def seconds(self) -> float:
        with open_sndfile(self.region) as reader:
            return reader.frames / reader.rate


@dataclass
class _Chain:
    links: list[Stream]

    def pieces(self) -> Iterator[tuple[Array, int]]:
        for link in self.links:
            yield from link.pieces()

    def seconds(self) -> float:
        return sum(link.seconds() for link in self.links)


class _Link(NamedTuple):
    region: Region
    first_packets: list[bytes]  # one a track; each begins with its codec's name


def recording(file: BinaryIO, region: Region) -> Recording:
    links = []
    position: int | None = region.start
    while position is not None:
        links.append(_read_link(file, region._replace(start=position)))
        position = find(file, _PAGE_MARK, links[-1].region.stop, region.stop)
    by_ffmpeg = _Chain([FFmpegStream(link.region, "ogg") for link in links])
    if not all(map(_suits_sndfile, links)):
        return Spooled(by_ffmpeg)
    # libsndfile gives up halfway through an Opus file whose clock jitters, as a live recording's can.
    return Spooled(_Chain([_SndfileLink(link.region) for link in links]), stand_in=by_ffmpeg)


def _suits_sndfile(link: _Link) -> bool:
    return len(link.first_packets) == 1 and link.first_packets[0].startswith((b"\x01vorbis", b"OpusHead"))


def _read_link(file: BinaryIO, region: Region) -> _Link:
    """The recording at the region's start."""
    position = region.start
    first_packets = []
    next_number: dict[bytes, int] = {}  # by the serial number of each track
    last_page = b""
    for page in _pages(file, region):
        serial, number = page[14:18], int.from_bytes(page[18:22], "little")
        if page[5] & _BEGINS:
            if last_page:
                break
            body = _HEADER_BYTES + page[26]
            first_packets.append(page[body : body + 8])
        elif next_number.get(serial) == number:
            last_page = page
        else:
            raise BadClipError(DAMAGED)
        next_number[serial] = number + 1
        position += len(page)
    if not last_page or _ends_within_a_packet(last_page):
        raise BadClipError(TRUNCATED)
    link = region._replace(stop=position)
    if not last_page[5] & _ENDS:  # many recorders never set the flag, so its absence proves no cut
        flagged = last_page[:5] + bytes([last_page[5] | _ENDS]) + last_page[6:]
        link = link._replace(patches=((position - len(last_page), flagged[:22] + _checksum(flagged)),))
    return _Link(link, first_packets)


def _pages(file: BinaryIO, region: Region) -> Iterator[bytes]:
    position = region.start
    while position < region.stop:
        header = read_at(file, position, _HEADER_BYTES)
        if not _PAGE_MARK.startswith(header[:5]):
            return
        lacing = file.read(header[-1])
        position += _HEADER_BYTES + header[-1] + sum(lacing)
        if position > region.stop:
            raise BadClipError(TRUNCATED)
        page = header + lacing + file.read(sum(lacing))
        if _checksum(page) != header[22:26]:
            raise BadClipError(DAMAGED)
        yield page


def _ends_within_a_packet(page: bytes) -> bool:
    lacing = page[_HEADER_BYTES : _HEADER_BYTES + page[26]]
    return lacing.endswith(b"\xff")


def _checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with all bits in the reverse order, and without the inversions at the start and the end."""
    blanked = page[:22] + bytes(4) + page[26:]
    reflected = zlib.crc32(blanked.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return reflected.to_bytes(4).translate(_REVERSED_BITS)
