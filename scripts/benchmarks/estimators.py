"""Each selector and classifier beside its plain version: one fit on one core in Python, and a whole `serbench run`."""

import json
from typing import Any

import numpy as np

from benchmarks.plain_estimators import make
from benchmarks.timing import Bench, best, cell, header, matrix, row
from ser_bench.parallel import single_threaded
from ser_bench.recipe.load import load
from ser_bench.recipe.registry import REGISTRY
from ser_bench.selectors import Standardize

# Iterations are cut where the plain version would take hours.
SETTINGS = {
    "union": {"branches": [["minmax"], ["pca"]]},
    "f_test": {"k": 30},
    "f_score": {"k": 30},
    "mutual_info": {"k": 30},
    "rfe": {"k": 30, "step": 5},
    "nca": {"max_iter": 2},
    "dense_head": {"epochs": 3},
    "mlp": {"max_iter": 50},
    "cnn1d": {"epochs": 1},
    "random_forest": {"trees": 30},
    "gradient_boosting": {"rounds": 5},
}
NARROW = {"ttest_fitness": 40, "nca": 100, "cnn1d": 100}  # columns


def fit(estimator: Any, X: np.ndarray, y: np.ndarray) -> Any:
    held = np.arange(len(y)) % 10 == 0
    estimator.fit(X[~held], y[~held])
    return getattr(estimator, "predict" if hasattr(estimator, "predict") else "transform")(X[held])


def main(bench: Bench) -> None:
    import torch  # noqa: F401  (loaded first, so that the thread limit holds for it too)

    inputs = []
    for corpus, step in (("demo", 64), ("emodb", 4), ("cremad", 16)):
        X, y = matrix(corpus)
        inputs.append((Standardize().fit_transform(X[:, ::step]), y))
    sizes = (f"{name}, {len(X):,} x {X.shape[1]:,}" for name, (X, _) in zip(("Demo", "EmoDB", "CREMA-D"), inputs))
    header("Component", *sizes, "Command, EmoDB, eGeMAPS")
    for kind in ("selector", "classifier"):
        for name in filter(bench.wants, REGISTRY[kind]):
            part = {"name": name} | SETTINGS.get(name, {})
            changes = {"selectors": ["standardize", part]} if kind == "selector" else {"classifier": part}
            recipe = load("demo", {"dataset": "emodb", "selectors": ["standardize"]} | changes)
            spec, cells = recipe.plan.selectors[-1] if kind == "selector" else recipe.plan.classifier, []
            with single_threaded():
                for X, y in [inputs[0], *inputs]:  # the first only warms up
                    X = X[:, : NARROW.get(name)].copy()
                    pair = (lambda: fit(make(spec.plain()), X, y), lambda: fit(spec.build(), X, y))  # noqa: B023
                    cells.append(cell(*best(*pair, patience=1.5)))
            (bench.scratch / "recipe.yaml").write_text(json.dumps(recipe.plain()))
            pair = bench.plain("run", recipe, cached=True), bench.serbench("run", "recipe.yaml")
            if not list(bench.scratch.glob("*.npy")):
                pair[0](), pair[1]()
            row(f"`{name}`", *cells[1:], cell(*best(*pair, patience=0)))
