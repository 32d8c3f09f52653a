"""`serbench verify`: rerun a stored run, and say what moved and what differs."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from ser_bench.commands.audit import audit
from ser_bench.commands.run import run
from ser_bench.core.metrics import Cell, Scored
from ser_bench.core.recipe import Recipe
from ser_bench.core.sections import Evaluation
from ser_bench.corpora.corpus import survey
from ser_bench.errors import InputError, some
from ser_bench.evaluation.provenance import clip_rows
from ser_bench.evaluation.summary import summarize
from ser_bench.options import Keywords, Options
from ser_bench.recipe.load import Overrides, load
from ser_bench.results.differences import differences, shown
from ser_bench.results.stored import Run, Study, open_run
from ser_bench.results.study_files import cell_figures
from ser_bench.settings import settings_of

TOLERANCE = 0.005
Changes = Iterator[tuple[bool, str]]  # whether each is a failure, and its text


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
    relative change in each feature count. Changed data, or an edited figure in the folder, always fails.
    """
    if not 0 <= tolerance <= 1:
        raise InputError("The tolerance is a fraction from 0 to 1.")
    stored = open_run(folder)
    # A folder whose JSON cannot be read is bad input, and nothing could be compared with a rerun.
    _ = stored.provenance, stored.summary if isinstance(stored, Study) else stored.metrics
    verdict = Verdict(str(stored.folder), [f"stored files: {fault}" for fault in stored.faults()])
    with tempfile.TemporaryDirectory(prefix="serbench-") as scratch:
        where["out"] = scratch
        rerun = audit if isinstance(stored, Study) and stored.kind == "audit" else run
        recipe = load(stored.folder / "recipe.yaml", set)
        try:
            fresh = rerun(recipe, **where)
        except InputError as error:  # changed data may not even run, and then that change is the cause
            if isinstance(stored, Study) or not (causes := _why_unusable(stored, recipe, Options.of(where))):
                raise
            return Verdict(verdict.folder, [*verdict.failures, *causes, f"the rerun failed: {error}"])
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


def _study_changes(stored: Study, fresh: Study, tolerance: float) -> Changes:
    if stored.labels != fresh.labels:
        yield (
            True,
            f"cells: {len(stored.labels)} were stored, and the recipe gives {len(fresh.labels)} others",
        )
        return
    if stored.provenance["corpus"] != fresh.provenance["corpus"]:
        yield True, "data: the corpus's fingerprint has changed"
    for label, cell, kept, again in zip(stored.labels, stored.cells, stored.runs, fresh.runs):
        if kept.folder.is_dir():
            found = _changes(kept, again, tolerance)
        else:
            found = _cell_changes(stored, cell, again, tolerance)
        yield from ((failed, f"{label}: {text}") for failed, text in found)


def _cell_changes(stored: Study, cell: Cell, fresh: Run, tolerance: float) -> Changes:
    """A cell whose run was not kept: only the rerun can vouch for its figures."""
    yield from _protocol_changes(cell, fresh, stored.version)
    again = cell_figures(fresh.metrics)
    scores = summarize(fresh.task, fresh.predictions, cell["protocol"]["unseen_speakers"], stored.capped_intervals)
    drifted = any(_scores(cell, fresh, tolerance))
    for each in differences(cell, scores | {"tested_on": again.get("tested_on")}):
        # A few changed predictions move the figures of one label further than those of all labels.
        scale = len(fresh.metrics["classes"]) if drifted and ".per_class." in each.name else 1
        yield each.size > scale * tolerance, f"scores: {each.name} {shown(each.stored)} -> {shown(each.expected)}"
    was, now = cell["features"], again["features"]
    if was != now:
        yield abs(now - was) > tolerance * was, f"feature counts: {was:g} -> {now:g}"


def _protocol_changes(before: Scored, fresh: Run, version: str) -> Changes:
    """Another version may judge the same folds otherwise, or put them in other words."""
    after = fresh.metrics
    for each in differences(before["protocol"], after["protocol"]):
        measured = each.name not in settings_of(Evaluation)  # a setting can be changed on purpose, with --set
        yield (
            measured and version == fresh.version,
            f"protocol: {each.name} {shown(each.stored)} -> {shown(each.expected)}",
        )
    if before["corpus"] != after["corpus"]:
        yield False, f"corpus: {before['corpus']} -> {after['corpus']}"


def _why_unusable(stored: Run, recipe: Recipe, options: Options) -> list[str]:
    corpus = survey([recipe], options)
    heard = stored.provenance["sample_rate"]
    rows = clip_rows(corpus)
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


def _changes(stored: Run, fresh: Run, tolerance: float) -> Changes:
    try:
        yield from _run_changes(stored, fresh, tolerance)
    except InputError as error:
        yield True, f"the rerun cannot be compared: {error}"


def _run_changes(stored: Run, fresh: Run, tolerance: float) -> Changes:
    yield from ((True, text) for text in _data_changes(stored.clips, fresh.clips))
    yield from _protocol_changes(stored.metrics, fresh, stored.version)
    yield from _scores(stored.metrics, fresh, tolerance)
    if stored.by_speaker and not stored.capped_intervals:
        today = summarize(stored.task, stored.predictions, by_speaker=True)["confidence_intervals"]
        if moved_ends := differences(stored.metrics["confidence_intervals"], today):
            ends = some((f"{end.name} {end.stored:.4f} -> {end.expected:.4f}" for end in moved_ends), 6)
            yield False, f"intervals: those of {stored.version} were too narrow: {ends}"

    # Before 0.3.0, repeats of identical folds were run and stored. Now only the first is.
    folds = set(fresh.predictions.fold.tolist())
    repeated = not stored.capped_intervals and _repeats(stored) > _repeats(fresh)
    old = {key: row for key, row in _answers(stored).items() if not repeated or key[1] in folds}
    new = _answers(fresh)
    if moved := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
        names = some(dict.fromkeys(file for file, _ in moved))
        yield (
            len(moved) > tolerance * len(old),
            f"predictions: {len(moved)} of {len(old)} differ in label or fold: {names}",
        )

    counts = [
        [
            (row["fold"], row["step"], int(row["features_out"]))
            for row in each.feature_counts
            if not repeated or row["fold"] in folds
        ]
        for each in (stored, fresh)
    ]
    extracted = [each.metrics["features"][0]["max"] for each in (stored, fresh)]
    if abs(extracted[1] - extracted[0]) > tolerance * extracted[0]:
        yield True, f"feature counts: extracted {extracted[0]} -> {extracted[1]}"
    if [row[:2] for row in counts[0]] != [row[:2] for row in counts[1]]:
        yield True, "feature counts: the folds or steps differ"
    elif moves := [(fold, step, was, now) for (fold, step, was), (_, _, now) in zip(*counts) if was != now]:
        text = some(f"{step} {was} -> {now} in fold {fold}" for fold, step, was, now in moves)
        yield any(abs(now - was) > tolerance * was for _, _, was, now in moves), f"feature counts: {text}"


def _repeats(run: Run) -> int:
    protocol: Any = run.metrics["protocol"]
    return protocol.get("repeats", 1)


def _scores(before: Scored, fresh: Run, tolerance: float) -> Changes:
    """The task's scores, and those of its details that are single figures."""
    scores = [score for score in fresh.task.scores if score.name in before]
    pairs = {score.name: (score.read(before).value, score.read(fresh.metrics).value) for score in scores}
    for each in differences(before, fresh.task.details(fresh.predictions)):
        if "." not in each.name and each.size < float("inf"):
            pairs[each.name] = each.stored, each.expected
    for name, (was, now) in pairs.items():
        if abs(now - was) > 1e-12:
            yield abs(now - was) > tolerance, f"scores: {name} {was:.4f} -> {now:.4f}"


def _answers(stored: Run) -> dict[tuple[str, str], list[object]]:
    """Each row's columns, without the scores, whose last digits may move."""
    predictions = stored.predictions
    columns = stored.task.columns(predictions)
    answers = [values.tolist() for name, values in columns.items() if values.dtype.kind != "f" and name != "label"]
    return {(file, fold): row for file, fold, *row in zip(predictions.file, predictions.fold, *answers)}
