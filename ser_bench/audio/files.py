"""Finding the recordings under a folder."""

import os
from pathlib import Path

VIDEO_EXTENSIONS = {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv"}
AUDIO_EXTENSIONS = {
    *(".wav", ".wave", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".flac"),
    *(".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".mka", ".weba", ".wma", ".amr", ".awb"),
    *VIDEO_EXTENSIONS,
}


def audio_files(root: Path) -> list[Path]:
    """The recordings under `root`, the least nested first. Hidden files and folders are not clips."""
    found, seen = [], set()
    for folder, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = [] if real in seen else sorted(f for f in folders if not f.startswith(".") and f != "__MACOSX")
        if real not in seen:
            seen.add(real)
            found += [(folder.count(os.sep), folder, name) for name in _recordings(files)]
    return [Path(folder, name) for _, folder, name in sorted(found)]


def is_video(name: str) -> bool:
    return _extension(name) in VIDEO_EXTENSIONS


def _recordings(names: list[str]) -> list[str]:
    """A video beside a sound file of the same name is the same recording, and counts once."""
    names = [name for name in names if not name.startswith(".") and _extension(name) in AUDIO_EXTENSIONS]
    videos = [name for name in names if is_video(name)]
    if not videos:
        return names
    sounds = [name for name in names if not is_video(name)]
    stems = {os.path.splitext(name)[0] for name in sounds}
    return sounds + [name for name in videos if os.path.splitext(name)[0] not in stems and name not in stems]


def _extension(name: str) -> str:
    return os.path.splitext(name)[1].lower()
