"""`serbench train` and `serbench predict`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ser_bench.arrays import Array
from ser_bench.audio.files import audio_files
from ser_bench.classifiers.scores import labels_and_scores
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.merge import classes_of
from ser_bench.errors import InputError, some
from ser_bench.evaluation.loop import Problem, fit_on_all
from ser_bench.evaluation.splits import Rows
from ser_bench.experiments.corpus import listen, usable_corpus
from ser_bench.experiments.features import extract_all, features_of
from ser_bench.extractors.ready_made import features_to_predict
from ser_bench.files import refuse_to_replace
from ser_bench.options import Keywords, Options
from ser_bench.parallel import single_threaded
from ser_bench.recipe.load import Overrides, Source, load
from ser_bench.results.model_file import Model, read_model, write_model
from ser_bench.selectors.chain import transform


def train(
    recipe: Source,
    output: str | Path | None = None,
    set: Overrides = (),
    force: bool = False,
    **where: Unpack[Keywords],
) -> Path:
    """Fit a recipe on all of its clips, and store the path from audio to label as a model file."""
    options, loaded = Options.of(where), load(recipe, set)
    path = Path(output or options.out / f"{loaded.name}.serbench")
    tables = [spec.ready_made for spec in loaded.extractors]
    if loaded.cells:
        raise InputError("A model is one method. Remove `sweep`, use `tune`, or train a cell's recipe.yaml.")
    if any(tables) and len(tables) > 1:
        raise InputError("A model takes audio or one feature table. Join the features first, with `serbench extract`.")
    refuse_to_replace(path, force)
    features = features_of(loaded, usable_corpus([loaded], options), options)
    corpus, evaluation = features.corpus, replace(loaded.evaluation, fit_on="train")
    classes = classes_of(corpus.clips)
    rows = Rows.of(corpus.clips, corpus.digests, classes, len(loaded.augment), evaluation)
    problem = Problem(features.matrix, rows, evaluation.inner_folds, options.jobs, progress=options.progress)
    options.progress.update("Fitting", 0, 1)
    plan, steps, classifier = fit_on_all(problem, evaluation.seed, loaded.plans)
    options.progress.update("Fitting", 1, 1)
    audio = replace(loaded.audio, rate=features.rate)
    extractors = () if any(tables) else loaded.extractors
    described = replace(loaded, plan=plan, tune=None).plain()
    write_model(
        path,
        Model(audio, extractors, features.weights, features.names, steps, classifier, classes, described),
    )
    return path


def predict(
    model: str | Path,
    audio: str | Path | Sequence[str | Path],
    trust: Sequence[str] = (),
    **where: Unpack[Keywords],
) -> list[dict[str, Any]]:
    """Label files, or the audio under folders. Each result has `file`, `predicted` and `scores`.

    `trust` names your own classes that the model may use. A model of ready-made features takes tables.
    """
    options, stored = Options.of(where), read_model(Path(model), trust)
    paths = [Path(audio)] if isinstance(audio, str | Path) else [Path(each) for each in audio]
    files, X = _from_audio(stored, paths, options) if stored.extractors else _from_tables(stored, paths)
    if "speaker_center" in str(stored.recipe["selectors"]):
        options.progress.notice(
            "This model removes the speaker's mean. All these clips are taken to be by one speaker."
        )
    with single_threaded():
        rows = transform(stored.selectors, X.astype(float), np.full(len(X), "the new speaker"))
        labels, scores = labels_and_scores(stored.classifier, rows, len(stored.classes))
    return [
        {"file": file, "predicted": stored.classes[label], "scores": dict(zip(stored.classes, row))}
        for file, label, row in zip(files, labels, scores.tolist())
    ]


def _from_audio(model: Model, paths: list[Path], options: Options) -> tuple[list[str], Array]:
    files = [file for path in paths for file in (sorted(audio_files(path)) if path.is_dir() else [path])]
    if not files:
        raise InputError(f"No audio files are under {some(map(str, paths))}.")
    clips = [Clip(str(file), file.absolute(), "") for file in files]
    corpus = listen(clips, model.extractors, bool(model.audio.length), options).without_bad()
    if narrow := [c.file for c, sound in zip(clips, corpus.sounds) if sound.rate < min(model.audio.rate or 0, 16_000)]:
        options.progress.notice(
            f"{some(narrow, 3)}: a lower rate than the model's {model.audio.rate} Hz, so less reliable."
        )
    features = extract_all(corpus, model.extractors, model.audio, (), options)
    if features.weights != model.weights:
        raise InputError(f"The model was trained on the weights {model.weights}, and these are {features.weights}.")
    return [clip.file for clip in clips], features.matrix


def _from_tables(model: Model, paths: list[Path]) -> tuple[list[str], Array]:
    files, blocks = [], []
    for path in paths:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".arff"):
            raise InputError(f"This model takes ready-made features. Give it a CSV or ARFF file, not {path}.")
        own, block = features_to_predict(path, model.names)
        files += own
        blocks.append(block)
    return files, np.vstack(blocks)
