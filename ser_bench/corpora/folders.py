"""Users' recordings, sorted into one folder a label."""

import os
import re
from pathlib import Path

from ser_bench.audio.files import audio_files
from ser_bench.corpora.clips import Clip, Dataset
from ser_bench.errors import InputError, some
from ser_bench.options import Options
from ser_bench.settings import REQUIRED, component, setting
from ser_bench.tables.read import tidy


@component
class Folders(Dataset):
    """Your recordings, with one folder a label."""

    path: Path = setting(REQUIRED, "The folder that holds the label folders.")
    speaker: str | None = setting(
        None,
        "A regular expression whose first group finds the speaker in a file's name or path, as `^([^_]+)_`.",
    )

    def __post_init__(self) -> None:
        try:
            re.compile(self.speaker or "")
        except re.error as error:
            raise InputError(f"speaker is not a regular expression: {error}.") from error

    def clips(self, options: Options) -> list[Clip]:
        paths = audio_files(self.path)
        if not paths:
            raise InputError(f"No audio files are under {self.path}. Check dataset.path.")
        root = Path(os.path.commonpath([path.parent for path in paths]))  # archives add a folder of their own
        names = [path.relative_to(root) for path in paths]
        if loose := [name.name for name in names if len(name.parts) == 1]:
            raise InputError(f"{root} holds {some(loose)} outside any label folder. Make one folder a label.")
        return [Clip(name.as_posix(), root / name, tidy(name.parts[0]), self._speaker(name)) for name in names]

    def _speaker(self, name: Path) -> str:
        if self.speaker is None:
            return ""
        match = re.search(self.speaker, name.name) or re.search(self.speaker, name.as_posix())
        if not match:
            raise InputError(
                f"dataset.speaker ({self.speaker}) finds no speaker in {name}. Mend the pattern or the name."
            )
        return match.groupdict().get("speaker") or match[1 if match.re.groups else 0]
