"""A table whose recordings are not where it says: one error, with the folder where they are."""

import json
import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ser_bench.audio.scan import Sound
from ser_bench.core.spec import Spec
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.merge import corpus_names
from ser_bench.errors import InputError

_FOLDERS_SEARCHED = 2000


def refuse_wrong_root(clips: Sequence[Clip], sounds: Sequence[Sound], datasets: Sequence[Spec]) -> None:
    for corpus, spec in zip(corpus_names(datasets), datasets):
        own = [(clip, sound) for clip, sound in zip(clips, sounds) if clip.corpus == corpus]
        missing = [clip for clip, sound in own if sound.problem == "is missing"]
        allowed = len(own) - 1 if spec.settings.get("on_bad_clip") == "skip" else len(own) // 2
        if "root" in spec.settings and len(missing) > max(allowed, 0):
            table, root = spec.settings["path"], spec.settings["root"] or spec.settings["path"].parent
            raise InputError(
                f"{len(missing):,} of the {len(own):,} recordings in {table} are missing "
                f"(looked for {missing[0].path}). {_advice(missing[0].path, root, table)}"
            )


def _advice(path: Path, root: Path, table: Path) -> str:
    found = _search(path, table.parent) or _search(path, table.parent.parent)
    if found is None:
        return "Set dataset.root to the folder that the table's files are relative to."
    if found.name != path.name:
        return f"There is {found}: write the files' extensions in the table, and check dataset.root."
    if path.is_relative_to(root):
        written = path.relative_to(root).parts
        if found.parts[-len(written) :] == written:
            return (
                f"Add to the dataset:\n  root: {json.dumps(str(found.parents[len(written) - 1]), ensure_ascii=False)}"
            )
    return f"There is {found}: mend the table's paths, which start from dataset.root."


def _search(path: Path, top: Path) -> Path | None:
    """A file of this name under `top`, or one that only adds an extension to it."""
    for folder, folders, files in islice(os.walk(top), _FOLDERS_SEARCHED):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in files:
            if name == path.name or os.path.splitext(name)[0] == path.name:
                return Path(folder, name)
    return None
