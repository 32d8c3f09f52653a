"""MP4, Matroska, AVI, ASF, AAC, AMR and FLAC: recognising each, and checking that it is one whole file."""

from collections.abc import Callable
from typing import BinaryIO

from ser_bench.audio.bad_clip import DAMAGED, JOINED, TRUNCATED, BadClipError
from ser_bench.audio.formats.region import Region, find, read_at
from ser_bench.audio.formats.tags import after_leading_tags

_MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_MP4_MEDIA_BOXES = (b"moov", b"moof", b"mdat")
_EBML, _SEGMENT, _CLUSTER = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
_ASF_HEADER = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_ASF_DATA = bytes.fromhex("3626b2758e66cf11a6d900aa0062ce6c")
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_DATA_HEADER_BYTES = 50
_FLAC_STARTS = (b"fLaC\x00\x00\x00\x22", b"fLaC\x80\x00\x00\x22")
# RFC 4867: the bytes of a frame, by its type. Types that are not listed do not occur.
_AMR_FRAME_BYTES = {
    b"#!AMR\n": dict(enumerate((13, 14, 16, 18, 20, 21, 27, 32, 6))) | {15: 1},
    b"#!AMR-WB\n": dict(enumerate((18, 24, 33, 37, 41, 47, 51, 59, 61, 6))) | {14: 1, 15: 1},
}


def checked_demuxer(file: BinaryIO, head: bytes, region: Region) -> str | None:
    """FFmpeg's name for the file's format, or None for a file of another format."""
    check: Callable[[BinaryIO, int, int], None]
    if head[4:8] in _MP4_FIRST_BOXES:
        demuxer, check = "mov", _check_mp4
    elif head.startswith(_EBML):
        demuxer, check = "matroska", _check_matroska
    elif head.startswith(b"RIFF") and head[8:12] == b"AVI ":
        demuxer, check = "avi", _check_avi
    elif head.startswith(_ASF_HEADER):
        demuxer, check = "asf", _check_asf
    elif head.startswith(b"fLaC"):
        demuxer, check = "flac", _check_flac
    elif head.startswith(tuple(_AMR_FRAME_BYTES)):
        demuxer, check = "amr", _check_amr
    elif _is_adts(head):
        demuxer, check = "aac", _check_adts
    else:
        return None
    check(file, region.start, region.stop)
    return demuxer


def flac_states_length(head: bytes) -> bool:
    """A FLAC that was written to a pipe does not, and libsndfile cannot read it."""
    total_samples = int.from_bytes(head[21:26]) % 2**36
    return total_samples > 0


def _check_mp4(file: BinaryIO, position: int, stop: int) -> None:
    names = []
    while position + 8 <= stop:
        header = read_at(file, position, 16)
        size, name = int.from_bytes(header[:4]), header[4:8]
        if size == 1:
            size = int.from_bytes(header[8:])
        elif size == 0:
            size = stop - position
        if position + size > stop and name in _MP4_MEDIA_BOXES:
            raise BadClipError(TRUNCATED)
        if size < 8:
            break
        names.append(name)
        position += size
    if names.count(b"moov") > 1:
        raise BadClipError(JOINED)
    if b"moov" not in names or b"mdat" not in names or names[-1] == b"moof":
        raise BadClipError(TRUNCATED)


def _check_matroska(file: BinaryIO, start: int, stop: int) -> None:
    """Walks down to each block, as a browser states no size for the segment or its clusters."""
    position = start
    segment_stop = None
    while position < stop:
        header = read_at(file, position, 12)
        if position > start and header.startswith(_EBML):
            raise BadClipError(JOINED)
        if segment_stop and position >= segment_stop:
            if find(file, _EBML + read_at(file, start + 4, 4), position, stop) is not None:
                raise BadClipError(JOINED)
            return
        # The leading zeros of a name's or a size's first byte tell its length.
        name_bytes = 9 - header[0].bit_length()
        if name_bytes > 4 or len(header) <= name_bytes or not header[name_bytes]:
            raise BadClipError(DAMAGED)
        size_bytes = 9 - header[name_bytes].bit_length()
        unknown = 2 ** (7 * size_bytes) - 1
        size = int.from_bytes(header[name_bytes : name_bytes + size_bytes]) & unknown
        position += name_bytes + size_bytes
        is_parent = header.startswith((_SEGMENT, _CLUSTER))
        end = position if is_parent and size == unknown else position + size
        if end > stop:
            raise BadClipError(TRUNCATED)
        if header.startswith(_SEGMENT) and end > position:
            segment_stop = end
        if not is_parent:
            position = end


def _check_avi(file: BinaryIO, start: int, stop: int) -> None:
    """Walks down to each chunk, as the lists of a piped file state no size."""
    position = start
    stated_stop = start
    while position + 8 <= stop:
        header = read_at(file, position, 12)
        name, size = header[:4], int.from_bytes(header[4:8], "little")
        is_list = name in (b"RIFF", b"LIST")
        if position > start and name == b"RIFF" and header[8:] == b"AVI ":
            raise BadClipError(JOINED)
        if name != b"RIFF" and start < stated_stop <= position:
            return
        if is_list and size in (0, 0xFFFFFFFF):
            position += 12
            continue
        if position + 8 + size > stop:
            raise BadClipError(TRUNCATED)
        if name == b"RIFF":
            stated_stop = position + 8 + size
        if not any(name):
            raise BadClipError(DAMAGED)
        position += 12 if name == b"RIFF" or header[8:] == b"movi" else 8 + size + size % 2


def _check_asf(file: BinaryIO, start: int, stop: int) -> None:
    data = start + int.from_bytes(read_at(file, start + 16, 8), "little")
    if data + 24 > stop:
        raise BadClipError(TRUNCATED)
    header = read_at(file, data, 24)
    data_stop = data + int.from_bytes(header[16:], "little")
    if header.startswith(_ASF_DATA) and data_stop > stop:
        raise BadClipError(TRUNCATED)
    if find(file, _ASF_HEADER, data_stop, stop) is not None:
        raise BadClipError(JOINED)
    # A piped file states no size, but all its packets have the same size, and the same first byte.
    properties = find(file, _ASF_PROPERTIES, start, data)
    if properties is not None and data_stop <= data + _ASF_DATA_HEADER_BYTES:
        packet_bytes = max(int.from_bytes(read_at(file, properties + 92, 4), "little"), 1)
        position = data + _ASF_DATA_HEADER_BYTES
        while position < stop and read_at(file, position, 1) == b"\x82":
            position += packet_bytes
        if position > stop:
            raise BadClipError(TRUNCATED)


def _check_flac(file: BinaryIO, start: int, stop: int) -> None:
    """A cut is left to the decoder, which checks each frame."""
    position = start + 1
    while (found := find(file, b"fLaC", position, stop)) is not None:
        if read_at(file, found, 8) in _FLAC_STARTS:
            raise BadClipError(JOINED)
        position = found + 1


def _check_amr(file: BinaryIO, position: int, stop: int) -> None:
    mark = read_at(file, position, 9).partition(b"\n")[0] + b"\n"
    position += len(mark)
    while position < stop:
        head = read_at(file, position, len(mark))
        if head == mark:
            raise BadClipError(JOINED)
        size = _AMR_FRAME_BYTES[mark].get(head[0] >> 3)
        if size is None:
            raise BadClipError(DAMAGED)
        position += size
    if position > stop:
        raise BadClipError(TRUNCATED)


def _is_adts(header: bytes) -> bool:
    return len(header) > 1 and header[0] == 0xFF and header[1] & 0xF6 == 0xF0


def _check_adts(file: BinaryIO, position: int, stop: int) -> None:
    while position < stop:
        header = read_at(file, position, 7)
        size = int.from_bytes(header[3:6]) >> 5 & 0x1FFF
        if _is_adts(header) and size >= 7:
            position += size
        elif header.startswith(b"ID3") and position + 10 <= stop:
            position = after_leading_tags(file, position)
        else:
            raise BadClipError(DAMAGED)
    if position > stop:
        raise BadClipError(TRUNCATED)
