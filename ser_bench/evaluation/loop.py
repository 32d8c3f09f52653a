"""The one fold loop. Runs, sweeps, tuning, audits and final training all go through `fit_plans`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, TypeVar

import numpy as np

from ser_bench.classifiers.scores import labels_and_scores
from ser_bench.core.arrays import Array
from ser_bench.core.recipe import Plan
from ser_bench.core.samples import Fold, Rows
from ser_bench.errors import InputError, SerbenchError
from ser_bench.evaluation.outcome import Outcome
from ser_bench.evaluation.splits import inner_folds
from ser_bench.evaluation.stages import Context, Stage, Stages, curves_of, fitting, inputs_for, running
from ser_bench.options import Options, Progress
from ser_bench.runtime.parallel import in_threads, single_threaded, spread
from ser_bench.selectors.chain import wanted
from ser_bench.store.entries import Store, fingerprint
from ser_bench.tasks.counts import confusion, uar

T = TypeVar("T")
Method = Sequence[Plan]  # one plan, or those that tuning chooses from
# An estimator with `shares_gil` spends part of each fit in the interpreter, so threads hinder one another.
_FITS_TO_REPAY_PROCESSES = 30


@dataclass(frozen=True)
class Problem:
    X: Array
    rows: Rows
    inner_folds: int
    jobs: int = 1  # cores for one fold
    selected: dict[tuple[str, ...], Stage] | None = None  # with fit_on: all, every row after each chain
    checkpoints: Store | None = None
    progress: Progress | None = None  # only where a fold runs alone, so that the count of folds says little


def evaluate(
    problems: Sequence[Problem], folds: Sequence[Fold], methods: Sequence[Method], options: Options
) -> list[list[list[Outcome]]]:
    """Outcomes by problem, fold and method. The problems differ only in their labels."""
    plans = [plan for method in methods for plan in method]
    specs = [spec for plan in plans for spec in plan.walk()]
    spare = 1 if options.scheduler else max(1, options.jobs // (len(problems) * len(folds)))
    alone = len(problems) * len(folds) == 1 and not options.scheduler
    problems = [replace(problem, jobs=spare, progress=options.progress if alone else None) for problem in problems]
    hindered = len(problems) * len(folds) * sum(spec.traits.shares_gil for spec in specs)
    processes = any(spec.traits.holds_gil for spec in specs) or hindered >= _FITS_TO_REPAY_PROCESSES
    with fitting(specs):
        if problems[0].rows.leaky:
            select = partial(_select_on_all, plans, folds[0].seed)
            problems = spread(select, problems, options, "Selecting on all clips", processes=processes)
        tasks = [(problem, fold) for problem in problems for fold in folds]
        outcomes = spread(partial(_run_fold, methods), tasks, options, "Folds", processes=processes)
    return [outcomes[start : start + len(folds)] for start in range(0, len(tasks), len(folds))]


def fit_on_all(problem: Problem, seed: int, method: Method) -> tuple[Plan, list[Any], Any]:
    """The plan that tuning chooses, with its selectors and classifier fitted on every row."""
    fold = Fold.of_all(len(problem.X), seed)
    with fitting([spec for plan in method for spec in plan.walk()]), single_threaded():
        ((plan, _),) = tune(problem, fold, [method])
        return fit_plans(problem, fold, [plan], lambda _, stage, fitted: (plan, list(stage.steps), fitted))[0]


def fit_plans(problem: Problem, fold: Fold, plans: Sequence[Plan], finish: Callable[[int, Stage, Any], T]) -> list[T]:
    """Fit each plan on the fold's training rows, and hand its place, last stage and classifier to `finish`."""
    held = np.concatenate([fold.validation, fold.test])
    context = _context(problem, fold, held, max(1, problem.jobs // len(plans)))
    finished = count(1)
    if problem.progress and len(plans) == 1:
        context = replace(context, progress=partial(problem.progress.update, "Epochs"))
    if problem.selected is None:
        stages = Stages(Stage.start(problem.X, fold.train, held), context, [plan.selectors for plan in plans])

    def fit(place: int) -> T:
        plan = plans[place]
        if problem.selected is None:
            stage = stages.take(plan.selectors)
        else:
            whole = problem.selected[plan.key[:-1]]
            stage = replace(whole, train=whole.train[fold.train], held=whole.train[held])
        classifier = context.build(plan.classifier) if stage.train.shape[1] else _featureless(problem, plan, stage)
        stage, given = inputs_for(plan.classifier, stage, context)
        with running(plan.classifier):
            extras = given.extras(stage) | {"memo": stage.memo}
            classifier.fit(stage.train, given.y, **wanted(classifier, "fit", extras))
            result = finish(place, stage, classifier)
        if problem.progress and len(plans) > 1:
            problem.progress.update("Methods", next(finished), len(plans))
        return result

    return in_threads(fit, range(len(plans)), problem.jobs)


def tune(problem: Problem, fold: Fold, methods: Sequence[Method]) -> list[tuple[Plan, dict[str, Any]]]:
    """Each method's best plan by UAR in the inner folds, with a record of the choice. Ties go to the first."""
    tried = list({plan.key: plan for method in methods if len(method) > 1 for plan in method}.values())
    scores = {}
    if tried:
        classes = int(problem.rows.y.max()) + 1
        totals = np.zeros((len(tried), classes, classes))
        for inner in inner_folds(problem.rows, fold, problem.inner_folds):
            predictions = fit_plans(problem, inner, tried, lambda _, stage, classifier: classifier.predict(stage.held))
            totals += [
                confusion(problem.rows.y[inner.test], np.asarray(predicted, int), classes) for predicted in predictions
            ]
        scores = {plan.key: float(uar(total)) for plan, total in zip(tried, totals)}
    best = [max(method, key=lambda plan: scores.get(plan.key, 0)) for method in methods]
    return [
        (plan, plan.choice | ({"inner_uar": scores[plan.key]} if len(method) > 1 else {}))
        for plan, method in zip(best, methods)
    ]


def _run_fold(methods: Sequence[Method], task: tuple[Problem, Fold]) -> list[Outcome]:
    problem, fold = task
    store, classes = problem.checkpoints, int(problem.rows.y.max()) + 1
    keys = [fingerprint(fold.name, [plan.key for plan in method]) for method in methods]
    saved = {key: Outcome.from_bytes(entry) for key in keys if store and (entry := store.get(key))}
    left = {key: method for key, method in zip(keys, methods) if key not in saved}
    if left:
        chosen, names = tune(problem, fold, list(left.values())), list(left)

        def test(place: int, stage: Stage, classifier: Any) -> None:
            (plan, tuned), trace = chosen[place], stage.trace
            predicted, scores = labels_and_scores(classifier, stage.held[len(fold.validation) :], classes)
            if np.isnan(scores).any():
                raise SerbenchError(
                    f"{plan.classifier.name} gave scores that are not numbers. Add `standardize` before it."
                )
            curves = [*trace.curves, *curves_of(classifier, plan.classifier.name)]
            saved[names[place]] = Outcome(
                predicted, scores, trace.kept, list(trace.counts), trace.scores, curves, tuned
            )
            if store:
                store.put(names[place], saved[names[place]].to_bytes())

        fit_plans(problem, fold, [plan for plan, _ in chosen], test)
    return [saved[key] for key in keys]


def _featureless(problem: Problem, plan: Plan, stage: Stage) -> Any:
    """On shuffled labels a selector is right to keep nothing, and the commonest label is the answer."""
    if not problem.rows.shuffled:
        step = next(name for name, _, left, _ in stage.trace.counts if not left)
        raise InputError(f"{step} left no features for {plan.classifier.name}. Loosen it, or remove it.")
    from sklearn.dummy import DummyClassifier

    return DummyClassifier()


def _select_on_all(plans: Sequence[Plan], seed: int, problem: Problem) -> Problem:
    fold = Fold.of_all(len(problem.X), seed)
    chains = {plan.key[:-1]: plan.selectors for plan in plans}
    context = _context(problem, fold, fold.test, 1)
    stages = Stages(Stage.start(problem.X, fold.train, fold.test), context, chains.values())
    return replace(problem, selected={key: replace(stages.take(steps), steps=()) for key, steps in chains.items()})


def _context(problem: Problem, fold: Fold, held: Array, jobs: int) -> Context:
    rows = problem.rows
    speakers = rows.speakers[fold.train], rows.speakers[held]
    return Context(rows.y[fold.train], rows.y[fold.validation], rows.groups(fold.train), *speakers, fold.seed, jobs)
