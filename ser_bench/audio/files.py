"""Finding the recordings under a folder."""

import os
from pathlib import Path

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


def _is_audio(name: str) -> bool:
    extension = os.path.splitext(name)[1].lower()
    return not name.startswith(".") and (extension in AUDIO_EXTENSIONS or extension in UNSUPPORTED_EXTENSIONS)
