"""Calling any estimator with the extras that it asks for.

An estimator may name `groups` (rows that an inner split must keep together), `validation`
(held-out rows and labels), `speakers` or `progress` (called with done and total) among the arguments of `fit`,
and `speakers` in `transform`. A classifier may also name `memo`, a dict that its fits on the same rows share.
"""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import TransformerMixin

from ser_bench.core.arrays import Array


@functools.cache
def arguments(cls: type, method: str) -> frozenset[str]:
    return frozenset(inspect.signature(getattr(cls, method)).parameters)


def wanted(estimator: Any, method: str, extras: dict[str, Any]) -> dict[str, Any]:
    cls: type = type(estimator)
    return {name: value for name, value in extras.items() if value is not None and name in arguments(cls, method)}


def fit_transform(step: Any, X: Array, y: Any, **extras: Any) -> Array:
    given = wanted(step, "fit", extras)
    # The mixin's own fit_transform would not hand `speakers` on to `transform`.
    mixin = isinstance(step, TransformerMixin)
    if mixin and ("speakers" not in given or "speakers" in wanted(step, "fit_transform", given)):
        return np.asarray(step.fit_transform(X, y, **given))
    step.fit(X, y, **given)
    return transform([step], X, extras.get("speakers"))


def transform(steps: Sequence[Any], X: Array, speakers: Array | None = None) -> Array:
    for step in steps:
        X = np.asarray(step.transform(X, **wanted(step, "transform", {"speakers": speakers})))
    return X
