"""Evaluating any number of recipes together, with the work that they share done once."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256

import numpy as np

import ser_bench
from ser_bench.core.identity import code_identity
from ser_bench.core.predictions import Predictions
from ser_bench.core.recipe import Recipe
from ser_bench.core.samples import Fold, Rows
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.corpus import Corpus, usable_corpus
from ser_bench.corpora.labels import classes_of
from ser_bench.corpora.threats import unused_partition
from ser_bench.errors import InputError
from ser_bench.evaluation.loop import Problem, evaluate
from ser_bench.evaluation.outcome import Outcome
from ser_bench.evaluation.protocol import protocol_of, repeats_in
from ser_bench.evaluation.provenance import provenance
from ser_bench.evaluation.record import Record
from ser_bench.evaluation.scales import unscaled_features
from ser_bench.evaluation.splits import outer_folds
from ser_bench.extractors.features import Features, features_of
from ser_bench.options import Options, Progress
from ser_bench.runtime.versions import installed
from ser_bench.store.entries import Store, fingerprint


class _Log(Progress):
    """Passes progress on, and keeps the notices and the time of each stage for the results."""

    def __init__(self, shown: Progress) -> None:
        self.shown = shown
        self.notices: list[str] = []
        self.seconds: dict[str, float] = {}
        self.part = ""

    def update(self, stage: str, done: int, total: int) -> None:
        self.shown.update(stage + self.part, done, total)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            self.shown.notice(text)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(time.perf_counter() - start, 3)


@contextmanager
def measured(recipes: Sequence[Recipe], options: Options) -> Iterator[list[Record]]:
    """A record for each recipe. With several, finished folds are kept until the block has ended well."""
    log = _Log(options.progress)
    options = replace(options, progress=log)
    records: dict[int, Record] = {}
    stores: list[Store] = []
    surveyed = []
    for same_clips in grouped(recipes, "dataset", "labels"):  # every fault that needs no features comes first
        with log.timing("corpus"):
            corpus = usable_corpus(same_clips, options)
            for same_folds in grouped(same_clips, "evaluation"):
                _, _, folds = design(same_folds, corpus)
                for text in notices_on_folds(same_folds[0], folds, corpus, same_clips):
                    log.notice(text)
        surveyed.append((same_clips, corpus))
    for same_clips, corpus in surveyed:
        for same_features in grouped(same_clips, "audio", "augment", "extractor"):
            with log.timing("features"):
                features = features_of(same_features[0], corpus, options)
            for text in unscaled_features(same_features, features.matrix, features.names):
                log.notice(text)
            for group in grouped(same_features, "evaluation"):
                if len(group) < len(recipes):
                    log.part = f" ({len(records) + len(group)} of {len(recipes)} methods)"
                made = _evaluate(group, features, options, log, stores if len(recipes) > 1 else None)
                records |= {id(recipe): record for recipe, record in zip(group, made)}
                log.part = ""
    yield [records[id(recipe)] for recipe in recipes]
    for store in stores:
        store.clear()


def design(recipes: Sequence[Recipe], corpus: Corpus) -> tuple[list[str], Rows, list[Fold]]:
    """The classes, rows and folds of recipes that share their evaluation."""
    classes, recipe = classes_of(corpus.clips), recipes[0]
    require_speakers(recipes, corpus.clips)
    rows = Rows.of(corpus.clips, corpus.twins, classes, len(recipe.augment), recipe.evaluation)
    return classes, rows, outer_folds(corpus.clips, rows, classes, recipe.evaluation)


def require_speakers(recipes: Sequence[Recipe], clips: Sequence[Clip]) -> None:
    specs = [spec for recipe in recipes for plan in recipe.plans for spec in plan.walk()]
    for spec in specs:
        if spec.traits.uses_test_audio and not all(clip.speaker for clip in clips):
            raise InputError(
                f"{spec.name} needs a speaker for every clip. Add a speaker column or a dataset.speaker pattern."
            )


def notices_on_folds(recipe: Recipe, folds: Sequence[Fold], corpus: Corpus, study: Sequence[Recipe]) -> list[str]:
    notices = unused_partition(corpus.clips, study)
    asked, distinct = recipe.evaluation.repeats, repeats_in(folds)
    if distinct < asked:
        cause = ", as each speaker has a fold" if recipe.evaluation.split == "speaker" and distinct == 1 else ""
        notices.append(
            f"{asked - distinct} of the {asked} repeats would test identical folds again{cause}. They count once. "
            "To see the effect of the seed alone, sweep evaluation.seed."
        )
    return notices


def grouped(recipes: Iterable[Recipe], *keys: str) -> list[list[Recipe]]:
    groups: dict[str, list[Recipe]] = {}
    for recipe in recipes:
        groups.setdefault(recipe.part(*keys), []).append(recipe)
    return list(groups.values())


def _evaluate(
    group: list[Recipe], features: Features, options: Options, log: _Log, stores: list[Store] | None
) -> list[Record]:
    corpus, evaluation = features.corpus, group[0].evaluation
    classes, rows, folds = design(group, corpus)
    targets = [rows.y]
    if evaluation.task == "one_vs_rest":
        targets += [(rows.y == label).astype(int) for label in range(len(classes))]
    problems = [Problem(features.matrix, replace(rows, y=y), evaluation.inner_folds) for y in targets]
    if stores is not None:
        code = sorted({str(code_identity(spec)) for recipe in group for plan in recipe.plans for spec in plan.walk()})
        content = sha256(np.ascontiguousarray(features.matrix).data).hexdigest()
        split = [[part.tolist() for part in (fold.train, fold.validation, fold.test)] for fold in folds]
        shared = fingerprint(
            ser_bench.__version__,
            installed("scikit-learn"),
            code,
            content,
            split,
            group[0].part("evaluation"),
        )
        keys = (fingerprint(shared, rows.speakers.tolist(), y.tolist()) for y in targets)
        problems = [
            replace(p, checkpoints=Store(options.cache / "checkpoints" / key)) for p, key in zip(problems, keys)
        ]
        stores += [problem.checkpoints for problem in problems if problem.checkpoints]
    with log.timing("folds"):
        outcomes = evaluate(problems, folds, [recipe.plans for recipe in group], options)
    facts = provenance(corpus.clips, corpus.digests, options) | {
        "sample_rate": features.rate,
        "source_rates": sorted({sound.rate for sound in corpus.sounds} - {0}),
        "weights": features.weights,
        "seconds": dict(log.seconds),
        "skipped": [{"file": file, "reason": reason} for file, reason in corpus.left_out],
        "notices": list(log.notices),
    }
    records = []
    for place, recipe in enumerate(group):
        own = [[by_method[place] for by_method in by_fold] for by_fold in outcomes]
        predictions = _predictions(corpus, classes, rows, folds, own)
        protocol = protocol_of(recipe, rows, folds)
        by_fold = {fold.name: outcome for fold, outcome in zip(folds, own[0])}
        records.append(
            Record(recipe, protocol, corpus.clips, corpus.digests, features.names, predictions, by_fold, facts)
        )
    return records


def _predictions(
    corpus: Corpus, classes: list[str], rows: Rows, folds: list[Fold], outcomes: list[list[Outcome]]
) -> Predictions:
    tested = np.concatenate([fold.test for fold in folds])
    names = (corpus.clips[clip].file for clip in rows.clips[tested])
    answers = [np.concatenate([outcome.predicted for outcome in by_fold]) for by_fold in outcomes]
    scores = [np.concatenate([outcome.scores for outcome in by_fold]) for by_fold in outcomes]
    return Predictions(
        classes=classes,
        file=np.array([f"{name}#copy={copy}" if copy else name for name, copy in zip(names, rows.copies[tested])]),
        speaker=rows.speakers[tested],
        fold=np.concatenate([fold.test_names for fold in folds]),
        label=rows.y[tested],
        predicted=answers[0],
        scores=_as_stored(scores[0]),
        detected=np.column_stack(answers[1:]) if answers[1:] else None,
        detector_scores=_as_stored(np.column_stack([both[:, 1] for both in scores[1:]])) if scores[1:] else None,
    )


def _as_stored(scores: np.ndarray) -> np.ndarray:
    """Six significant digits, so that the figures in metrics.json follow exactly from predictions.csv."""
    return np.array([float(f"{value:.6g}") for value in scores.ravel().tolist()]).reshape(scores.shape)
