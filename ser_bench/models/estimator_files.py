"""Fitted estimators as the files of a model. Nothing is pickled.

serbench's own are settings and arrays. Any other object, such as a scikit-learn forest, goes through skops.
"""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ser_bench.core.registry import REGISTRY, require_libraries, resolve
from ser_bench.imports import import_skops

_BUILT_IN = {
    f"ser_bench.{place}": (kind, name) for kind in ("selector", "classifier") for name, place in REGISTRY[kind].items()
}
# Plain state that skops does not know by default.
_KNOWN_TYPES = {
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
}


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


def foreign_classes(files: Mapping[str, bytes]) -> list[str]:
    """The classes from outside that `from_files` would import. The caller has to vet them first."""
    return [name for name in _skops_types(files) if name not in _BUILT_IN and name not in _KNOWN_TYPES]


def from_files(files: Mapping[str, bytes]) -> list[Any]:
    types = _skops_types(files)
    for name in _BUILT_IN.keys() & types:  # inside a user's class
        _built_in(*_BUILT_IN[name])
    others = import_skops().loads(files["objects.skops"], trusted=types) if "objects.skops" in files else []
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


def _skops_types(files: Mapping[str, bytes]) -> list[str]:
    return import_skops().get_untrusted_types(data=files["objects.skops"]) if "objects.skops" in files else []


def _built_in(kind: str, name: str) -> type:
    if (kind, name) not in _BUILT_IN.values():
        raise KeyError(name)
    cls = resolve(kind, name)
    require_libraries(name, cls)
    return cls
