"""Fitting selector chains, with each start that several chains share fitted once."""

import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import OneToOneFeatureMixin
from sklearn.exceptions import ConvergenceWarning

from ser_bench.core.arrays import Array
from ser_bench.core.registry import load_libraries
from ser_bench.core.spec import Spec
from ser_bench.errors import SerbenchError
from ser_bench.selectors import chain
from ser_bench.selectors.union import Union

Chain = tuple[Spec, ...]
Key = tuple[str, ...]


@dataclass(frozen=True)
class Trace:
    """What has happened to the original features."""

    columns: Array | None  # the original behind each column, until a step mixes them
    kept: Array  # the originals that still have a part in the columns
    counts: tuple[tuple[str, int, int, str], ...] = ()  # step, features in, features out, branch
    scores: dict[str, Array] = field(default_factory=dict)  # by original
    curves: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Stage:
    """The rows after some steps. `held` is the validation rows, then the test rows."""

    train: Array
    held: Array
    trace: Trace
    steps: tuple[Any, ...] = ()
    memo: dict[Any, Any] = field(default_factory=dict, init=False)  # for classifiers on these rows; never copied

    @classmethod
    def start(cls, X: Array, train: Array, held: Array) -> "Stage":
        originals = np.arange(X.shape[1])
        return cls(X[train].astype(float), X[held].astype(float), Trace(originals, originals))


@dataclass(frozen=True)
class Context:
    """What estimators may be told. It has no test labels."""

    y: Array
    y_validation: Array
    groups: Array
    speakers: Array
    held_speakers: Array
    seed: int
    jobs: int = 1
    progress: Callable[[int, int], None] | None = None

    def extras(self, stage: Stage) -> dict[str, Any]:
        count = len(self.y_validation)
        validation = (stage.held[:count], self.y_validation) if count else None
        return {"groups": self.groups, "validation": validation, "speakers": self.speakers, "progress": self.progress}

    def build(self, spec: Spec) -> Any:
        estimator = spec.build()
        if hasattr(estimator, "random_state") and "random_state" not in spec.settings:
            estimator.random_state = self.seed
        if hasattr(estimator, "n_jobs") and not spec.is_own:
            estimator.n_jobs = self.jobs
        return estimator


class Stages:
    """The stages of some chains on one set of rows. Each is freed when no chain needs it any more."""

    def __init__(self, first: Stage, context: Context, chains: Iterable[Chain]) -> None:
        self.context = context
        self.done: dict[Key, Stage] = {(): first}
        self.uses: Counter[Key] = Counter()
        self.locks: dict[Key, threading.Lock] = defaultdict(threading.Lock)
        self.guard = threading.Lock()
        for steps in chains:
            self._expect(steps)

    def take(self, steps: Chain) -> Stage:
        """The stage after `steps`. Call it once for each chain that was announced."""
        key = _key(steps)
        with self.guard:
            lock = self.locks[key]
        with lock:
            if key not in self.done:
                self.done[key] = (
                    self._join(steps) if steps[-1].branches else self._step(self.take(steps[:-1]), steps[-1])
                )
            self.uses[key] -= 1
            return self.done[key] if self.uses[key] else self.done.pop(key)

    def _expect(self, steps: Chain) -> None:
        self.uses[_key(steps)] += 1
        if steps and self.uses[_key(steps)] == 1:
            for branch in ((), *steps[-1].branches):
                self._expect(steps[:-1] + branch)

    def _step(self, before: Stage, spec: Spec) -> Stage:
        if not before.train.shape[1]:  # an emptied branch of a union adds nothing
            return replace(before, trace=replace(before.trace, counts=(*before.trace.counts, (spec.name, 0, 0, ""))))
        step = self.context.build(spec)
        before, context = inputs_for(spec, before, self.context)
        with running(spec):
            train = chain.fit_transform(step, before.train, context.y, **context.extras(before))
            held = chain.transform([step], before.held, context.held_speakers) if len(before.held) else train[:0]
        if not np.isfinite(train.sum() + held.sum()):
            raise SerbenchError(f"{spec.name} gave values that are not finite.")
        return Stage(train, held, _traced(before, step, spec.name, train.shape[1]), (*before.steps, step))

    def _join(self, steps: Chain) -> Stage:
        before = self.take(steps[:-1])
        ends = [self.take(steps[:-1] + branch) for branch in steps[-1].branches]
        train, held = np.hstack([end.train for end in ends]), np.hstack([end.held for end in ends])
        counts, scores, curves = before.trace.counts, before.trace.scores, before.trace.curves
        for number, end in enumerate(ends, 1):
            own = end.trace.counts[len(before.trace.counts) :]
            counts += tuple((name, n_in, n_out, f"{number}.{inner}".rstrip(".")) for name, n_in, n_out, inner in own)
            scores, curves = scores | end.trace.scores, curves + end.trace.curves[len(before.trace.curves) :]
        counts += (("union", before.train.shape[1], train.shape[1], ""),)
        unmixed = [end.trace.columns for end in ends if end.trace.columns is not None]
        columns = np.concatenate(unmixed) if len(unmixed) == len(ends) else None
        kept = np.unique(np.concatenate([end.trace.kept for end in ends]))
        union = Union.of_fitted([list(end.steps[len(before.steps) :]) for end in ends])
        return Stage(train, held, Trace(columns, kept, counts, scores, curves), (*before.steps, union))


def inputs_for(spec: Spec, stage: Stage, context: Context) -> tuple[Stage, Context]:
    """A user's estimator gets copies, as it may write to its input, which other methods in the fold share."""
    if not spec.is_own:
        return stage, context
    return replace(stage, train=stage.train.copy(), held=stage.held.copy()), replace(
        context,
        y=context.y.copy(),
        y_validation=context.y_validation.copy(),
        groups=context.groups.copy(),
        speakers=context.speakers.copy(),
        held_speakers=context.held_speakers.copy(),
    )


def curves_of(estimator: Any, name: str) -> tuple[dict[str, Any], ...]:
    return tuple({"step": name} | epoch for epoch in getattr(estimator, "history_", ()))


@contextmanager
def fitting(specs: Iterable[Spec]) -> Iterator[None]:
    """Around all fits of these estimators. Iteration limits are settings of a recipe, so reaching one is no news."""
    for spec in specs:
        load_libraries(spec.cls)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield


@contextmanager
def running(spec: Spec) -> Iterator[None]:
    """Name the estimator in any failure. Its input was checked for finite values when it was made."""
    warnings.simplefilter("ignore", ConvergenceWarning, append=True)  # `fitting` does not reach a worker process
    try:
        with config_context(assume_finite=True):
            yield
    except (SerbenchError, MemoryError):
        raise
    except Exception as error:
        raise SerbenchError(f"{spec.name} failed: {type(error).__name__}: {error}") from error


def _key(steps: Chain) -> Key:
    return tuple(step.key for step in steps)


def _traced(before: Stage, step: Any, name: str, width: int) -> Trace:
    trace = before.trace
    columns, kept, scores = trace.columns, trace.kept if width else trace.kept[:0], dict(trace.scores)
    if columns is not None:
        for label, values in getattr(step, "feature_scores", dict)().items():
            scores[f"{name}_{label}"] = np.full(columns.max() + 1, np.nan)
            scores[f"{name}_{label}"][columns] = values
        if hasattr(step, "get_support"):
            columns = columns[step.get_support()]
            kept = np.unique(columns)
        elif not isinstance(step, OneToOneFeatureMixin):
            columns = None
    counts = (*trace.counts, (name, before.train.shape[1], width, ""))
    return replace(
        trace,
        columns=columns,
        kept=kept,
        counts=counts,
        scores=scores,
        curves=trace.curves + curves_of(step, name),
    )
