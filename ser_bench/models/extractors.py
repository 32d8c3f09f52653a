"""A model's extractors: what is recorded of them, and finding the same ones again."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ser_bench.core.identity import source_digest
from ser_bench.core.registry import is_own
from ser_bench.core.spec import Spec
from ser_bench.core.traits import traits_of
from ser_bench.errors import InputError
from ser_bench.extractors.clips import weights_revision
from ser_bench.extractors.compute import settled
from ser_bench.extractors.weights import description, folder_digest, had_digest, weights_folder
from ser_bench.models.places import Places
from ser_bench.recipe.components import spec
from ser_bench.recipe.nodes import from_python
from ser_bench.runtime.versions import installed

Entry = dict[str, Any]


def recorded(extractor: Spec) -> tuple[Entry, Entry]:
    """An extractor's settings with nothing left to look up, and what identifies its code and weights."""
    built = extractor.build()
    identity = {
        "version": str(traits_of(built).version),
        "source": source_digest(extractor),
        "weights": weights_revision(built),
        "libraries": {name: installed(name) for name in traits_of(built).libraries},
    }
    return extractor.plain() | settled(built), identity


def identity_in_format_2(entry: Entry, weights: dict[str, str]) -> Entry:
    """Format 2 recorded only the weights. The versions are those of the one release that wrote it."""
    version = "2" if entry["name"] == "speech_embedding" else "1"
    source = str(entry.get("model", entry["name"]))
    identity = {"weights": weights.get(source, "")}
    return identity if is_own(entry["name"]) else identity | {"version": version}


def as_in_format_2(extractor: Spec) -> Spec:
    """Its encoders were given 16 kHz audio, which was normalised unless they had a preprocessor_config.json."""
    if extractor.name != "speech_embedding":
        return extractor
    model = extractor.settings["model"], extractor.settings["revision"]
    is_described = (weights_folder(*model) / "preprocessor_config.json").exists()
    settings = extractor.settings | {"rate": 16_000}
    if not is_described and description(*model, "config.json").get("model_type") != "whisper":
        settings["normalize"] = "always"
    return replace(extractor, settings=settings)


def found_again(entries: list[Entry], identities: list[Entry], places: Places, code_folder: Path) -> tuple[Spec, ...]:
    """The extractors that a model was trained with. Any that would now give other features is refused."""
    extractors = []
    for entry, identity in zip(entries, identities, strict=True):
        weights = identity["weights"]
        is_from_hub = entry.get("revision") == weights
        if weights and "model" in entry and not is_from_hub:
            folder = _local_weights(entry["model"], weights, places)
            entry = entry | {"model": str(folder)}
            identity = identity | {"weights": folder_digest(folder)}
        node = from_python(places.restore(entry), str(places.model))
        extractor = spec("extractor", node, "extractor", code_folder)
        _check(extractor, identity, places.model)
        extractors.append(extractor)
    return tuple(extractors)


def _local_weights(stored: str, digest: str, places: Places) -> Path:
    candidates = places.candidates(stored)
    folders = [folder for folder in dict.fromkeys([*places.given, *candidates]) if folder.is_dir()]
    for folder in folders:
        if had_digest(folder, digest):
            return folder
    state = f"{folders[0]} holds other weights or settings" if folders else "it is not where it was"
    raise InputError(
        f'{places.model} was trained on the weights in a folder "{candidates[0].name}", and {state}. '
        "Say where those weights are now, with --weights FOLDER, or train the model again."
    )


def _check(extractor: Spec, trained: Entry, model: Path) -> None:
    built = extractor.build()
    version = str(traits_of(built).version)
    if trained.get("version", version) != version:
        change = f"version {trained['version']} of {extractor.name}, and this is version {version}"
    elif "source" in trained and trained["source"] != source_digest(extractor):
        change = f"other code for {extractor.name}"
    elif trained["weights"] != (weights := weights_revision(built)):
        change = f"the weights {trained['weights']} in {extractor.name}, and these are {weights}"
    else:
        return
    raise InputError(f"{model} was trained with {change}. Go back to what it was trained with, or train it again.")
