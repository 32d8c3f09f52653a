"""Users' recordings, listed in a table."""

import functools
import os
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Literal

from ser_bench.corpora.clips import Clip, Dataset, segment_name
from ser_bench.errors import InputError, suggest
from ser_bench.options import Options
from ser_bench.settings import REQUIRED, component, setting
from ser_bench.tables.numbers import Numbers
from ser_bench.tables.read import FILE_COLUMNS, read_table, tidy

COLUMNS = {
    "file": FILE_COLUMNS,
    "label": ("label", "emotion", "class"),
    "speaker": ("speaker", "speaker_id", "speaker id", "actor"),
    "gender": ("gender", "sex"),
    "start": ("start",),
    "end": ("end",),
    "fold": ("fold", "split"),
}
_GENDERS = {"f": "female", "m": "male"}


@component
class LabelTable(Dataset):
    """Your recordings, listed in a CSV with `file` and `label`.

    It may also have `speaker`, `gender`, `start`, `end` and `fold`.
    """

    path: Path = setting(REQUIRED, "The table.")
    root: Path | None = setting(None, "The folder that the table's files are relative to. By default, its own.")
    columns: dict[Literal["file", "label", "speaker", "gender", "start", "end", "fold"], str] | None = setting(
        None, "Your names for the columns, as `{label: mood}`."
    )

    def clips(self, options: Options) -> list[Clip]:
        mapped = {str(role): (name,) for role, name in (self.columns or {}).items()}
        names = COLUMNS | mapped
        table = read_table(self.path, [names["file"], names["label"]])
        places = {role: table.column(aliases) for role, aliases in names.items()}
        for role, (name,) in mapped.items():
            if places[role] is None:
                raise InputError(f'{self.path} has no column "{name}". {suggest(name, table.header)}')
        numbers, listing = Numbers(table), functools.cache(_listing)
        clips: dict[tuple[Path, float, float | None], tuple[int, Clip]] = {}
        speakers: dict[str, tuple[int, str]] = {}
        for line, cells in table.rows:
            row = {role: "" if place is None else tidy(cells[place]) for role, place in places.items()}
            where = f"{self.path}:{line}"
            for role in ("file", "label"):
                if not row[role]:
                    raise InputError(f"{where}: the {role} is empty. Fill it in, or remove the row.")
            if any("\n" in cell or "\r" in cell for cell in row.values()):
                raise InputError(f"{where}: a cell runs over several lines. Look for a quote that is not closed.")
            start, end = (numbers.seconds(line, row[role], role) for role in ("start", "end"))
            if not 0 <= (start or 0) < (float("inf") if end is None else end):
                raise InputError(f"{where}: a segment cannot run from {start or 0} s to {end} s.")
            # A spreadsheet turns 03 into 3. Counted as two people, one speaker would be on both sides.
            first, spelt = speakers.setdefault(row["speaker"].removesuffix(".0").lstrip("0"), (line, row["speaker"]))
            if spelt and row["speaker"] and spelt != row["speaker"]:
                raise InputError(
                    f'{where}: is speaker "{row["speaker"]}" the "{spelt}" of line {first}? Spell each one way.'
                )
            file = PurePosixPath(row["file"].replace("\\", "/"))
            path = _on_disk((self.root or self.path.parent) / file, listing)
            gender = _GENDERS.get(row["gender"].lower(), row["gender"].lower())
            name = segment_name(str(file), start, end)
            clip = Clip(name, path, row["label"], row["speaker"], gender, start or None, end, row["fold"].lower())
            first, earlier = clips.setdefault((path, start or 0, end), (line, clip))
            if _facts(earlier) != _facts(clip):
                raise InputError(f"{where}: {name} is also on line {first}, with other values. Keep one row.")
            if first != line:
                options.progress.notice(f"{where} repeats line {first}, and counts once.")
        numbers.finish()
        if not clips:
            raise InputError(f"{self.path} has a header and no rows.")
        return [clip for _, clip in clips.values()]


def _facts(clip: Clip) -> tuple[str, ...]:
    return clip.label.casefold(), clip.speaker.casefold(), clip.fold


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        names.setdefault(_fold(name), []).append(name)
    return names


def _on_disk(path: Path, listing: Callable[[Path], dict[str, list[str]]]) -> Path:
    """Tables typed on Windows or macOS may spell a name in another case, which those systems accept."""
    if os.path.exists(path) or path.parent == path or len(path.parts) > 100:
        return path
    parent = _on_disk(path.parent, listing)
    matches = listing(parent).get(_fold(path.name), [])
    return parent / (matches[0] if len(matches) == 1 else path.name)
