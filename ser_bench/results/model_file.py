"""The model file: a zip of a JSON description and the fitted estimators."""

import io
import json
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
from ser_bench.recipe.registry import is_own
from ser_bench.results.estimator_files import from_files, to_files

FORMAT = 2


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
        "extractors": extractors,
        "weights": model.weights,
        "recipe": recipe,
        "names": model.names,
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", json.dumps(description, indent=1))
        for name, content in to_files([*model.selectors, model.classifier]).items():
            # Floating-point arrays hardly shrink, and take long to try.
            archive.writestr(name, content, zipfile.ZIP_STORED if name.endswith(".npz") else None)
    write_whole(path, file.getvalue())


def read_model(path: Path, trust: Sequence[str] = ()) -> Model:
    """Open a model. Classes from outside serbench and scikit-learn are imported only if `trust` names them."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        described = json.loads(files["model.json"])
        if described["format"] not in range(1, FORMAT + 1):
            raise InputError(f"{path} has format {described['format']}, and this serbench is older. Upgrade it.")
        # One spelling of the name, so that the one that is vetted is the one that is imported.
        extractors = [
            {"name": entry["name"]} | {k: v for k, v in entry.items() if k.lower() != "name"}
            for entry in described["extractors"]
        ]
        own = [entry["name"] for entry in extractors if is_own(entry["name"])]
        *selectors, classifier = from_files(files, lambda foreign: _vet(path, trust, foreign + own))
        _vet(path, trust, own)
    except InputError:
        raise
    except (OSError, LookupError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a model that `serbench train` wrote.") from error
    audio = section(Audio, from_python(described["audio"], str(path)), "audio")
    specs = chain("extractor", from_python(extractors, str(path)), "extractor", path.parent)
    facts = {key: described[key] for key in ("weights", "names", "classes", "recipe")}
    return Model(audio=audio, extractors=specs, selectors=selectors, classifier=classifier, **facts)


def _vet(path: Path, trust: Sequence[str], classes: list[str]) -> None:
    if refused := [name for name in classes if name not in trust]:
        raise InputError(
            f"{path} uses {some(refused)}, which would be imported and run. "
            f"If you trust that code, add: {' '.join(f'--trust {name}' for name in refused)}"
        )
