"""A feature table's matrix: for a run's clips, through the cache, or for a model to label."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import ser_bench
from ser_bench.arrays import Array
from ser_bench.cache import Store, file_marks, fingerprint
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError, some
from ser_bench.extractors.table import FeatureTable
from ser_bench.options import Options
from ser_bench.recipe.model import Spec


def ready_made(
    clips: Sequence[Clip], table: Spec, described: Sequence[str], options: Options
) -> tuple[Array, list[str]]:
    """As `compute`, for a feature table. Its text is parsed again only when the file or the clips have changed."""
    store = Store(options.cache / "features" / fingerprint(ser_bench.__version__, table.key, described))
    marks = file_marks([table.settings["path"]])
    # The key is inside the table's one entry, so that an edited table leaves no earlier copies behind.
    key = fingerprint(marks, [clip.file for clip in clips]).encode()
    if marks and (entry := store.get("table") or b"").startswith(key):
        names, _, values = entry[len(key) :].partition(b"\n")
        return np.frombuffer(values, "<f4").reshape(1, len(clips), -1), json.loads(names)
    matrix, own = table.build().rows(clips, described)
    if marks:
        store.offer("table", b"".join([key, json.dumps(own).encode(), b"\n", matrix.astype("<f4").tobytes()]))
    return matrix[None], own


def features_to_predict(path: Path, names: Sequence[str], settings: Mapping[str, Any]) -> tuple[list[str], Array]:
    """Each clip's name, and its values of the features in `names`. `settings` are those of the training table."""
    _, rows = FeatureTable(path=path).read(only=names)
    if bad := [f"{path}:{row.line}" for row in rows if not np.isfinite(row.values).all()]:
        raise InputError(f"{some(bad)}: a value is missing or not finite.")
    return [row.file for row in rows], np.reshape([row.values for row in rows], (-1, len(names)))
