"""Numbers in users' tables, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

from ser_bench.errors import InputError
from ser_bench.tables.read import Table

_USUAL_SIGNS = str.maketrans(",\uff0e\u2212\uff0d", "..--")  # also the typeset minus, and full-width signs
_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


def as_number(cell: str) -> float | None:
    """The cell's value under either decimal mark. None if it is no number."""
    if "_" in cell:
        return None  # Python would read 1_2 as 12
    try:
        return float(cell.translate(_USUAL_SIGNS))
    except ValueError:
        return None


class DecimalMarks:
    """Which marks a table's numbers use. Note its cells, then call `check`.

    "1,234" may be a decimal or a thousand. The table's other cells decide; if they cannot, it is an error.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.certain: set[str] = set()
        self.doubtful: dict[str, tuple[int, str]] = {}

    def note(self, line: int, cells: Sequence[str]) -> None:
        for mark in ".,":
            for cell in cells:
                if mark not in cell:
                    continue
                if _THOUSANDS.fullmatch(cell):
                    self.doubtful.setdefault(mark, (line, cell))
                else:
                    self.certain.add(mark)

    def check(self) -> None:
        for mark, (line, cell) in self.doubtful.items():
            other = "." if mark == "," else ","
            usual = mark == "." or self.table.separator == ";" or mark in self.certain
            if not usual or other in self.certain or (other in self.doubtful and mark not in self.certain):
                raise InputError(
                    f'{self.table.path}:{line}: "{cell}" could be a decimal or a thousand. '
                    "Use one decimal mark throughout, and no thousands separators."
                )
