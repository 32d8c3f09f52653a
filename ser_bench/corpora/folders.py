"""Users' recordings, sorted into one folder a label."""

import os
import re
import unicodedata
from collections import Counter
from itertools import compress
from pathlib import Path, PurePath, PurePosixPath

from ser_bench.audio.files import audio_files
from ser_bench.corpora.clips import Clip, OwnDataset
from ser_bench.corpora.levels import Level, find_levels, refuse_speakers_as_labels, speaker_hint, unlabelled
from ser_bench.errors import InputError, some
from ser_bench.options import Options, Progress
from ser_bench.settings import REQUIRED, component, setting
from ser_bench.tables.missing import missing_values
from ser_bench.tables.read import tidy


@component
class Folders(OwnDataset):
    """Your recordings, with one folder a label."""

    path: Path = setting(REQUIRED, "The folder that holds the label folders.")
    speaker: str | None = setting(
        None,
        "A regular expression whose first group finds the speaker in a file's name or path, as `^([^_]+)_`.",
    )
    levels: list[Level] | None = setting(
        None, "What each level of folders holds, from the top, as `[speaker, label]`. By default their names say."
    )

    def __post_init__(self) -> None:
        try:
            re.compile(self.speaker or "")
        except re.error as error:
            raise InputError(f"speaker is not a regular expression: {error}.") from error
        if self.levels is not None:
            if self.levels.count("label") != 1 or self.levels.count("speaker") > 1 or self.levels.count("fold") > 1:
                raise InputError("levels takes one label, and at most one speaker and one fold. Call the rest other.")
            if "speaker" in self.levels and self.speaker:
                raise InputError(
                    "speaker and levels both give the speaker. Remove the pattern, or call the level other."
                )

    @property
    def title(self) -> PurePath:
        return PurePath(self.path.name)

    def clips(self, options: Options) -> list[Clip]:
        paths = audio_files(self.path)
        if not paths:
            raise InputError(f"No audio files are under {self.path}. Check dataset.path.")
        root = Path(os.path.commonpath([path.parent for path in paths]))  # archives add a folder of their own
        # macOS writes an accent as a character of its own, and other systems do not.
        names = [PurePosixPath(unicodedata.normalize("NFC", path.relative_to(root).as_posix())) for path in paths]
        self._check_names(root, names)
        folders = [[tidy(part) for part in name.parts[:-1]] for name in names]
        labelled = [not bare for bare in unlabelled(folders)]
        if not any(labelled):
            raise InputError(f"No folder under {root} is a label. Make one folder a label.")
        levels = self._levels(
            root, list(compress(names, labelled)), list(compress(folders, labelled)), options.progress
        )
        depth = levels.index("label")
        no_label = missing_values("label", {parts[depth] for parts in compress(folders, labelled)})
        clips = []
        for name, path, parts, has_label in zip(names, paths, folders, labelled):
            if not has_label or parts[depth] in no_label:
                clips.append(Clip(str(name), path, ""))
                continue
            own = dict(zip(levels, parts))
            speaker = own.get("speaker") or self._speaker(name)
            clips.append(Clip(str(name), path, own["label"], speaker, fold=own.get("fold", "").lower()))
        return clips

    def _levels(
        self, root: Path, names: list[PurePosixPath], folders: list[list[str]], progress: Progress
    ) -> list[Level]:
        if self.levels:
            if shallow := [str(name) for name in names if len(name.parts) <= len(self.levels)]:
                raise InputError(
                    f"dataset.levels names more levels of folders than {root} has above {some(shallow, 3)}."
                )
            return self.levels
        levels = find_levels(str(root), folders, [self._speaker(name) for name in names])
        depth = levels.index("label")
        refuse_speakers_as_labels(str(root), [parts[depth] for parts in folders], [name.stem for name in names], levels)
        if depth > 0:
            progress.notice(f"The labels are the folders at level {depth + 1} of {root.name}.")
        if not self.speaker and (hint := speaker_hint(folders, levels)):
            progress.notice(hint)
        return levels

    def _check_names(self, root: Path, names: list[PurePosixPath]) -> None:
        if loose := [name.name for name in names if len(name.parts) == 1]:
            raise InputError(f"{root} holds {some(loose)} outside any label folder. Make one folder a label.")
        if twice := [str(name) for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"{root} holds {some(twice, 3)} twice, with an accent written in two ways. Keep one.")

    def _speaker(self, name: PurePosixPath) -> str:
        if self.speaker is None:
            return ""
        pattern = unicodedata.normalize("NFC", self.speaker)
        match = re.search(pattern, name.name) or re.search(pattern, str(name))
        if not match:
            raise InputError(
                f"dataset.speaker ({self.speaker}) finds no speaker in {name}. Mend the pattern or the name."
            )
        return match.groupdict().get("speaker") or match[1 if match.re.groups else 0] or ""
