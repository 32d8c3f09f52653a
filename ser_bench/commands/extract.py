"""`serbench extract`: a recipe's features as a file."""

import io
import re
from pathlib import Path
from typing import Unpack

import numpy as np

from ser_bench.corpora.corpus import usable_corpus
from ser_bench.errors import InputError
from ser_bench.extractors.features import Features, features_of
from ser_bench.options import Keywords, Options
from ser_bench.recipe.load import Overrides, Source, load
from ser_bench.results.overwrite import refuse_to_replace_input
from ser_bench.runtime.files import refuse_to_replace, write_whole
from ser_bench.tables.cells import protect
from ser_bench.tables.write import csv_text

_COLUMNS = ("file", "speaker", "label")


def extract(
    recipe: Source,
    output: str | Path | None = None,
    set: Overrides = (),
    force: bool = False,
    **where: Unpack[Keywords],
) -> Path:
    """Write each clip's features, before any selector, to a .csv, .arff or .npz file. Copies are left out."""
    options, loaded = Options.of(where), load(recipe, set, features_only=True)
    path = Path(output or options.out / f"{loaded.name}_features.csv")
    if (write := {".csv": _csv, ".arff": _arff, ".npz": _npz}.get(path.suffix.lower())) is None:
        raise InputError(f"{path} must end in .csv, .arff or .npz.")
    refuse_to_replace(path, force)
    corpus = usable_corpus([loaded], options, to_classify=False)
    refuse_to_replace_input(path, recipe, set, loaded, corpus.clips)
    write_whole(path, write(features_of(loaded, corpus, options)))
    return path


def _lines(features: Features, starts: list[str]) -> str:
    numbers = ",%.9g" * len(features.names) + "\n"  # nine digits bring a float32 back exactly
    return "".join(start + numbers % tuple(row.tolist()) for start, row in zip(starts, features.matrix))


def _csv(features: Features) -> bytes:
    starts = [csv_text([getattr(clip, name) for name in _COLUMNS], [])[:-1] for clip in features.corpus.clips]
    return (csv_text([*_COLUMNS, *features.names], []) + _lines(features, starts)).encode()


def _arff(features: Features) -> bytes:
    def quoted(text: str) -> str:
        return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"

    clips = features.corpus.clips
    labels = ",".join(quoted(protect(label)) for label in sorted({clip.label for clip in clips}))
    header = f"@relation features\n@attribute file string\n@attribute speaker string\n@attribute label {{{labels}}}\n"
    header += "".join(f"@attribute {quoted(name)} numeric\n" for name in features.names)
    starts = [",".join(quoted(protect(getattr(clip, name))) for name in _COLUMNS) for clip in clips]
    return f"{header}@data\n{_lines(features, starts)}".encode()


def _npz(features: Features) -> bytes:
    file = io.BytesIO()
    files, speakers, labels = (np.array([getattr(clip, name) for clip in features.corpus.clips]) for name in _COLUMNS)
    np.savez(
        file,
        features=features.matrix,
        names=np.array(features.names),
        files=files,
        speakers=speakers,
        labels=labels,
    )
    return file.getvalue()
