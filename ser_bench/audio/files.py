"""Finding the recordings under a folder."""

import os
from pathlib import Path

from ser_bench.errors import InputError

VIDEO_EXTENSIONS = {
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3gpp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".f4v"),
    *(".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".vob", ".mxf", ".ogv", ".dv", ".rm", ".rmvb"),
}
AUDIO_EXTENSIONS = {
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".sph", ".nist"),
    *(".flac", ".wv", ".ape", ".tta", ".shn", ".voc", ".mp3", ".mp2", ".mpga", ".ogg", ".oga", ".opus", ".spx"),
    *(".m4a", ".m4b", ".m4r", ".aac", ".3ga", ".mka", ".weba", ".wma", ".amr", ".awb", ".gsm", ".ra", ".dss"),
    *(".ac3", ".eac3", ".dts"),
    *VIDEO_EXTENSIONS,
}
_SYSTEM_FOLDERS = {"__MACOSX", "lost+found", "System Volume Information", "$RECYCLE.BIN"}


def audio_files(root: Path, *, complete: bool = True) -> list[Path]:
    """The recordings under `root`, the least nested first. Hidden files and folders are not clips.

    A folder that cannot be read is an error, unless the list need not be `complete`.
    """
    found, seen = [], set()
    on_error = _refuse_unreadable if complete and root.is_dir() else None
    for folder, folders, files in os.walk(root, onerror=on_error, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SYSTEM_FOLDERS)
        if complete:
            _refuse_dangling_links(folder, files)
        found += [(folder.count(os.sep), folder, name) for name in _recordings(files)]
    return [Path(folder, name) for _, folder, name in sorted(found)]


def _refuse_unreadable(error: OSError) -> None:
    raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}. Make it readable, or move it away.")


def _refuse_dangling_links(folder: str, names: list[str]) -> None:
    """A link to a folder that is gone is listed as a file. One to a recording is named later, as a bad clip."""
    for name in names:
        if "." not in name and not os.path.exists(link := os.path.join(folder, name)) and os.path.islink(link):
            raise InputError(f"{link} is a link to {os.readlink(link)}, which is not there. Mend or remove the link.")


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
