"""Ready-made features."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from pathlib import Path

import numpy as np

from ser_bench.arrays import Array
from ser_bench.audio.files import AUDIO_EXTENSIONS
from ser_bench.corpora.clips import Clip, segment_name
from ser_bench.corpora.table import COLUMNS
from ser_bench.errors import InputError, choose, some
from ser_bench.settings import REQUIRED, component, setting
from ser_bench.tables.numbers import Numbers
from ser_bench.tables.read import FILE_COLUMNS, read_table, tidy

_KEYS = (*FILE_COLUMNS, "name")  # openSMILE's own ARFF and CSV files call it `name`
_NOT_FEATURES = {"", "index", "id", "unnamed: 0", "corpus", "frametime", "frameindex", *_KEYS}
_NOT_FEATURES |= {name for names in COLUMNS.values() for name in names}
_MISSING = {"", "?", "na", "n/a", "#n/a"}


@dataclass(frozen=True)
class Row:
    file: str
    parts: tuple[str, ...]
    line: int
    values: Array


@component
class FeatureTable:
    """Ready-made features from a CSV or ARFF file, matched to clips by its `file` column.

    Every column is a feature, except those of text and those that describe the clip (`label`, `speaker`, `fold`).
    """

    path: Path = setting(REQUIRED, "The table.")
    ignore: list[str] | None = setting(None, "Further columns that are not features.")

    def read(self, described_by: Sequence[str] = (), only: Sequence[str] = ()) -> tuple[list[str], list[Row]]:
        """The names of the feature columns, or of those in `only`, and every row."""
        table = read_table(self.path, [_KEYS])
        key, start, end = table.column(_KEYS), table.column(["start"]), table.column(["end"])
        if key is None:
            raise InputError(f'{self.path} has no "file" column.')
        ignored = [choose(name, table.header, f"{self.path} has no column") for name in self.ignore or []]
        others = _NOT_FEATURES | {name.casefold() for name in (*ignored, *described_by)}
        places = [i for i, name in enumerate(table.header) if name.casefold() not in others]
        if only:
            known = {name: i for i, name in enumerate(table.header)}
            places = [
                known[name if name in known else choose(name, known, f"{self.path} has no column")] for name in only
            ]
        first = next(table.rows, None)
        if first is None:
            raise InputError(f"{self.path} has a header and no rows.")
        remarks = [i for i in places if _is_text(first[1][i]) and not only]  # if they hold no number further down
        places = sorted(set(places) - set(remarks)) if remarks else places
        if not places:
            raise InputError(f"{self.path} has no feature columns, only {some(table.header)}.")
        names, pick, numbers = [table.header[i] for i in places], itemgetter(*places, key), Numbers(table)
        rows = []
        for line, cells in chain([first], table.rows):
            for i in remarks:
                if not _is_text(cells[i]) and cells[i].strip().lower() not in _MISSING:
                    numbers.row(first[0], [first[1][i]], [table.header[i]])  # a column of numbers after all
            values: Sequence[str] = pick(cells)[:-1]
            try:
                row = numbers.row(line, values, names)
            except InputError:
                row = numbers.row(line, ["nan" if v.strip().lower() in _MISSING else v for v in values], names)
            times = (
                None if i is None else numbers.seconds(line, tidy(cells[i]), table.header[i]) for i in (start, end)
            )
            file = segment_name(tidy(cells[key]), *times)
            rows.append(Row(file, _parts(file), line, row.astype(np.float32)))
        numbers.finish()
        return names, rows

    def rows(self, clips: Sequence[Clip], described_by: Sequence[str] = ()) -> tuple[Array, list[str]]:
        """A row for each clip, and the columns' names. A clip that the table lacks gets NaN."""
        names, rows = self.read(described_by)
        index: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in rows:
            for first in range(len(row.parts)):
                index[row.parts[first:]].append(row)
            if "#t=0," in row.parts[-1]:  # openSMILE's Python package gives a whole file a start and an end
                index[(row.parts[-1].partition("#t=")[0], "whole")].append(row)
        matches = [self._match(clip, index) for clip in clips]
        owners: dict[int, Clip] = {}
        for clip, match in zip(clips, matches):
            if match and (other := owners.setdefault(match.line, clip)) is not clip:
                raise InputError(
                    f"{self.path}:{match.line} fits both {other.file} and {clip.file}. Write fuller paths."
                )
        absent = np.full(len(names), np.nan, dtype=np.float32)
        return np.stack([match.values if match else absent for match in matches]), names

    def _match(self, clip: Clip, index: dict[tuple[str, ...], list[Row]]) -> Row | None:
        """The row with the clip's path, else one whose path ends with the clip's or is an ending of it."""
        parts = _parts(clip.file)
        longer = index.get(parts, [])
        if len(longer) == 1:
            return longer[0]
        shorter = [
            row for first in range(len(parts)) for row in index.get(parts[first:], []) if row.parts == parts[first:]
        ]
        fitting = (
            [row for row in longer if row.parts == parts] or longer or shorter or index.get((parts[-1], "whole"), [])
        )
        if any(not np.array_equal(row.values, fitting[0].values, equal_nan=True) for row in fitting):
            raise InputError(
                f"{self.path}: lines {some(str(row.line) for row in fitting)} all fit {clip.file}. Keep one."
            )
        return fitting[0] if fitting else None


def _is_text(cell: str) -> bool:
    return cell.strip().lower() not in {*_MISSING, "nan", "inf", "-inf"} and not any(map(str.isdigit, cell))


def _parts(file: str) -> tuple[str, ...]:
    """A path's folders and name, without letter case or the audio extension."""
    path, mark, segment = file.strip("'").casefold().replace("\\", "/").partition("#t=")
    stem, dot, extension = path.rpartition(".")
    path = stem if dot + extension in AUDIO_EXTENSIONS else path
    return tuple((path.removeprefix("./") + mark + segment).split("/"))
