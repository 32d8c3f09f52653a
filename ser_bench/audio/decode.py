"""Decoding any supported file to mono float32, and saying why when that cannot be done."""

import re
from pathlib import Path

import numpy as np
import soundfile

from ser_bench import limits
from ser_bench.arrays import Array
from ser_bench.errors import InputError

DECODER = 1, soundfile.__libsndfile_version__  # raise the number when `decode` gives other samples or refusals
# libsndfile reads a cut WAV or AIFF without complaint, and only logs the size that the header promised.
_SIZE = r"(?m)^ *(?:{}) *: (\d+)(?: \(should be (\d+)\))?"
_SAMPLE_BYTES, _FILE_BYTES = (re.compile(_SIZE.format(chunks)) for chunks in ("data|SSND", "RIFF|FORM"))
_STREAMED = 0x7F000000  # recorders that cannot seek back write a size near the maximum
_UNKNOWN_FRAMES = 2**62


class BadClipError(InputError):
    """A clip cannot be used. The message continues a sentence that starts with the clip's name."""


def decode(path: Path, start: float | None = None, end: float | None = None) -> tuple[Array, int]:
    """The samples between `start` and `end` seconds, with channels averaged, and their rate."""
    try:
        with soundfile.SoundFile(path) as sound:
            _check_header(sound)
            rate = sound.samplerate
            first = round((start or 0) * rate)
            last = sound.frames if end is None else round(end * rate)
            # An end time rounded in a table may overshoot a little.
            if first >= sound.frames or last > sound.frames + 0.05 * rate:
                raise BadClipError(f"lies past the end of its file, which is {sound.frames / rate:.2f} s long")
            wanted = min(last, sound.frames) - first
            if wanted > limits.CLIP_SECONDS * rate:
                raise BadClipError(f"is longer than the limit of {limits.CLIP_SECONDS} s (cut it with start and end)")
            if first:
                sound.seek(first)
            channels = sound.read(max(wanted, 0), dtype="float32", always_2d=True)
            slack = 0.1 * rate if sound.format == "MP3" else 0  # an MP3's length can be an estimate
    except (soundfile.SoundFileError, OSError, TypeError, UnicodeError) as error:
        raise BadClipError(_why_unreadable(path)) from error
    if len(channels) < wanted - slack:
        raise BadClipError("is truncated")
    if not len(channels):
        raise BadClipError("is empty")
    samples = channels[:, 0] if channels.shape[1] == 1 else channels.mean(axis=1)
    if not np.isfinite(samples).all():
        raise BadClipError("holds samples that are not finite")
    return samples, rate


def _check_header(sound: soundfile.SoundFile) -> None:
    log = sound.extra_info
    sizes = _SAMPLE_BYTES.search(log) or _FILE_BYTES.search(log)  # long tags fill the log before the samples come
    cut = sizes and sizes[2] and int(sizes[2]) + 8 < int(sizes[1]) < _STREAMED
    unfinished = sound.format == "OGG" and re.search("lacks an end-of-stream|Junk after", log)
    if cut or unfinished or sound.frames > _UNKNOWN_FRAMES:
        raise BadClipError("is truncated")
    if sound.frames == 0:
        raise BadClipError("is empty")
    lowest, highest = limits.SAMPLE_RATES
    if not lowest <= sound.samplerate <= highest:
        raise BadClipError(f"has a rate of {sound.samplerate} Hz, outside {lowest:,} to {highest:,} Hz")


def _why_unreadable(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            head = file.read(40)
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be opened ({error.strerror})"
    if head.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not audio (run `git lfs pull`)"
    return "is unreadable: damaged, truncated, or not WAV, FLAC, OGG, MP3 or AIFF" if head else "is empty"
