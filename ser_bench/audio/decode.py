"""Decoding any supported file to mono float32, and saying why when that cannot be done."""

from pathlib import Path

import soundfile

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.formats import identify
from ser_bench.audio.recent import recent_recording
from ser_bench.core.arrays import Array
from ser_bench.runtime.versions import installed

__all__ = ["DECODER", "BadClipError", "decode"]

# Raise the number when `decode` gives other samples or refusals.
DECODER = 2, soundfile.__libsndfile_version__, installed("av")


def decode(path: Path, start: float | None = None, end: float | None = None) -> tuple[Array, int]:
    """The samples between `start` and `end` seconds, as one channel, and their rate."""
    try:
        whole = start is None and end is None
        recording = identify(path) if whole else recent_recording(path)
        return recording.clip(start, end)
    except FileNotFoundError as error:
        raise BadClipError("is missing") from error
    except OSError as error:
        raise BadClipError(f"cannot be opened ({error.strerror})") from error
    except UnicodeError as error:
        raise BadClipError("has a name that this system's encoding cannot write") from error
