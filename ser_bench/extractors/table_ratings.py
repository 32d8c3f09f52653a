"""Votes and ratings under names that do not show it: a few odd columns that tell the label far better than the rest."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ser_bench.core.arrays import Array

_ABBREVIATION = re.compile(r"(?i)(?!rms|zcr|hnr)[a-z]{1,3}")
_MOST_STEPS = 30  # the means of a few raters on a short scale have no more
_MOST_COLUMNS = 12
_LEAST_CLIPS, _MOST_CLIPS = 40, 900
_LEAST_EXPLAINED = 0.1  # of a column's variance, by the label
_BEST_OTHERS = 30
_FAR_FEWER, _LEAST_GAIN = 0.6, 0.15  # errors: as a share of the other columns' errors, and of all clips


def likely_ratings(values: Array, names: Sequence[str], labels: Sequence[str], kept: Collection[str]) -> list[str]:
    """The names of such columns, if there are several. This only ever stops a run: it chooses no features."""
    if len(values) < _LEAST_CLIPS or len(set(labels)) < 2:
        return []
    rows = np.random.default_rng(0).permutation(len(values))[:_MOST_CLIPS]
    values = np.nan_to_num(values[rows], posinf=0, neginf=0)
    _, classes = np.unique(np.array(labels)[rows], return_inverse=True)

    odd = [place for place in _odd_columns(values, names) if names[place] not in kept]
    suspects = [place for place in odd if _explained(values[:, place], classes) >= _LEAST_EXPLAINED]
    others = np.setdiff1d(np.arange(len(names)), suspects)
    if not 2 <= len(suspects) <= min(_MOST_COLUMNS, len(others)):
        return []
    errors, others_errors = _error_rate(values[:, suspects], classes), _error_rate(values[:, others], classes)
    far_better = errors <= _FAR_FEWER * others_errors and others_errors - errors >= _LEAST_GAIN
    return [names[place] for place in suspects] if far_better else []


def _odd_columns(values: Array, names: Sequence[str]) -> list[int]:
    """Those outside the table's main series of names that have a bare abbreviation for a name, or few values."""
    series = [re.sub(r"\d+", "0", name) for name in names]
    sizes = Counter(series)
    largest = max(sizes.values())
    steps = 1 + np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0), axis=0)
    few_steps = steps <= min(_MOST_STEPS, len(values) / 4)
    outside = [sizes[own] < largest or sizes[own] <= len(names) / 2 for own in series]
    unusual = few_steps | [_ABBREVIATION.fullmatch(name) is not None for name in names]
    if 2 * unusual.sum() > len(names):
        return []  # they are the table's usual kind, as in a bag of words
    return np.flatnonzero(unusual & outside).tolist()


def _explained(column: Array, classes: Array) -> float:
    column = column.astype(float)
    class_means = np.bincount(classes, column) / np.bincount(classes)
    return float(class_means[classes].var() / (column.var() or 1))


def _error_rate(values: Array, classes: Array) -> float:
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.feature_selection import SelectKBest
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.pipeline import make_pipeline

    best = SelectKBest(k=min(_BEST_OTHERS, values.shape[1]))
    forest = ExtraTreesClassifier(30, min_samples_leaf=2, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # constant columns have no F ratio
        accuracies = cross_val_score(make_pipeline(best, forest), values, classes, cv=KFold(3))
    return 1 - float(accuracies.mean())
