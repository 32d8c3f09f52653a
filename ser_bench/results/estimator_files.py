"""Fitted estimators as the files of a model. Nothing is pickled.

serbench's own are settings and arrays. Any other object, such as a scikit-learn forest, goes through skops.
"""

import io
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ser_bench.imports import import_skops
from ser_bench.recipe.registry import REGISTRY, require_libraries, resolve

_BUILT_IN = {
    f"ser_bench.{place}": (kind, name) for kind in ("selector", "classifier") for name, place in REGISTRY[kind].items()
}
# Plain state that skops does not know by default.
_KNOWN_TYPES = {
    "ser_bench.classifiers.presets.Ridge",  # its name in format 1
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
}
Vet = Callable[[list[str]], None]  # is given the classes from outside that would be imported, and may refuse


def to_files(estimators: Sequence[Any]) -> dict[str, bytes]:
    arrays: dict[int, Any] = {}
    others: list[Any] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return {"$array": arrays.setdefault(id(value), (f"arr_{len(arrays)}", value))[0]}
        if place := _BUILT_IN.get(f"{type(value).__module__}.{type(value).__name__}"):
            return {"$component": place, "state": vars(value)}
        others.append(value)
        return {"$object": len(others) - 1}

    tree, packed = json.dumps(estimators, default=encode), io.BytesIO()
    np.savez(packed, **dict(arrays.values()))
    files = {"estimators.json": tree.encode(), "arrays.npz": packed.getvalue()}
    return files | ({"objects.skops": import_skops().dumps(others)} if others else {})


def from_files(files: Mapping[str, bytes], vet: Vet) -> list[Any]:
    if "estimators.skops" in files:  # format 1 kept them all in skops's format
        return _from_skops(files["estimators.skops"], vet)
    others = _from_skops(files["objects.skops"], vet) if "objects.skops" in files else []
    arrays = np.load(io.BytesIO(files["arrays.npz"]), allow_pickle=False)

    def decode(entry: dict[str, Any]) -> Any:
        if "$array" in entry:
            return arrays[entry["$array"]]
        if "$component" in entry:
            estimator = _built_in(*entry["$component"])()
            vars(estimator).update(entry["state"])
            return estimator
        return others[entry["$object"]] if "$object" in entry else entry

    return json.loads(files["estimators.json"], object_hook=decode)


def _from_skops(data: bytes, vet: Vet) -> Any:
    types = import_skops().get_untrusted_types(data=data)
    foreign = [name for name in types if name not in _BUILT_IN and name not in _KNOWN_TYPES]
    vet(foreign)
    for name in _BUILT_IN.keys() & types:
        _built_in(*_BUILT_IN[name])
    if foreign:
        sys.path.append(str(Path.cwd()))
    return import_skops().loads(data, trusted=types)


def _built_in(kind: str, name: str) -> type:
    if (kind, name) not in _BUILT_IN.values():
        raise KeyError(name)
    cls = resolve(kind, name)
    require_libraries(name, cls)
    return cls
