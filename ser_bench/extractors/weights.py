"""Finding pretrained weights, in a folder or on Hugging Face, and saying which they are."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from ser_bench.errors import InputError

_SAFETENSORS = ("model.safetensors", "model.safetensors.index.json")
_PICKLED = ("pytorch_model.bin", "pytorch_model.bin.index.json")
_SETTINGS = ("config.json", "preprocessor_config.json", "processor_config.json", "adapter_config.json")


def weights_folder(model: str, revision: str | None) -> Path:
    return Path(model) if Path(model).is_dir() else _downloaded(model, revision)


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.absolute().iterdir() if path.suffix in (".safetensors", ".bin", ".json"))


def folder_digest(folder: Path) -> str:
    """Of the files that decide the features. Training leaves others beside them, such as eval_results.json."""
    return _digest(_deciding_files(folder))


def had_digest(folder: Path, digest: str) -> bool:
    """Whether a model's digest is this folder's. Format 2's covers all `weight_files`, but none that came later."""
    deciding = _deciding_files(folder)
    others = [path for path in weight_files(folder) if path not in deciding]
    others.sort(key=lambda path: path.stat().st_mtime_ns)
    return any(_digest(deciding + others[:count]) == digest for count in range(len(others) + 1))


def description(model: str, revision: str | None, name: str) -> dict[str, Any]:
    """One of a model's JSON files, empty if it has none. ConnectionError if only the hub could tell, and does not."""
    path = weights_folder(model, revision) / name
    if not path.is_file() and not Path(model).is_dir():
        _fetch(model, path.parent.name, name)
    if not path.is_file():
        return {}
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def audio_settings(model: str, revision: str | None) -> dict[str, Any]:
    """transformers saves them inside a processor's file, which comes first, or in a file of their own."""
    folder = weights_folder(model, revision)
    alone, in_processor = "preprocessor_config.json", "processor_config.json"
    if (folder / in_processor).exists() or not (folder / alone).exists():
        processor = description(model, revision, in_processor)
        if nested := processor.get("feature_extractor") or processor.get("audio_processor"):
            return nested
    return description(model, revision, alone)


def _deciding_files(folder: Path) -> list[Path]:
    folder = folder.absolute()
    names = {*_SETTINGS, *_SAFETENSORS, *_PICKLED}
    names.add(description(str(folder), None, "config.json").get("transformers_weights", ""))
    for index in [name for name in names if name.endswith(".index.json")]:
        names.update(description(str(folder), None, index).get("weight_map", {}).values())
    return [folder / name for name in names if (folder / name).is_file()]


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(files):
        status = path.stat()
        digest.update(_file_digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)))
    return digest.hexdigest()[:40]


@functools.cache  # so a file is read again only when it has changed
def _file_digest(path: Path, mark: object) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@functools.cache
def _fetch(model: str, commit: str, name: str) -> None:
    import huggingface_hub as hub

    if hub.try_to_load_from_cache(model, name, revision=commit) is not None:  # it is known not to exist
        return
    try:
        hub.hf_hub_download(model, name, revision=commit)
    except Exception as error:  # the hub's errors have no common base
        # A mirror's "not found" lacks the hub's own error code, and arrives as the cause of another error.
        responses = [getattr(each, "response", None) for each in (error, error.__cause__)]
        if not any(getattr(response, "status_code", None) == 404 for response in responses):
            raise ConnectionError(name) from error


@functools.cache
def _downloaded(model: str, revision: str | None) -> Path:
    import huggingface_hub as hub

    try:
        config = hub.try_to_load_from_cache(model, "config.json", revision=revision)
        if isinstance(config, str) and _has_weights(Path(config).parent):  # a downloaded model needs no network
            return Path(config).parent
        for patterns in (["*.json", "model*.safetensors"], ["pytorch_model*.bin"]):
            folder = Path(hub.snapshot_download(model, revision=revision, allow_patterns=patterns))
            if _has_weights(folder):
                return folder
    except Exception as error:
        raise InputError(
            f'Cannot get the model "{model}" from Hugging Face ({type(error).__name__}). '
            "Check its name, or set `model` to a folder that holds it."
        ) from error
    raise InputError(f'"{model}" on Hugging Face has no PyTorch weights.')


def _has_weights(folder: Path) -> bool:
    for whole, index in (_SAFETENSORS, _PICKLED):
        if (folder / whole).exists():
            return True
        if (folder / index).exists():
            shards = set(json.loads((folder / index).read_bytes())["weight_map"].values())
            if all((folder / shard).exists() for shard in shards):
                return True
    return False
