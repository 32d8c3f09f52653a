"""Heat maps as PNG files.

Every run draws one, and importing matplotlib would be a quarter of a cached run's time, so Pillow draws them.
"""

import functools
import io
import textwrap
from collections.abc import Sequence
from importlib.metadata import distribution
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ser_bench.arrays import Array
from ser_bench.recipe.grid import show
from ser_bench.results.stored import score_of
from ser_bench.results.views import TITLES, sweep_metric

_PALE, _DEEP, _INK = np.array([246, 249, 253]), np.array([16, 66, 129]), "#1c2430"
_MOST_PANELS = 12


def confusion_map(matrix: Array, classes: Sequence[str], name: str, protocol: str) -> bytes:
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    return _png(
        [
            _grid(
                shares,
                (0, 1),
                classes,
                classes,
                ("True label", "Predicted label"),
                [f"{name}: % of each row", protocol],
            )
        ]
    )


def sweep_map(summary: dict[str, Any]) -> bytes | None:
    """A map over the first two numeric axes, with a panel for each value of any others."""
    cells, metric = summary["cells"], sweep_metric(summary["cells"])
    levels = {axis: [cell["values"].get(axis) for cell in cells] for axis in cells[0]["values"]}
    axes = [
        axis for axis, values in levels.items() if all(type(v) in (int, float) for v in values) and len(set(values)) > 1
    ][:2]
    if len(axes) < 2:
        return None
    rows, columns = (sorted(set(levels[axis])) for axis in axes)
    scores = [score_of(cell, metric)[0] for cell in cells]
    panels: dict[tuple[str, str], Array] = {}
    for cell, score in zip(cells, scores):
        others = ", ".join(f"{path}={show(value)}" for path, value in cell["values"].items() if path not in axes)
        panel = panels.setdefault((others, cell["protocol"]["description"]), np.full((len(rows), len(columns)), np.nan))
        panel[rows.index(cell["values"][axes[0]]), columns.index(cell["values"][axes[1]])] = score
    labels = [f"{value:g}" for value in rows], [f"{value:g}" for value in columns]
    title = f"{summary['name']}: {TITLES[metric]} on the test clips, %"
    shown = list(panels.items())[:_MOST_PANELS]
    return _png([_grid(v, (min(scores), max(scores)), *labels, axes, [title, *notes], digits=1) for notes, v in shown])


def _grid(
    values: Array,
    span: tuple[float, float],
    rows: Sequence[str],
    columns: Sequence[str],
    axes: Sequence[str],
    title: Sequence[str],
    digits: int = 0,
) -> Image.Image:
    size = max(16, min(56, 1600 // max(values.shape)))
    font, small = _font(15), _font(min(14, size - 4))
    rows, columns = ([text if len(text) <= 28 else text[:27] + "…" for text in texts] for texts in (rows, columns))
    left = 44 + int(max(map(small.getlength, rows)))
    longest = int(max(map(small.getlength, columns)))
    upright = longest > size - 4
    width = max(left + size * len(columns) + 20, 480)
    lines = [line for text in title for line in textwrap.wrap(text, width // 9)]
    top = 24 + 21 * len(lines)
    bottom = top + size * len(rows)
    image = Image.new("RGB", (width, bottom + (longest if upright else 16) + 50), "white")
    draw = ImageDraw.Draw(image)

    def vertical(text: str, x: float, y: float, face: Any, centred: bool) -> None:
        strip = Image.new("L", (int(face.getlength(text)) + 2, 20))
        ImageDraw.Draw(strip).text((0, 10), text, 255, face, "lm")
        image.paste(
            _INK,
            (int(x) - 10, int(y) - centred * strip.width // 2),
            strip.transpose(Image.Transpose.ROTATE_90),
        )

    for place, line in enumerate(lines):
        draw.text((12, 12 + 21 * place), line, _INK, font)
    for (i, j), value in np.ndenumerate(values):
        if not np.isnan(value):
            x, y, depth = left + j * size, top + i * size, (value - span[0]) / (span[1] - span[0] or 1)
            draw.rectangle(
                (x, y, x + size - 2, y + size - 2),
                tuple((_PALE + depth * (_DEEP - _PALE)).astype(int).tolist()),
            )
            if size >= 36:
                draw.text(
                    (x + size / 2, y + size / 2),
                    f"{100 * value:.{digits}f}",
                    "white" if depth > 0.55 else _INK,
                    small,
                    "mm",
                )
    for i, text in enumerate(rows):
        draw.text((left - 8, top + (i + 0.5) * size), " ".join(text.split()), _INK, small, "rm")
    for j, text in enumerate(columns):
        if upright:
            vertical(" ".join(text.split()), left + (j + 0.5) * size, bottom + 6, small, False)
        else:
            draw.text((left + (j + 0.5) * size, bottom + 14), " ".join(text.split()), _INK, small, "mm")
    vertical(axes[0], 18, (top + bottom) / 2, font, True)
    draw.text(((left + width - 20) / 2, image.height - 20), axes[1], _INK, font, "mm")
    return image


@functools.cache
def _font(size: int) -> Any:
    file = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(str(file), size)


def _png(panels: list[Image.Image]) -> bytes:
    sheet = Image.new("RGB", (max(panel.width for panel in panels), sum(panel.height for panel in panels)), "white")
    for place, panel in enumerate(panels):
        sheet.paste(panel, (0, sum(above.height for above in panels[:place])))
    file = io.BytesIO()
    sheet.save(file, "PNG", compress_level=2)
    return file.getvalue()
