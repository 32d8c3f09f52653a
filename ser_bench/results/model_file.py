"""The model file: a zip of a JSON description and the fitted estimators in skops's format. Nothing is pickled."""

import io
import json
import sys
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ser_bench
from ser_bench.errors import InputError, some
from ser_bench.files import write_whole
from ser_bench.recipe.components import chain, section
from ser_bench.recipe.model import Audio, Spec, active
from ser_bench.recipe.nodes import from_python
from ser_bench.recipe.registry import REGISTRY, is_own, require_libraries, resolve

FORMAT = 1
# Plain state of the library classifiers that skops does not know by default.
_LIBRARY_TYPES = {
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
}


@dataclass(frozen=True)
class Model:
    audio: Audio
    extractors: tuple[Spec, ...]  # none for ready-made features
    weights: dict[str, str]
    names: list[str]
    selectors: list[Any]
    classifier: Any
    classes: list[str]
    recipe: dict[str, Any]  # for the record


def write_model(path: Path, model: Model) -> None:
    extractors = [spec.plain() for spec in model.extractors]
    for extractor in extractors:
        if "revision" in extractor and not Path(extractor["model"]).is_dir():
            extractor["revision"] = model.weights[extractor["model"]]  # so that another machine gets the same weights
    # Where the training data lay is nobody's business once the model is shared.
    recipe = {key: value for key, value in model.recipe.items() if key not in ("dataset", "extractor")}
    description = {
        "format": FORMAT,
        "ser-bench": ser_bench.__version__,
        "classes": model.classes,
        "audio": active(model.audio),
    }
    description |= {
        "extractors": extractors,
        "weights": model.weights,
        "recipe": recipe,
        "names": model.names,
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", json.dumps(description, indent=1))
        archive.writestr("estimators.skops", _skops().dumps([*model.selectors, model.classifier]))
    write_whole(path, file.getvalue())


def read_model(path: Path, trust: Sequence[str] = ()) -> Model:
    """Open a model. Classes from outside serbench and scikit-learn are imported only if `trust` names them."""
    try:
        with zipfile.ZipFile(path) as archive:
            described = json.loads(archive.read("model.json"))
            if described["format"] != FORMAT:
                raise InputError(
                    f"{path} has format {described['format']}, and this serbench reads {FORMAT}. Upgrade it."
                )
            data = archive.read("estimators.skops")
        types = _skops().get_untrusted_types(data=data)
    except (OSError, KeyError, zipfile.BadZipFile, json.JSONDecodeError) as error:
        raise InputError(f"{path} is not a model that `serbench train` wrote.") from error
    built_in = {
        f"ser_bench.{place}": (kind, name)
        for kind in ("selector", "classifier")
        for name, place in REGISTRY[kind].items()
    }
    extractors = [
        {"name": entry["name"]} | {k: v for k, v in entry.items() if k.lower() != "name"}
        for entry in described["extractors"]
    ]
    foreign = [name for name in types if name not in built_in and name not in _LIBRARY_TYPES]
    foreign += [entry["name"] for entry in extractors if is_own(entry["name"])]
    if refused := [name for name in foreign if name not in trust]:
        raise InputError(
            f"{path} uses {some(refused)}, which would be imported and run. "
            f"If you trust that code, add: {' '.join(f'--trust {name}' for name in refused)}"
        )
    for kind, name in (built_in[name] for name in types if name in built_in):
        require_libraries(name, resolve(kind, name))
    if foreign:
        sys.path.append(str(Path.cwd()))
    *selectors, classifier = _skops().loads(data, trusted=types)
    audio = section(Audio, from_python(described["audio"], str(path)), "audio")
    specs = chain("extractor", from_python(extractors, str(path)), "extractor", path.parent)
    return Model(
        audio,
        specs,
        described["weights"],
        described["names"],
        selectors,
        classifier,
        described["classes"],
        described["recipe"],
    )


def _skops() -> Any:
    """skops imports all of scikit-learn, whose torch adapter would spend a second loading torch for nothing."""
    adapter = "sklearn.externals.array_api_compat.torch"
    hidden = adapter not in sys.modules
    if hidden:
        sys.modules[adapter] = None  # type: ignore[assignment]
    try:
        import skops.io
    finally:
        if hidden:
            del sys.modules[adapter]
    return skops.io
