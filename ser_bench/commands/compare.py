"""`serbench compare`: runs ranked within their corpus and protocol, with paired tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations, count, repeat
from pathlib import Path
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.errors import InputError, choose
from ser_bench.evaluation.comparable import Basis, why_apart
from ser_bench.evaluation.statistics import holm, paired_test
from ser_bench.report.views import test_sets
from ser_bench.results.stored import Run, Study, open_run

METRICS = ("uar", "accuracy", "one_vs_rest")


@dataclass
class _Group:
    apart: str  # why it is not ranked with the groups before it
    runs: dict[str, Run] = field(default_factory=dict)
    bases: list[Basis] = field(default_factory=list)  # the distinct ones: a sweep's cells mostly share theirs

    def objection(self, basis: Basis) -> str | None:
        return next(filter(None, (why_apart(own, basis) for own in self.bases)), None)


def compare(runs: Sequence[str | Path | Run | Study], metric: str = "uar") -> list[dict[str, Any]]:
    """A row for each run, or each cell of a sweep. Only rows with the same `group` are ranked together.

    `p` tests a row against its group's first, on the clips that all in the group tested. It is
    Holm-corrected over all pairs in the group, because the first was itself picked by these scores.
    `apart` says why a group is not ranked with the earlier ones.
    """
    metric = choose(metric, METRICS, "there is no metric")
    opened = [run if isinstance(run, Run | Study) else open_run(run) for run in runs]
    for stored in opened:
        stored.require_intact()
    named = _named(opened)
    for name, run in named.items():
        if metric == "one_vs_rest" and metric not in run.metrics:
            raise InputError(f"{name} was not run with task: one_vs_rest.")
    rows = []
    for number, group in enumerate(_groups(named), 1):
        rows += [{"group": number} | row | {"apart": group.apart} for row in _ranked(group.runs, metric)]
    return rows


def _named(opened: list[Run | Study]) -> dict[str, Run]:
    pairs = []
    for each in opened:
        if isinstance(each, Run):
            pairs.append((each.metrics["name"], each))
        else:
            prefix = "" if len(opened) == 1 else f"{each.name}: "
            pairs += [(prefix + label, run) for label, run in zip(each.labels, each.runs)]
    pairs = list({run.folder.resolve(): (name, run) for name, run in pairs}.values())
    counts = Counter(name for name, _ in pairs)
    return {name if counts[name] == 1 else f"{name} ({run.folder})": run for name, run in pairs}


def _groups(named: dict[str, Run]) -> list[_Group]:
    groups: list[_Group] = []
    for name, run in named.items():
        basis = Basis.of(run.metrics["protocol"], run.predictions, run.clips, bool(run.provenance["sample_rate"]))
        objections = []
        for group in groups:
            if not (objection := group.objection(basis)):
                break
            objections.append(f"Not ranked with {next(iter(group.runs))}: {objection}.")
        else:
            group = _Group(" ".join(objections[:3]))
            groups.append(group)
        group.runs[name] = run
        if basis not in group.bases:
            group.bases.append(basis)
    return groups


def _ranked(group: dict[str, Run], metric: str) -> list[dict[str, Any]]:
    group = dict(sorted(group.items(), key=lambda item: -item[1].score(metric)[0]))
    scores = [run.score(metric)[0] for run in group.values()]
    p_values, shared_clips = _paired_tests(list(group.values()), metric)
    rows = []
    for (name, run), p in zip(group.items(), p_values):
        score, low, high = run.score(metric)
        row = {"rank": 1 + sum(other > score for other in scores), "name": name, "metric": metric}
        row |= {"score": score, "low": low, "high": high, "gap": score - scores[0], "p": p}
        row |= {"shared_clips": shared_clips, "corpus": run.metrics["corpus"]}
        row["protocol"] = run.metrics["protocol"]["description"]
        if metric != "one_vs_rest" and (sets := test_sets(run.metrics)):
            row["tested_on"] = {name: own[metric] for name, own in sets.items()}
        rows.append(row)
    return rows


def _paired_tests(runs: list[Run], metric: str) -> tuple[list[float | None], int]:
    """Each run's p-value against the first, and the number of clips that all of them tested."""
    first = runs[0].predictions
    row_of = dict(zip(first.file.tolist(), count()))
    places = [np.fromiter(map(row_of.get, run.predictions.file.tolist(), repeat(-1)), int) for run in runs]
    shared = reduce(np.intersect1d, places[1:], np.unique(places[0]))
    if len(shared) < 2 or len(runs) < 2:
        return [None] * len(runs), len(shared)
    labels = first.label[shared]
    weights = 1 / np.bincount(labels)[labels] if metric == "uar" else np.ones(len(shared))
    _, units = np.unique(first.units(runs[0].by_speaker)[shared], return_inverse=True)
    hits = [_hits(run, own, shared, metric) for run, own in zip(runs, places)]
    corrected = holm(np.array([paired_test(a, b, weights, units) for a, b in combinations(hits, 2)]))
    return [None, *corrected[: len(runs) - 1].tolist()], len(shared)


def _hits(run: Run, places: Array, shared: Array, metric: str) -> Array:
    """For each of the `shared` clips, the share of its predictions that are right. A place of -1 is not shared."""
    p = run.predictions
    right = p.detector_hits().mean(axis=1) if metric == "one_vs_rest" else p.label == p.predicted
    return np.bincount(places + 1, right)[shared + 1] / np.bincount(places + 1)[shared + 1]
