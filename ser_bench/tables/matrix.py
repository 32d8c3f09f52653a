"""A table's numbers in bulk."""

import io
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.errors import InputError
from ser_bench.tables.missing import is_missing
from ser_bench.tables.names import as_yaml
from ser_bench.tables.numbers import DecimalMarks, as_number
from ser_bench.tables.read import Table

Columns = tuple[list[int], Array, dict[int, list[str]]]  # each row's line, its numbers, and the text by column
_ROWS_THAT_SHOW_THE_MARK = 5


def read_columns(table: Table, numeric: Sequence[int], textual: Sequence[int], marks: DecimalMarks) -> Columns:
    """The `numeric` columns in single precision, with NaN for what is missing, and the `textual` ones as they are."""
    for line, cells in islice(table.rows(), _ROWS_THAT_SHOW_THE_MARK):
        marks.note(line, [cells[place] for place in numeric])
    commas = "," in marks.certain or "," in marks.doubtful
    with np.errstate(over="ignore"):  # what single precision cannot hold is reported later, as not finite
        if commas and "," not in marks.certain:
            return _cell_by_cell(table, numeric, textual, marks)
        try:
            return _with_pandas(table, numeric, textual, "," if commas else ".")
        except ValueError:  # pandas names no line, and takes neither two decimal marks nor a typeset minus
            return _cell_by_cell(table, numeric, textual, marks)


def not_a_number(table: Table, line: int, place: int, cell: str) -> InputError:
    name = table.header[place]
    return InputError(
        f'{table.path}:{line}: {name} is "{cell.strip():.40}", which is not a number. Give each number a cell of '
        "its own, without brackets, units or thousands separators. "
        f"If the column is no feature, add `ignore: [{as_yaml(name)}]` to the extractor."
    )


def _with_pandas(table: Table, numeric: Sequence[int], textual: Sequence[int], decimal: str) -> Columns:
    import pandas

    lines, text = [], io.BytesIO()
    for line, record in table.records():
        lines.append(line)
        text.write(f"{record}\n".encode())
    text.seek(0)
    kinds: dict[int, Any] = dict.fromkeys(range(len(table.header)), str) | dict.fromkeys(numeric, np.dtype("float32"))
    # Before 3.1, pandas' usual converter drops digits.
    version = tuple(map(int, pandas.__version__.split(".")[:2]))
    exact = {"float_precision": "round_trip"} if version < (3, 1) else {}
    frame = pandas.read_csv(
        text,
        sep=table.separator,
        decimal=decimal,
        names=list(kinds),
        dtype=kinds,
        na_values=["?"],
        skipinitialspace=True,
        **exact,
    )
    if len(frame) != len(lines):
        raise ValueError("a stray quote has joined rows")
    texts = {place: frame[place].fillna("").tolist() for place in textual}
    return lines, np.ascontiguousarray(frame[list(numeric)], np.float32), texts


def _cell_by_cell(table: Table, numeric: Sequence[int], textual: Sequence[int], marks: DecimalMarks) -> Columns:
    lines, rows = [], []
    texts: dict[int, list[str]] = {place: [] for place in textual}
    for line, cells in table.rows():
        values = [as_number(cells[place]) for place in numeric]
        for place, value in zip(numeric, values):
            if value is None and not is_missing(cells[place]):
                raise not_a_number(table, line, place, cells[place])
        marks.note(line, [cells[place] for place in numeric])
        lines.append(line)
        rows.append(np.array(values, float).astype(np.float32))
        for place in textual:
            texts[place].append(cells[place])
    return lines, np.stack(rows), texts
