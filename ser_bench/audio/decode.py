"""Decoding any supported file to mono float32, and saying why when that cannot be done."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.formats import identify
from ser_bench.audio.recent import OpenFile, recent_recording
from ser_bench.audio.waveform import Waveform
from ser_bench.core.arrays import Array
from ser_bench.runtime.versions import installed

__all__ = ["DECODER", "BadClipError", "decode", "open_waveform"]

# Raise the number when `decode` gives other samples or refusals.
DECODER = 3, soundfile.__libsndfile_version__, installed("av")


def decode(path: Path, start: float | None = None, end: float | None = None) -> tuple[Array, int]:
    """The samples between `start` and `end` seconds, as one channel, and their rate."""
    waveform = open_waveform(path, start, end)
    return waveform.samples(), waveform.rate


def open_waveform(
    path: Path, start: float | None = None, end: float | None = None, open_file: OpenFile | None = None
) -> Waveform:
    """What `decode` gives, in blocks. A fault in a long clip may show only when its blocks are read."""
    with _as_bad_clip():
        if start is None and end is None:
            waveform = identify(path).clip(start, end)
        elif open_file:
            waveform = open_file.segment(path, start, end)
        else:
            waveform = recent_recording(path).clip(start, end)

    def blocks() -> Iterator[Array]:
        with _as_bad_clip():
            yield from waveform.blocks()

    return Waveform(waveform.rate, waveform.length, blocks)


@contextmanager
def _as_bad_clip() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise BadClipError("is missing") from error
    except OSError as error:
        raise BadClipError(f"cannot be opened ({error.strerror})") from error
    except UnicodeError as error:
        raise BadClipError("has a name that this system's encoding cannot write") from error
