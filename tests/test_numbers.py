from pathlib import Path

import numpy as np
import pytest

from ser_bench import InputError
from ser_bench.extractors.table import FeatureTable
from ser_bench.tables import matrix


def values_of(rows, separator=",", **settings):
    header = ["file", *(f"x{i}" for i in range(len(rows[0])))]
    lines = [header, *([f"{i}.wav", *row] for i, row in enumerate(rows))]
    Path("f.csv").write_text("\n".join(map(separator.join, lines)), "utf-8")
    reader = FeatureTable(path=Path("f.csv"), **settings)
    return reader.read(reader.open()).values


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ",")])
def test_pandas_gives_the_bits_that_float_gives(here, monkeypatch, separator, mark):
    monkeypatch.delattr(matrix, "_cell_by_cell")
    random = np.random.default_rng(0)
    values = random.normal(size=5000) * 10.0 ** random.integers(-46, 38, 5000)
    # Halfway between two float32 values, the last digit decides.
    single = values[:2500].astype("f4")
    values[:2500] = (single.astype(float) + np.nextafter(single, np.float32(np.inf))) / 2
    cells = [f"{value:.{digits}g}" for value, digits in zip(values, random.integers(1, 25, 5000))]
    cells += [f"{value:.40f}" for value in values[:90]] + [" 1 ", "+.5", "5.", "-0", "-Infinity", "1E+05", "007"]
    cells += ["16777217", "NaN", "0"]
    rows = np.reshape([cell.replace(".", mark) for cell in cells], (-1, 10)).tolist()
    assert values_of(rows, separator).tobytes() == np.array(list(map(float, cells)), "f4").tobytes()


def test_what_pandas_refuses_is_read_too(here):
    rows = [["1", "2.5", "3"], ["\u22121.5", "\uff11\uff12", "\xa03"], [" N/A ", "0,25", "-"]]
    np.testing.assert_equal(values_of(rows, ";"), [[1, 2.5, 3], [-1.5, 12, 3], [np.nan, 0.25, np.nan]])


@pytest.mark.parametrize(
    ("separator", "first", "last", "message"),
    [
        (";", "0,5", "1.234", r'f.csv:22: "1.234" could be a decimal or a thousand'),
        (";", "0.5", "1,234", r'f.csv:22: "1,234" could be a decimal or a thousand'),
        ("\t", "1,234", "12", r'f.csv:2: "1,234" could be a decimal or a thousand'),
        (",", "0.5", "high", r'f.csv:22: x0 is "high".*ignore: \[x0\]'),
        (",", "0.5", "1,5", "f.csv:22: 4 cells under 3"),
        (",", "120 Hz", "90 Hz", r'f.csv:2: x0 is "120 Hz"'),
        (",", "[0.5]", "[0.25]", r'f.csv:2: x0 is "\[0.5\]"'),
        (",", "failed", "3", r'f.csv:2: x0 is "failed"'),
    ],
)
def test_a_bad_cell_is_named_by_its_line(here, separator, first, last, message):
    with pytest.raises(InputError, match=message):
        values_of([[first, "1"]] * 20 + [[last, "1"]], separator)
