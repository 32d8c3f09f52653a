"""Users' tables: any usual separator, a title above the header, empty rows, stray spaces."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ser_bench import limits
from ser_bench.errors import InputError, some
from ser_bench.tables.cells import restore
from ser_bench.text import read_text

FILE_COLUMNS = ("file", "filename", "file_name", "file name", "path", "filepath", "file_path")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|(\S+))""", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """A header, and rows that can be walked once, each with its line number."""

    path: Path
    header: list[str]
    rows: Iterator[tuple[int, list[str]]]
    separator: str

    def column(self, names: Sequence[str]) -> int | None:
        """The place of the first of `names` that the header has, in any letter case."""
        folded = [cell.casefold() for cell in self.header]
        for name in map(str.casefold, names):
            if folded.count(name) > 1:
                raise InputError(f'{self.path} has two columns named "{name}". Rename one.')
            if name in folded:
                return folded.index(name)
        return None


def tidy(cell: str) -> str:
    """A cell's text without stray spaces, invisible marks or serbench's own formula guard."""
    return restore(unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff").strip())


def read_table(path: Path, required: Sequence[Sequence[str]]) -> Table:
    """Open a table. Its header is the first row that has a name from each group in `required`."""
    text = read_text(path, limits.TABLE_BYTES)
    if path.suffix.lower() == ".arff":
        return _arff(path, text)
    groups = [{name.casefold() for name in group} for group in required]
    for separator in ",;\t|":
        rows = _split(path, _lines(text), 0, delimiter=separator)
        try:
            for _, cells in islice(rows, 50):
                header = [tidy(cell) for cell in cells]
                folded = {cell.casefold() for cell in header}
                if len(header) > 1 and all(group & folded for group in groups):
                    return Table(path, header, _body(path, rows, cells), separator)
        except InputError:
            continue  # quotes only make sense under the right separator
    wanted = " and ".join(f'"{group[0]}"' for group in required)
    start = some((repr(line.strip()[:60]) for line in islice(_lines(text), 2)), 2) or "nothing"
    raise InputError(f"{path}:1: no header row has {wanted}. The file starts with {start}. Name the columns so.")


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _split(path: Path, lines: Iterator[str], before: int, **dialect: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, skipinitialspace=True, **dialect)  # type: ignore[arg-type]
    line = before + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = before + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: {error}. Look for a quote that is not closed.") from error


def _body(path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[tuple[int, list[str]]]:
    width = len(header)
    for line, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{path}:{line}: {len(cells)} cells under {width} column names. "
                "Put quotes around a cell that holds the separator, such as a decimal comma."
            )
        if cells != header:  # tables pasted together repeat their header
            yield line, cells[:width] + [""] * (width - len(cells))


def _arff(path: Path, text: str) -> Table:
    header, lines = [], _lines(text)
    for number, line in enumerate(lines, 1):
        if match := _ATTRIBUTE.match(line):
            header.append(re.sub(r"\\(.)", r"\1", match[1] or match[2] or match[3] or ""))
        elif line.strip().lower() == "@data":
            data = ("\n" if row.lstrip().startswith("%") else row for row in lines)
            rows = _split(path, data, number, quotechar="'", escapechar="\\")
            return Table(path, header, _body(path, rows, header), ",")
    raise InputError(f"{path} has no @data line, so it is not an ARFF file.")
