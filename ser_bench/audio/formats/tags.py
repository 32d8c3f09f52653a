"""Stepping over the ID3 and APE tags that music players add to files of any format."""

from typing import BinaryIO

from ser_bench.audio.formats.region import read_at

TAG_MARKS = (b"ID3\x02", b"ID3\x03", b"ID3\x04", b"TAG", b"APETAGEX", b"LYRICSBEGIN")


def after_leading_tags(file: BinaryIO, position: int = 0) -> int:
    while (header := read_at(file, position, 10)).startswith(b"ID3") and len(header) == 10:
        has_footer = header[5] & 0x10
        position += _id3_body_bytes(header) + (20 if has_footer else 10)
    return position


def before_trailing_tags(file: BinaryIO, start: int, stop: int) -> int:
    while stop - start > 128:
        tail = read_at(file, stop - 128, 128)
        if tail[-32:].startswith(b"APETAGEX"):
            has_header = tail[-9] & 0x80
            size = int.from_bytes(tail[-20:-16], "little") + (32 if has_header else 0)
        elif tail.startswith(b"TAG"):
            size = 128
        elif tail[-10:].startswith(b"3DI\x04"):
            size = _id3_body_bytes(tail[-10:]) + 20
        else:
            break
        if not 0 < size < stop - start:
            break
        stop -= size
    return stop


def _id3_body_bytes(header: bytes) -> int:
    """Seven bits a byte, so that no size looks like the start of an MP3 frame."""
    return header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9]
