"""Keeping a command's output off the files that its recipe reads."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ser_bench.audio.files import AUDIO_EXTENSIONS
from ser_bench.core.recipe import Recipe
from ser_bench.core.spec import Spec
from ser_bench.core.user_code import source_files
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError
from ser_bench.extractors.pretrained import Pretrained
from ser_bench.extractors.weights import weight_files, weights_folder
from ser_bench.recipe.load import Overrides, Source, load, shipped


def refuse_to_replace_input(
    output: Path, source: Source, set: Overrides, loaded: Recipe, clips: Sequence[Clip]
) -> None:
    """Stop if `output` is one of the recipe's inputs, under any name or through any link."""
    if not output.exists():
        return
    with suppress(InputError):  # `loaded` may end at the extractor, and so may the recipe
        loaded = load(source, set)
    inputs = [*shipped().values(), *(clip.path for clip in clips), *_files_of(loaded)]
    if isinstance(source, str | Path):
        inputs.append(Path(source))
    # A recording is input too when `labels` leaves it out of this run.
    is_recording = output.resolve().suffix.lower() in AUDIO_EXTENSIONS
    if is_recording or any(os.path.exists(path) and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input of the recipe, which --force never replaces. Choose another --output.")


def _files_of(recipe: Recipe) -> Iterator[Path]:
    for each in (recipe, *(cell for _, cell in recipe.cells)):
        augmentations = [step for chain in each.augment for step in chain]
        fitted = [spec for method in each.methods for spec in method.components]
        for spec in (*each.datasets, *augmentations, *each.extractors, *fitted):
            yield from _files_of_component(spec)


def _files_of_component(spec: Spec) -> Iterator[Path]:
    for text in _texts(spec.settings):  # any setting of a user's class may name a file
        yield Path(os.path.expanduser(text))
        yield spec.folder / text
    if spec.source:
        yield from source_files(spec.name.rpartition(".")[0], spec.folder)
    if spec.kind == "extractor" and isinstance(built := spec.build(), Pretrained):
        yield from weight_files(weights_folder(built.model, built.revision))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
