"""Weka's ARFF: its attributes, and its data lines turned into lines of CSV."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ser_bench.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_QUOTED_VALUE = re.compile(rf"(?<![^\s,{{])({_QUOTED})")  # an apostrophe within a word opens nothing
_COMMENT = re.compile(r"(?<!\S)%|%(?!.*,)")  # a%20b.wav, with values after it, is a name
_VALUE = re.compile(rf"{_QUOTED}|[^\s,{{}}]+")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}\s*$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Attribute:
    name: str
    nominal: tuple[str, ...]  # the values that it declares
    omitted: str  # its value in a sparse row that leaves it out


def read_attributes(path: Path, lines: Iterator[str]) -> tuple[list[Attribute], int]:
    """The attributes, and the number of the @data line."""
    attributes = []
    for number, line in enumerate(lines, 1):
        if match := _ATTRIBUTE.match(line):
            kind = "".join(_pieces(match[2]))
            nominal = tuple(map(_unquoted, _VALUE.findall(kind))) if kind.startswith("{") else ()
            zero = "0" if kind.lower().startswith(("numeric", "real", "integer")) else ""
            attributes.append(Attribute(_unquoted(match[1]), nominal, nominal[0] if nominal else zero))
        elif re.match(r"\s*@data\b", line, re.IGNORECASE):
            return attributes, number
    raise InputError(f"{path} has no @data line, so it is not an ARFF file.")


def as_csv(where: str, line: str, attributes: Sequence[Attribute]) -> str:
    """A data line, dense or sparse, as CSV without its comment."""
    if line.rstrip().endswith("}") and not line.lstrip().startswith("%") and _WEIGHT.search(line):
        raise InputError(f"{where}: the row ends with a weight in braces. Clips count equally: remove the weights.")
    if line.lstrip().startswith("{"):
        return ",".join(map(_csv_cell, _dense(where, "".join(_pieces(line)), attributes)))
    pieces = _pieces(line.strip())
    if not any("," in piece for piece in pieces[::2]):  # tabs or spaces separate the values
        return ",".join(_csv_cell(_unquoted(value)) for value in _VALUE.findall("".join(pieces)))
    pieces[1::2] = [_csv_cell(_unquoted(piece)) for piece in pieces[1::2]]
    pieces[::2] = [re.sub(r"\s*,\s*|\t\s*", ",", piece) if "\t" in piece else piece for piece in pieces[::2]]
    return "".join(pieces)


def _pieces(line: str) -> list[str]:
    """The line up to its comment. Every second piece is a quoted value."""
    # Looking for quotes only as far as the last one spares the thousands of numbers that follow a file's name.
    reach = max(line.rfind("'"), line.rfind('"')) + 1
    pieces = _QUOTED_VALUE.split(line[:reach])
    pieces[-1] += line[reach:]
    for place in range(0, len(pieces), 2):
        if "%" in pieces[place] and (comment := _COMMENT.search(pieces[place])):
            return [*pieces[:place], pieces[place][: comment.start()].rstrip()]
    return pieces


def _dense(where: str, line: str, attributes: Sequence[Attribute]) -> list[str]:
    cells = [attribute.omitted for attribute in attributes]
    values = _VALUE.findall(line)
    places = values[::2]
    if len(values) % 2 or not all(place.isdecimal() and int(place) < len(cells) for place in places):
        raise InputError(f"{where}: a sparse row holds pairs of a place, from 0 to {len(cells) - 1}, and a value.")
    for place, value in zip(places, values[1::2]):
        cells[int(place)] = _unquoted(value)
    return cells


def _unquoted(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    if re.search(r"\\[^\\'\"%nrt]", value.replace("\\\\", "")):
        return value[1:-1]  # openSMILE writes a Windows path as it is
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])


def _csv_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
