"""Users' recordings, listed in a table."""

import functools
import os
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath, PurePosixPath
from typing import Literal

from ser_bench.corpora.clips import Clip, OwnDataset, segment_name
from ser_bench.corpora.partitions import role_of
from ser_bench.corpora.speakers import two_spellings
from ser_bench.corpora.spelling import confusable_names, name_key
from ser_bench.errors import InputError, some
from ser_bench.options import Options, Progress
from ser_bench.settings import REQUIRED, component, setting
from ser_bench.tables.missing import missing_values
from ser_bench.tables.names import ROLES, key
from ser_bench.tables.numbers import DecimalMarks
from ser_bench.tables.read import Table, read_table, tidy
from ser_bench.tables.times import NO_SEGMENTS, Times

Role = Literal["file", "label", "speaker", "gender", "start", "end", "duration", "fold"]
_GENDERS = {"f": "female", "m": "male"}


@component
class LabelTable(OwnDataset):
    """Your recordings, listed in a CSV or ARFF file with `file` and `label`.

    It may also have `speaker`, `gender`, `start`, `end` and `fold`.
    """

    path: Path = setting(REQUIRED, "The table.")
    root: Path | None = setting(None, "The folder that the table's files are relative to. By default, its own.")
    columns: dict[Role, str | None] | None = setting(
        None, "Your names for the columns, as `{label: mood}`. `null` says that no column has that role."
    )
    missing: list[str] | None = setting(
        None, "The cells, besides empty ones, that mean no label or speaker. By default `?`, `NA` and the like."
    )
    time_rate: float | None = setting(
        None, "How many units of `start` and `end` make a second. By default their names say, or else 1.", gt=0
    )
    encoding: str | None = setting(None, "The table's encoding, as `cp1251`. By default it is detected.")

    def __post_init__(self) -> None:
        for role, name in (self.columns or {}).items():
            if name is None and role in ("file", "label"):
                raise InputError(f"columns.{role} cannot be empty. Name the column.")

    @property
    def title(self) -> PurePath:
        return PurePath(*self.path.parts[-2:])  # with its folder, as most are called labels.csv

    def clips(self, options: Options) -> list[Clip]:
        named = {str(role): name for role, name in (self.columns or {}).items()}
        required = {role: [name] if (name := named.get(role)) else ROLES[role] for role in ("file", "label")}
        table = read_table(self.path, required, self.encoding)
        marks = DecimalMarks(table)
        times = Times(table, named, self.time_rate, marks)
        candidates = _candidates(table, named)
        wanted = {place for places in candidates.values() for place in places} | set(times.places)
        rows = {line: {place: tidy(cells[place]) for place in wanted} for line, cells in table.rows()}
        if not rows:
            raise InputError(f"{self.path} has a header and no rows.")
        columns = {}
        for role, places in candidates.items():
            found = {table.header[place]: self._values(table, role, place, rows) for place in places}
            if role not in named:
                found = {name: cells for name, cells in found.items() if not _counts_a_word(name, cells)}
            columns[role] = self._chosen(role, found, options.progress) if found else [""] * len(rows)
        clips = {}
        listing = functools.cache(_listing)
        for index, (line, cells) in enumerate(rows.items()):
            row = {role: column[index] for role, column in columns.items()}
            if not row["file"] and not row["label"]:
                continue  # a remark below the table
            self._check_row(line, row)
            start, end = times.span(line, cells)
            file = PurePosixPath(row["file"].replace("\\", "/"))
            path = _on_disk((self.root or self.path.parent) / file, listing)
            gender = _GENDERS.get(row["gender"].lower(), row["gender"].lower())
            name = segment_name(str(file), start, end)
            clips[line] = Clip(
                name, path, row["label"], row["speaker"], gender, start or None, end, row["fold"].lower()
            )
        marks.check()
        self._check_speakers(clips)
        times.refuse_unread_segments({line: clip.file for line, clip in clips.items()})
        for notice in (*times.notices, *self._doubts(list(clips.values()), table, times)):
            options.progress.notice(notice)
        return self._once_each(clips, options.progress)

    def _values(self, table: Table, role: str, place: int, rows: dict[int, dict[int, str]]) -> list[str]:
        """A column's cells, with "" for each that holds no value."""
        cells = [row[place] for row in rows.values()]
        if role == "file":
            return cells
        if self.missing is not None and role in ("label", "speaker"):
            listed = {word.casefold() for word in self.missing}
            missing = {cell for cell in set(cells) if cell.casefold() in listed}
        else:
            missing = missing_values(role, set(cells)) - set(table.nominal.get(place, ()))
        return ["" if cell in missing else cell for cell in cells]

    def _chosen(self, role: str, found: dict[str, list[str]], progress: Progress) -> list[str]:
        """The column for a role. Several may have its usual names, which matters if they group the rows otherwise."""
        found = {name: cells for name, cells in found.items() if any(cells)} or found
        if role == "fold":  # `set` and `subset` are also used for other things
            found = {name: cells for name, cells in found.items() if _may_be_partition(name, cells)} or found
        first, *others = found
        rivals = [name for name in others if not _same_groups(found[first], found[name])]
        if rivals and role != "file":
            mend = f"`columns: {{{role}: {rivals[0]}}}`"
            if key(first) != role and role in ("label", "speaker"):
                raise InputError(
                    f"{self.path}: {first} and {rivals[0]} could each be the {role}, and they differ. "
                    f"Add `columns: {{{role}: {first}}}` or {mend} to the dataset."
                )
            progress.notice(f"{self.path.name}: the {role} is read from {first}. For {rivals[0]}, add {mend}.")
        return found[first]

    def _check_row(self, line: int, row: dict[str, str]) -> None:
        if not row["file"]:
            raise InputError(f"{self.path}:{line}: the file is empty. Fill it in, or remove the row.")
        if any("\n" in cell or "\r" in cell for cell in row.values()):
            raise InputError(
                f"{self.path}:{line}: a cell runs over several lines. Look for a quote that is not closed."
            )

    def _check_speakers(self, clips: dict[int, Clip]) -> None:
        """A spreadsheet turns 03 into 3. Counted as two people, one speaker would be on both sides."""
        first_seen: dict[str, tuple[int, str]] = {}
        for line, clip in clips.items():
            first_seen.setdefault(name_key(clip.speaker), (line, clip.speaker))
        if pair := confusable_names(first_seen):
            (first, one), (second, other) = sorted(first_seen[name] for name in pair)
            raise InputError(f"{self.path}, lines {first} and {second}: {two_spellings(one, other)}")

    def _doubts(self, clips: list[Clip], table: Table, times: Times) -> list[str]:
        """Readings that are usually right, and that the user should be able to correct."""
        doubts = []
        if self.missing is None:
            for label in sorted({clip.label for clip in clips if clip.label.lower() == "none"}):
                doubts.append(
                    f'{self.path.name}: "{label}" is a class. If it means no label, add `missing: [{label}]`.'
                )
        names = [table.header[place] for place in times.places]
        guessed = {key(name) for name in names} - {"start", "end"} and not self.columns
        if guessed and any(clip.start for clip in clips) and len({clip.path for clip in clips}) == len(clips):
            doubts.append(
                f"{self.path.name}: each file is cut by {' and '.join(names)}. "
                f"If the files are cut already, add {NO_SEGMENTS}."
            )
        return doubts

    def _once_each(self, clips: dict[int, Clip], progress: Progress) -> list[Clip]:
        kept: dict[tuple[Path, float, float | None], tuple[int, Clip]] = {}
        repeats = []
        for line, clip in sorted(clips.items(), key=lambda item: not item[1].label):
            first, earlier = kept.setdefault((clip.path, clip.start or 0, clip.end), (line, clip))
            if clip.label and _facts(earlier) != _facts(clip):
                raise InputError(
                    f"{self.path}:{line}: {clip.file} is also on line {first}, with other values. Keep one row."
                )
            if first != line:
                repeats.append(f"line {line} repeats line {first}")
        if repeats:
            progress.notice(f"{self.path.name}: a clip on several rows counts once: {some(repeats, 3)}.")
        return [clip for _, clip in kept.values()]


def _candidates(table: Table, named: dict[str, str | None]) -> dict[str, list[int]]:
    """The columns that could have each role, the likeliest first."""
    chosen = {role: table.column(name) for role, name in named.items() if name}
    candidates = {}
    for role, keys in ROLES.items():
        if role in named:
            candidates[role] = [chosen[role]] if role in chosen else []
        else:
            usual = table.columns(keys)
            free = [place for place in usual if place not in chosen.values() or key(table.header[place]) == role]
            candidates[role] = free or (usual if role in ("file", "label") else [])
    return candidates


def _counts_a_word(name: str, cells: list[str]) -> bool:
    """A table that also holds a bag of words has columns such as `person` and `set`, which are mostly zeros."""
    everyday = key(name) in ("person", "persons", "subject", "subjects", "patient", "patients", "set")
    return everyday and 2 * sum(cell in ("0", "0.0") for cell in cells) > len(cells)


def _may_be_partition(name: str, cells: Sequence[str]) -> bool:
    return key(name) not in ("set", "subset") or any(role_of(cell) is not None for cell in set(cells))


def _same_groups(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two columns differ only in what they call their values, as a name and its code do."""
    pairs = {(a.casefold(), b.casefold()) for a, b in zip(one, other)}
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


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
