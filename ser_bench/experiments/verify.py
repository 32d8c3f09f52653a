"""`serbench verify`: rerun a stored run, and say what moved and what differs."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from ser_bench.errors import InputError, some
from ser_bench.evaluation.metrics import HEADLINE
from ser_bench.evaluation.summary import summarize
from ser_bench.experiments.audit import audit
from ser_bench.experiments.corpus import survey
from ser_bench.experiments.run import run
from ser_bench.options import Keywords, Options
from ser_bench.recipe.load import Overrides, load
from ser_bench.recipe.model import Recipe
from ser_bench.results.prediction_file import checksum
from ser_bench.results.provenance import clip_rows
from ser_bench.results.stored import Run, Study, open_run

TOLERANCE = 0.005


@dataclass
class Verdict:
    folder: str
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # differences that are no failure

    @property
    def passed(self) -> bool:
        return not self.failures


def verify(folder: str | Path, set: Overrides = (), tolerance: float = TOLERANCE, **where: Unpack[Keywords]) -> Verdict:
    """Rerun a run, sweep or audit from its recipe.yaml. Nothing is written.

    `tolerance` bounds the change in each score, the share of predictions that may differ, and the
    relative change in each feature count. Changed data, or an edited predictions.csv, always fails.
    """
    if not 0 <= tolerance <= 1:
        raise InputError("The tolerance is a fraction from 0 to 1.")
    stored = open_run(folder)
    verdict = Verdict(str(stored.folder))
    with tempfile.TemporaryDirectory(prefix="serbench-") as scratch:
        where["out"] = scratch
        rerun = audit if isinstance(stored, Study) and stored.kind == "audit" else run
        recipe = load(stored.folder / "recipe.yaml", set)
        try:
            fresh = rerun(recipe, **where)
        except InputError as error:  # changed data may not even run, and then that change is the cause
            if isinstance(stored, Study) or not (causes := _why_unusable(stored, recipe, Options.of(where))):
                raise
            return Verdict(verdict.folder, [*causes, f"the rerun failed: {error}"])
        found = (
            _study_changes(stored, fresh, tolerance)
            if isinstance(stored, Study)
            else _changes(stored, fresh, tolerance)
        )
        for failed, text in found:
            (verdict.failures if failed else verdict.notes).append(text)
        before, after = stored.provenance, fresh.provenance
        for section in ("versions", "weights", "hardware"):
            changed = [
                f"{k} {v} -> {after[section].get(k)}" for k, v in before[section].items() if after[section].get(k) != v
            ]
            if changed:
                verdict.notes.append(f"{section}: {', '.join(changed)}")
    return verdict


def _study_changes(stored: Study, fresh: Study, tolerance: float) -> Iterator[tuple[bool, str]]:
    if stored.labels != fresh.labels:
        yield (
            True,
            f"cells: {len(stored.labels)} were stored, and the recipe gives {len(fresh.labels)} others",
        )
        return
    if stored.provenance["corpus"] != fresh.provenance["corpus"]:
        yield True, "data: the corpus's fingerprint has changed"
    for label, cell, again in zip(stored.labels, stored.cells, fresh.runs):
        whole = (stored.folder / cell["folder"]).is_dir()
        found = (
            _changes(Run(stored.folder / cell["folder"]), again, tolerance)
            if whole
            else _scores(cell, again.metrics, tolerance)
        )
        yield from ((failed, f"{label}: {text}") for failed, text in found)


def _why_unusable(stored: Run, recipe: Recipe, options: Options) -> list[str]:
    corpus = survey([recipe], options)
    heard = stored.provenance["sample_rate"]
    rows = clip_rows(corpus.clips, corpus.digests)
    skipped = {clip["file"] for clip in stored.provenance["skipped"]}
    return list(_data_changes(stored.clips, [row for row in rows if row["file"] not in skipped], heard))


def _data_changes(old: list[dict[str, str]], new: list[dict[str, str]], with_audio: bool = True) -> Iterator[str]:
    before, after = ({clip["file"]: clip for clip in clips} for clips in (old, new))
    for what, files in (("missing", before.keys() - after.keys()), ("new", after.keys() - before.keys())):
        if files:
            yield f"data: {what} clips: {some(sorted(files))}"
    for column in ("label", "speaker", "audio")[: 3 if with_audio else 2]:
        if files := {file for file in before.keys() & after.keys() if before[file][column] != after[file][column]}:
            yield f"data: the {column} has changed for {some(sorted(files))}"


def _changes(stored: Run, fresh: Run, tolerance: float) -> Iterator[tuple[bool, str]]:
    yield from ((True, text) for text in _data_changes(stored.clips, fresh.clips))
    try:
        intact = checksum(stored.predictions) == stored.provenance["predictions_checksum"]
    except InputError as error:
        yield True, f"stored files: {error}"
        return
    if not intact:
        yield True, "stored files: predictions.csv was changed after the run"
    derived = summarize(stored.predictions, stored.by_speaker)
    if edited := [name for name in HEADLINE if abs(derived[name] - stored.metrics[name]) > 1e-9]:
        yield True, f"stored files: {some(edited)} in metrics.json does not follow from predictions.csv"

    yield from _scores(stored.metrics, fresh.metrics, tolerance)
    old, new = _answers(stored), _answers(fresh)
    if moved := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
        names = some(dict.fromkeys(file for file, _ in moved))
        yield (
            len(moved) > tolerance * len(old),
            f"predictions: {len(moved)} of {len(old)} differ in label or fold: {names}",
        )

    counts = [
        [(row["fold"], row["step"], int(row["features_out"])) for row in each.feature_counts]
        for each in (stored, fresh)
    ]
    if [row[:2] for row in counts[0]] != [row[:2] for row in counts[1]]:
        yield True, "feature counts: the folds or steps differ"
    elif moves := [(fold, step, was, now) for (fold, step, was), (_, _, now) in zip(*counts) if was != now]:
        text = some(f"{step} {was} -> {now} in fold {fold}" for fold, step, was, now in moves)
        yield any(abs(now - was) > tolerance * was for _, _, was, now in moves), f"feature counts: {text}"


def _scores(before: dict, after: dict, tolerance: float) -> Iterator[tuple[bool, str]]:
    pairs = {name: (before[name], after[name]) for name in HEADLINE}
    if before.get("one_vs_rest") and after.get("one_vs_rest"):
        pairs["one_vs_rest accuracy"] = before["one_vs_rest"]["accuracy"], after["one_vs_rest"]["accuracy"]
    for name, (was, now) in pairs.items():
        if abs(now - was) > 1e-12:
            yield abs(now - was) > tolerance, f"scores: {name} {was:.4f} -> {now:.4f}"


def _answers(stored: Run) -> dict[tuple[str, str], tuple[object, ...]]:
    p = stored.predictions
    detected = [()] * len(p.file) if p.detected is None else p.detected.tolist()
    return {(file, fold): (p.classes[k], *more) for file, fold, k, more in zip(p.file, p.fold, p.predicted, detected)}
