"""`serbench extract`: a recipe's features as a file."""

import os
import re
import zipfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Unpack

import numpy as np

from ser_bench.core.inputs import Inputs
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.survey import usable_corpus
from ser_bench.errors import InputError
from ser_bench.extractors.features import Features, features_of
from ser_bench.options import Keywords, Options
from ser_bench.recipe.load import Overrides, Source, load
from ser_bench.results.overwrite import refuse_to_replace_input
from ser_bench.runtime.files import refuse_to_replace, staged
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
    options = Options.of(where)
    loaded = load(recipe, set, features_only=True)
    path = Path(output or options.out / f"{loaded.name}_features.csv")
    writers = {".csv": _write_csv, ".arff": _write_arff, ".npz": _write_npz}
    write = writers.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path} must end in .csv, .arff or .npz.")
    refuse_to_replace(path, force)
    corpus = usable_corpus([loaded], options, to_classify=False)
    refuse_to_replace_input(path, recipe, set, loaded, corpus.clips)
    features = features_of(loaded, corpus, options)
    with staged(path.parent) as temporary:
        with temporary.open("wb") as file:
            write(features, file)
        os.replace(temporary, path)
    return path


def _write_csv(features: Features, file: BinaryIO) -> None:
    file.write(csv_text([*_COLUMNS, *features.inputs.names], []).encode())
    descriptions = (csv_text(_description(clip), []).removesuffix("\n") for clip in features.corpus.clips)
    _write_lines(descriptions, features.inputs, file)


def _write_arff(features: Features, file: BinaryIO) -> None:
    clips = features.corpus.clips
    labels = _arff_cells(sorted({clip.label for clip in clips}))
    header = f"@relation features\n@attribute file string\n@attribute speaker string\n@attribute label {{{labels}}}\n"
    header += "".join(f"@attribute {_arff_quoted(name)} numeric\n" for name in features.inputs.names)
    file.write(f"{header}@data\n".encode())
    _write_lines((_arff_cells(_description(clip)) for clip in clips), features.inputs, file)


def _write_npz(features: Features, file: BinaryIO) -> None:
    """What `numpy.savez` writes, which would need the whole matrix at once."""
    inputs = features.inputs
    files, speakers, labels = zip(*map(_description, features.corpus.clips))
    texts = {"names": features.inputs.names, "files": files, "speakers": speakers, "labels": labels}
    with zipfile.ZipFile(file, "w") as archive:
        with archive.open("features.npy", "w", force_zip64=True) as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(inputs), inputs.width)}
            np.lib.format.write_array_header_1_0(member, header)
            for batch in inputs.batches(dtype="<f4"):
                member.write(batch.data)
        for name, values in texts.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.array(values))


def _write_lines(descriptions: Iterable[str], inputs: Inputs, file: BinaryIO) -> None:
    numbers = ",%.9g" * inputs.width + "\n"  # nine digits bring a float32 back exactly
    for description, row in zip(descriptions, chain.from_iterable(inputs.batches())):
        line = description + numbers % tuple(row.tolist())
        file.write(line.encode())


def _description(clip: Clip) -> list[str]:
    return [clip.file, clip.speaker, clip.label]


def _arff_cells(texts: Iterable[str]) -> str:
    return ",".join(_arff_quoted(protect(text)) for text in texts)


def _arff_quoted(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"
