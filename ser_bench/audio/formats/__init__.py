"""Choosing a file's decoder by its first bytes.

libsndfile reads the formats that it knows, as it is ten times quicker on a short file; FFmpeg reads the others.
Both take most cut files for whole ones, so each format's own structure is checked before it is decoded.
"""

import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ser_bench.audio.bad_clip import EMPTY, UNREADABLE, BadClipError
from ser_bench.audio.formats import containers, mpeg, ogg, pcm
from ser_bench.audio.formats.ffmpeg import FFmpegStream
from ser_bench.audio.formats.region import Region, read_at
from ser_bench.audio.formats.sndfile import open_sndfile, opens_with_sndfile
from ser_bench.audio.formats.tags import after_leading_tags, before_trailing_tags
from ser_bench.audio.recording import Recording, Seekable, Spooled

# libsndfile would read anything under these names, as MP3 or as bare µ-law.
_TRUSTED_BY_NAME = {".mp3", ".au", ".snd"}


def identify(path: Path) -> Recording:
    with open(path, "rb") as file:
        start = after_leading_tags(file)
        head = read_at(file, start, 40)
        size = os.fstat(file.fileno()).st_size
        if not size:
            raise BadClipError(EMPTY)
        if head.startswith(b"version https://git-lfs"):
            raise BadClipError("is a Git LFS pointer, not audio (run `git lfs pull`)")
        if header := pcm.read_header(file, head, start, size):
            return _from_header(file, Region(path, start, size), header)
        region = Region(path, start, before_trailing_tags(file, start, size))
        if head.startswith(b"OggS"):
            return ogg.recording(file, region)
        if demuxer := containers.checked_demuxer(file, head, region):
            if demuxer == "flac" and containers.flac_states_length(head):
                return Seekable(partial(open_sndfile, region))
            stream = FFmpegStream(region, demuxer)
            return Spooled(stream, delay=stream.delay)
        suffix = Path(path).suffix.lower()
        if mpeg.starts_here(file, region, after_junk=start > 0 or suffix == ".mp3"):
            return _from_mpeg(file, region)
    if suffix in _TRUSTED_BY_NAME or start or mpeg.SYNC.match(head):
        raise BadClipError(UNREADABLE)
    return Seekable(partial(open_sndfile, Region(path, 0, size)))


def _from_header(file: BinaryIO, region: Region, header: pcm.Header) -> Recording:
    region = pcm.checked_region(file, region, header)
    if header.codec == "mpeg":
        stop = header.data_start + header.data_bytes if header.data_bytes and not region.patches else region.stop
        return _from_mpeg(file, Region(region.path, header.data_start, stop))
    if header.codec == "other" or (header.demuxer == "caf" and not opens_with_sndfile(region)):
        return Spooled(FFmpegStream(region, header.demuxer))
    return Seekable(partial(open_sndfile, region))


def _from_mpeg(file: BinaryIO, region: Region) -> Recording:
    reader = mpeg.MpegReader(file, region)
    return Seekable(lambda: nullcontext(reader))
