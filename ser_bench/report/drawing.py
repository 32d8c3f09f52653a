"""The one way that a figure is made and saved. matplotlib is imported here first, and only to draw."""

import io
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ser_bench.report.lettering import families_for


@contextmanager
def new_figure(texts: Iterable[str], **settings: Any) -> Iterator[Any]:
    """A figure with fonts for `texts`, to be drawn and saved inside the block. A user's matplotlibrc has no effect."""
    with _without_advice():
        import matplotlib.style
        from matplotlib.figure import Figure

        own = {"font.family": families_for(texts), "text.parse_math": False}  # a label can hold dollar signs
        with matplotlib.style.context(["default", own]):
            yield Figure(**settings)


def png(figure: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", pil_kwargs={"compress_level": 2})
    return file.getvalue()


@contextmanager
def _without_advice() -> Iterator[None]:
    """With a read-only home, matplotlib keeps its list of fonts in a temporary folder, and says so at length."""
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
