from pathlib import Path

import numpy as np

from ser_bench.tables.numbers import Numbers
from ser_bench.tables.read import Table


def test_cells_have_the_values_that_float_gives():
    random = np.random.default_rng(0)
    values = random.normal(size=5000) * 10.0 ** random.integers(-320, 300, 5000)
    written = [f"{value:.{digits}g}" for value, digits in zip(values, random.integers(1, 25, 5000))]
    for cells in (written, [" 1 ", "+.5", "5.", "NaN", "-Infinity", "1E+05", "007"], ["\uff11\uff12", "\xa03"]):
        row = Numbers(Table(Path(), [], iter(()), ",")).row(2, cells, cells)
        np.testing.assert_array_equal(row, [float(cell) for cell in cells])
