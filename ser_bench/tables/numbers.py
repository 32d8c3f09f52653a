"""Numbers and times in users' tables, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

import numpy as np
from pydantic import TypeAdapter

from ser_bench.arrays import Array
from ser_bench.errors import InputError
from ser_bench.tables.read import Table

_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")
_THREE_PLACES = {mark: re.compile(rf"[{mark}]\d\d\d(?!\d)") for mark in ".,"}  # a quick first look for them
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
_floats = TypeAdapter(list[float]).validate_python  # for ASCII, the values of `float` in a third of the time


class Numbers:
    """Reads one table's numbers. Call `finish` after the last row.

    "1,234" may be a decimal or a thousand. The table's other cells decide; if they cannot, it is an error.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.certain: set[str] = set()
        self.doubtful: dict[str, tuple[int, str]] = {}

    def row(self, line: int, cells: Sequence[str], names: Sequence[str]) -> Array:
        joined = "\0".join(cells)
        for mark in ".,":
            news = mark not in self.certain or (mark not in self.doubtful and _THREE_PLACES[mark].search(joined))
            if news and mark in joined:
                self._note(line, cells, mark)
        usual = joined.replace(",", ".").replace("\u2212", "-")
        texts = cells if usual == joined else usual.split("\0")
        try:
            return np.fromiter(_floats(texts) if usual.isascii() else map(float, texts), float, len(cells))
        except ValueError:
            if len(cells) > 1:
                for cell, name in zip(cells, names):
                    self.row(line, [cell], [name])
            raise InputError(
                f'{self.table.path}:{line}: {names[0]} is "{cells[0]:.40}", which is not a number. '
                "Write it without units or thousands separators."
            ) from None

    def seconds(self, line: int, cell: str, name: str) -> float | None:
        """A time as seconds, `1:02.5`, or audformat's `0 days 00:01:02.5`. None if there is none."""
        if cell.lower() in ("", "nat", "nan"):
            return None
        if clock := _CLOCK.fullmatch(cell):
            parts = (float(part.replace(",", ".")) for part in clock.groups("0"))
            return sum(part * unit for part, unit in zip(parts, (86400, 3600, 60, 1)))
        return float(self.row(line, [cell], [name])[0])

    def finish(self) -> None:
        for mark, (line, cell) in self.doubtful.items():
            other = "." if mark == "," else ","
            usual = mark == "." or self.table.separator == ";" or mark in self.certain
            if not usual or other in self.certain or (other in self.doubtful and mark not in self.certain):
                raise InputError(
                    f'{self.table.path}:{line}: "{cell}" could be a decimal or a thousand. '
                    "Use one decimal mark throughout, and no thousands separators."
                )

    def _note(self, line: int, cells: Sequence[str], mark: str) -> None:
        for cell in cells:
            if mark in cell:
                if _THOUSANDS.fullmatch(cell):
                    self.doubtful.setdefault(mark, (line, cell))
                else:
                    self.certain.add(mark)
