"""What the extractors with pretrained weights share: finding the weights, and choosing a device."""

import functools
import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Literal

from ser_bench.errors import InputError
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_loading = threading.Lock()


@component
class Pretrained(Extractor):
    model: str = setting("", "A name on Hugging Face, or a local folder.")
    revision: str | None = setting(None, "A branch, tag or commit. By default, the copy that is already downloaded.")
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "`auto` uses CUDA where there is one.")

    requires: ClassVar = ("torch", "transformers")
    fixed_rate = 16_000

    def weights_revision(self) -> str:
        folder = weights_folder(self.model, self.revision)
        if not Path(self.model).is_dir():
            return folder.name  # the commit
        files = sorted(p for p in folder.iterdir() if p.suffix in (".safetensors", ".bin", ".json"))
        return _digest(tuple((path, path.stat().st_mtime_ns) for path in files))

    def network(self, build: Callable[..., Any], *arguments: Any) -> Any:
        """`build(folder, device, *arguments)`, made once in a process and shared by its threads."""
        with _loading:
            folder = weights_folder(self.model, self.revision)
            stamp = self.weights_revision()
            return _built(build, stamp, folder, self.device, *arguments)


@functools.lru_cache(maxsize=2)
def _built(build: Callable[..., Any], stamp: str, *arguments: Any) -> Any:
    return build(*arguments)


@functools.cache
def _digest(files: tuple[tuple[Path, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, _ in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@functools.cache
def weights_folder(model: str, revision: str | None) -> Path:
    if Path(model).is_dir():
        return Path(model)
    import huggingface_hub as hub

    try:
        for name in _WEIGHTS[::2]:  # a downloaded model needs no network
            found = (hub.try_to_load_from_cache(model, file, revision=revision) for file in (name, "config.json"))
            weights, config = found
            if isinstance(weights, str) and isinstance(config, str):
                return Path(weights).parent
        for patterns in (["*.json", "model*.safetensors"], [_WEIGHTS[2]]):
            folder = Path(hub.snapshot_download(model, revision=revision, allow_patterns=patterns))
            if any((folder / name).exists() for name in _WEIGHTS):
                return folder
    except Exception as error:  # the hub's errors have no common base
        raise InputError(
            f'Cannot get the model "{model}" from Hugging Face ({type(error).__name__}). '
            "Check its name, or set `model` to a folder that holds it."
        ) from error
    raise InputError(f'"{model}" on Hugging Face has no PyTorch weights.')
