"""Finding pretrained weights, in a folder or on Hugging Face, and saying which they are."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from ser_bench.errors import InputError

_SAFETENSORS = ("model.safetensors", "model.safetensors.index.json")
_PICKLED = ("pytorch_model.bin", "pytorch_model.bin.index.json")


def weights_folder(model: str, revision: str | None) -> Path:
    return Path(model) if Path(model).is_dir() else _downloaded(model, revision)


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.absolute().iterdir() if path.suffix in (".safetensors", ".bin", ".json"))


def folder_digest(folder: Path) -> str:
    """Of the weights and their descriptions. They are read again only when one has changed."""
    files = weight_files(folder)
    statuses = [path.stat() for path in files]
    marks = [(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in statuses]
    return _digest(tuple(files), tuple(marks))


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


@functools.cache
def _digest(files: tuple[Path, ...], marks: object) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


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
