"""What a chain of selectors has done to the original features."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from ser_bench.core.arrays import Array

Epoch = dict[str, Any]


class StepCount(NamedTuple):
    step: str
    features_in: int
    features_out: int
    branch: str = ""


@dataclass(frozen=True)
class Trace:
    width: int
    columns: Array | None  # the original behind each column, until a step mixes them
    kept: Array  # the originals that still have a part in the columns
    counts: tuple[StepCount, ...] = ()
    scores: dict[str, Array] = field(default_factory=dict)  # by original
    curves: tuple[Epoch, ...] = ()

    @classmethod
    def start(cls, width: int) -> "Trace":
        return cls(width, np.arange(width), np.arange(width))

    def after(self, step: Any, name: str, width: int) -> "Trace":
        """After a fitted step that leaves `width` columns."""
        columns, scores = self.columns, dict(self.scores)
        kept = self.kept if width else self.kept[:0]
        if columns is not None:
            for title, values in getattr(step, "feature_scores", dict)().items():
                scores[f"{name}_{title}"] = np.full(columns.max() + 1, np.nan)
                scores[f"{name}_{title}"][columns] = values
            if hasattr(step, "get_support"):  # scikit-learn's mark of a step that only chooses columns
                columns = columns[step.get_support()]
                kept = np.unique(columns)
            elif not isinstance(step, OneToOneFeatureMixin):
                columns = None
        counts = (*self.counts, StepCount(name, self.width, width))
        return Trace(width, columns, kept, counts, scores, self.curves + curves_of(step, name))

    def after_branches(self, ends: Sequence["Trace"], name: str) -> "Trace":
        """After branches that started here, side by side."""
        counts, scores, curves = self.counts, self.scores, self.curves
        for number, end in enumerate(ends, 1):
            own = end.counts[len(self.counts) :]
            counts += tuple(count._replace(branch=f"{number}.{count.branch}".rstrip(".")) for count in own)
            scores = scores | end.scores
            curves += end.curves[len(self.curves) :]
        width = sum(end.width for end in ends)
        unmixed = [end.columns for end in ends if end.columns is not None]
        columns = np.concatenate(unmixed) if len(unmixed) == len(ends) else None
        kept = np.unique(np.concatenate([end.kept for end in ends]))
        return Trace(width, columns, kept, (*counts, StepCount(name, self.width, width)), scores, curves)


def curves_of(estimator: Any, name: str) -> tuple[Epoch, ...]:
    """The training curve of an estimator that keeps one."""
    return tuple({"step": name} | epoch for epoch in getattr(estimator, "history_", ()))
