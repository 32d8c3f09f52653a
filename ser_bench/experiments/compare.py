"""`serbench compare`: runs ranked within their corpus and protocol, with paired tests."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import combinations, count, repeat
from pathlib import Path
from typing import Any

import numpy as np

from ser_bench.errors import InputError, choose
from ser_bench.evaluation.statistics import holm, paired_test
from ser_bench.results.stored import Run, Study, open_run

METRICS = ("uar", "accuracy", "one_vs_rest")
_NOT_PROTOCOL = {"seed", "inner_folds", "description", "folds"}
_LEAST_OVERLAP = 0.95  # a few skipped clips do not make another corpus


def compare(runs: Sequence[str | Path | Run | Study], metric: str = "uar") -> list[dict[str, Any]]:
    """A row for each run, or each cell of a sweep. Only rows with the same `group` are ranked together.

    `p` tests a row against its group's first, on the clips that all in the group tested. It is
    Holm-corrected over all pairs in the group, because the first was itself picked by these scores.
    """
    metric = choose(metric, METRICS, "there is no metric")
    named = _named([run if isinstance(run, Run | Study) else open_run(run) for run in runs])
    groups: list[dict[str, Run]] = []
    for name, run in named.items():
        if metric == "one_vs_rest" and metric not in run.metrics:
            raise InputError(f"{name} was not run with task: one_vs_rest.")
        group = next((group for group in groups if all(_alike(run, other) for other in _ends(group))), None)
        if group is None:
            groups.append(group := {})
        group[name] = run
    return [{"group": number} | row for number, group in enumerate(groups, 1) for row in _ranked(group, metric)]


def _ends(group: dict[str, Run]) -> list[Run]:
    runs = list(group.values())
    return [runs[0], runs[-1]]


def _named(opened: list[Run | Study]) -> dict[str, Run]:
    pairs = []
    for each in opened:
        if isinstance(each, Run):
            pairs.append((each.metrics["name"], each))
        else:
            pairs += [
                (label if len(opened) == 1 else f"{each.name}: {label}", run)
                for label, run in zip(each.labels, each.runs)
            ]
    pairs = list({run.folder.resolve(): (name, run) for name, run in pairs}.values())
    counts = Counter(name for name, _ in pairs)
    return {name if counts[name] == 1 else f"{name} ({run.folder})": run for name, run in pairs}


def _alike(a: Run, b: Run) -> bool:
    protocols = [{k: v for k, v in run.metrics["protocol"].items() if k not in _NOT_PROTOCOL} for run in (a, b)]
    if protocols[0] != protocols[1] or a.metrics["classes"] != b.metrics["classes"]:
        return False
    if a.provenance["corpus"] == b.provenance["corpus"]:
        return True
    # Ready-made features have no audio to identify a clip by, so there its name and label do.
    heard = all(run.provenance["sample_rate"] for run in (a, b))
    ours, theirs = ({(c["file"], c["label"], c["audio"] if heard else "") for c in run.clips} for run in (a, b))
    return len(ours & theirs) >= _LEAST_OVERLAP * max(len(ours), len(theirs))


def _ranked(group: dict[str, Run], metric: str) -> list[dict[str, Any]]:
    group = dict(sorted(group.items(), key=lambda item: -item[1].score(metric)[0]))
    runs = list(group.values())
    first, files = runs[0].predictions, [run.predictions.file.tolist() for run in runs]
    place = dict(zip(files[0], count()))
    places = [np.fromiter(map(place.get, own, repeat(-1)), int) for own in files]  # its row in the first run, or -1
    shared = reduce(np.intersect1d, places[1:], np.unique(places[0]))
    p_values: list[float | None] = [None] * len(runs)
    if len(shared) > 1 and len(runs) > 1:
        labels = first.label[shared]
        weights = 1 / np.bincount(labels)[labels] if metric == "uar" else np.ones(len(shared))
        units = np.unique(first.units(runs[0].by_speaker)[shared], return_inverse=True)[1]
        hits = [_hits(run, own, shared, metric) for run, own in zip(runs, places)]
        corrected = holm(np.array([paired_test(a, b, weights, units) for a, b in combinations(hits, 2)]))
        p_values[1:] = corrected[: len(runs) - 1].tolist()
    return [
        {
            "rank": 1 + sum(other.score(metric)[0] > run.score(metric)[0] for other in runs),
            "name": name,
            "metric": metric,
            **dict(zip(("score", "low", "high"), run.score(metric))),
            "gap": run.score(metric)[0] - runs[0].score(metric)[0],
            "p": p,
            "shared_clips": len(shared),
            "corpus": run.metrics["corpus"],
            "protocol": run.metrics["protocol"]["description"],
        }
        for (name, run), p in zip(group.items(), p_values)
    ]


def _hits(run: Run, places: np.ndarray, shared: np.ndarray, metric: str) -> np.ndarray:
    """For each of the `shared` clips, the share of its predictions that are right."""
    p = run.predictions
    right = p.detector_hits().mean(axis=1) if metric == "one_vs_rest" else p.label == p.predicted
    return np.bincount(places + 1, right)[shared + 1] / np.bincount(places + 1)[shared + 1]
