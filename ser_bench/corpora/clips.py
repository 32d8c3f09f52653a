"""The clip record, and what every dataset has in common."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ser_bench.options import Options
from ser_bench.settings import component, setting

AUDIO_EXTENSIONS = {
    ".wav",
    ".wave",
    ".flac",
    ".ogg",
    ".oga",
    ".opus",
    ".mp3",
    ".aif",
    ".aiff",
    ".aifc",
    ".au",
    ".caf",
    ".sph",
}
# Listed so that they are reported as unreadable instead of being passed over in silence.
UNSUPPORTED_EXTENSIONS = {".m4a", ".aac", ".wma", ".amr", ".webm"}


@dataclass(frozen=True)
class Clip:
    file: str  # its name in the results, unique in the corpus
    path: Path
    label: str
    speaker: str = ""
    gender: str = ""
    start: float | None = None  # seconds
    end: float | None = None
    fold: str = ""
    corpus: str = ""


@component
class Dataset:
    on_bad_clip: Literal["stop", "skip"] = setting("stop", "`skip` goes on without bad clips, and lists them.")

    def clips(self, options: Options) -> list[Clip]:
        raise NotImplementedError


def audio_files(root: Path) -> list[Path]:
    """The audio files under `root`, the least nested first. Hidden files and folders are not clips."""
    found, seen = [], set()
    for folder, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = [] if real in seen else sorted(f for f in folders if not f.startswith(".") and f != "__MACOSX")
        if real not in seen:
            seen.add(real)
            found += [(folder.count(os.sep), folder, name) for name in files if _is_audio(name)]
    return [Path(folder, name) for _, folder, name in sorted(found)]


def segment_name(file: str, start: float | None, end: float | None) -> str:
    """`a.wav`, or `a.wav#t=1.5,3` for a part of it."""
    if not start and end is None:
        return file
    return f"{file}#t={start or 0:.10g}" + ("" if end is None else f",{end:.10g}")


def _is_audio(name: str) -> bool:
    extension = os.path.splitext(name)[1].lower()
    return not name.startswith(".") and (extension in AUDIO_EXTENSIONS or extension in UNSUPPORTED_EXTENSIONS)
