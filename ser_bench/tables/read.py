"""Users' tables: any usual separator, a title above the header, empty rows, stray spaces."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ser_bench import limits
from ser_bench.errors import InputError, some
from ser_bench.tables.cells import restore
from ser_bench.text import read_text

FILE_COLUMNS = ("file", "filename", "file_name", "file name", "path", "filepath", "file_path")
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
    data = read_text(path, limits.TABLE_BYTES).encode(errors="replace")
    if path.suffix.lower() == ".arff":
        return _arff(path, data)
    groups = [{name.casefold() for name in group} for group in required]
    for separator in ",;\t|":
        rows = _split(path, _lines(data), 0, delimiter=separator)
        try:
            for _, cells in islice(rows, 50):
                header = [tidy(cell) for cell in cells]
                folded = {cell.casefold() for cell in header}
                if len(header) > 1 and all(group & folded for group in groups):
                    return Table(path, header, _body(path, rows, cells), separator)
        except InputError:
            continue  # quotes only make sense under the right separator
    wanted = " and ".join(f'"{group[0]}"' for group in required)
    start = some((repr(line.strip()[:60]) for line in islice(_lines(data), 2)), 2) or "nothing"
    raise InputError(f"{path}:1: no header row has {wanted}. The file starts with {start}. Name the columns so.")


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _split(path: Path, lines: Iterator[str], before: int, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its first line's number."""
    quote, escape, line = dialect.get("quotechar", '"'), dialect.get("escapechar", '"'), before + 1
    for text in lines:
        if quote in text or escape in text:
            reader = csv.reader(chain([text], lines), skipinitialspace=True, **dialect)
            try:
                cells, length = next(reader), reader.line_num
            except csv.Error as error:
                raise InputError(f"{path}:{line}: {error}. Look for a quote that is not closed.") from error
        else:  # three times as fast, on tables of features
            cells, length = text.rstrip("\r\n").split(dialect.get("delimiter", ",")), 1
        if any(map(str.strip, cells)):
            yield line, cells
        line += length


def _body(path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[tuple[int, list[str]]]:
    width = len(header)
    for line, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{path}:{line}: {len(cells)} cells under {width} column names. "
                "Put quotes around a cell that holds the separator, such as a decimal comma."
            )
        if cells != header:  # tables pasted together repeat their header
            yield line, cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))


def _arff(path: Path, data: bytes) -> Table:
    header, lines = [], _lines(data)
    for number, line in enumerate(lines, 1):
        if match := _ATTRIBUTE.match(line):
            header.append(re.sub(r"\\(.)", r"\1", match[1] or match[2] or match[3] or ""))
        elif line.strip().lower() == "@data":
            values = ("\n" if row.lstrip().startswith("%") else row for row in lines)
            rows = _split(path, values, number, quotechar="'", escapechar="\\")
            return Table(path, header, _body(path, rows, header), ",")
    raise InputError(f"{path} has no @data line, so it is not an ARFF file.")
