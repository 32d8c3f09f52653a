"""Which clips are parts or versions of one recording, though they do not sound the same from start to end."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ser_bench.audio.scan import scan
from ser_bench.audio.twins import find_twins
from ser_bench.core.arrays import Array
from ser_bench.core.sources import connected
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.derived import named_sources
from ser_bench.options import Options

_OPENING = 30.0  # seconds by which a long file is recognised


def recording_numbers(clips: Sequence[Clip], originals: Mapping[str, str]) -> Array:
    """Equal for segments of one file or of its copies, and for files whose names show one source."""
    files = np.arange(len(clips))
    if _has_segments(clips):
        real_path = functools.cache(os.path.realpath)
        paths = [real_path(clip.path) for clip in clips]
        _, files = np.unique([originals.get(path, path) for path in paths], return_inverse=True)
    groups = named_sources(clips)
    firsts = [group[0] for group in groups for _ in group]
    members = [place for group in groups for place in group]
    return connected(len(clips), files[firsts], files[members])[files]


def copied_files(clips: Sequence[Clip], options: Options) -> dict[str, str]:
    """Where segments are cut, each file that is a copy of another, with that other. Their segments may overlap."""
    if not _has_segments(clips):
        return {}
    files = {os.path.realpath(path): Clip("", path, "") for path in sorted({clip.path for clip in clips})}
    if len(files) < 2:
        return {}
    sounds = dict(zip(files, scan([replace(file, end=_OPENING) for file in files.values()], options)))
    shorter = [path for path, sound in sounds.items() if sound.problem]
    sounds |= zip(shorter, scan([files[path] for path in shorter], options))
    paths = [path for path, sound in sounds.items() if not sound.problem and not sound.silent]
    twins = find_twins([sounds[path] for path in paths])
    return {path: paths[twin] for path, twin in zip(paths, twins) if paths[twin] != path}


def _has_segments(clips: Sequence[Clip]) -> bool:
    return any(clip.start or clip.end is not None for clip in clips)
