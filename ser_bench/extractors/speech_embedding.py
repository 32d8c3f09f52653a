"""Pooled hidden states of pretrained speech encoders."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ser_bench.audio.waveform import Sliceable
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.errors import InputError
from ser_bench.extractors.pretrained import Pretrained
from ser_bench.extractors.weights import description, weights_folder
from ser_bench.settings import component, setting

FAMILIES = ("whisper", "wav2vec2", "hubert", "wavlm")
_WINDOW = 30 * 16_000


@component
class SpeechEmbedding(Pretrained):
    """Layer-normalised hidden states of a Whisper, wav2vec2, HuBERT or WavLM encoder, pooled over time.

    Each clip runs alone, at its real length. One over 30 s runs in equal windows, pooled together.
    """

    model: str = setting("openai/whisper-small", "A name on Hugging Face, or a local folder.")
    layers: Literal["all"] | Annotated[list[int], Field(min_length=1)] = setting(
        "all", "0 is the input to the first block, and -1 the last block's output. Later blocks are not run."
    )
    pooling: Literal["mean", "mean_sd", "mean_sd_max"] = setting("mean_sd", "The statistics over time.")
    normalize: Literal["auto", "always", "never"] = setting(
        "auto", "Bring each clip to mean 0 and variance 1 first. `auto` follows the model's own `do_normalize`."
    )

    min_seconds = 0.05
    version = 2
    reads_slices = True
    traits = Traits(requires=("torch", "transformers"), libraries=("torch", "transformers"))

    def names(self) -> list[str]:
        layers, width = self._shape()
        return [f"layer{layer}_{kind}{i}" for layer in layers for kind in self.pooling.split("_") for i in range(width)]

    def extract(self, samples: Sliceable, rate: int) -> Array:
        from ser_bench.networks.speech import SpeechEncoder

        layers, _ = self._shape()
        encoder = self.network(SpeechEncoder, layers, self._normalizes())
        by_window = [encoder(window) for window in _windows(samples)]
        counts, means, variances, peaks = (np.array(statistic) for statistic in zip(*by_window))
        mean = np.average(means, axis=0, weights=counts)
        variance = np.average(variances + (means - mean) ** 2, axis=0, weights=counts)
        pooled = {"mean": mean, "sd": np.sqrt(variance), "max": peaks.max(axis=0)}
        return np.hstack([pooled[kind] for kind in self.pooling.split("_")]).ravel()

    def settled(self) -> dict[str, Any]:
        return super().settled() | {"normalize": "always" if self._normalizes() else "never"}

    def _normalizes(self) -> bool:
        if self.normalize != "auto":
            return self.normalize == "always"
        if self._config()["model_type"] == "whisper":
            return False
        try:
            return bool(self._audio_settings().get("do_normalize", True))
        except ConnectionError as error:
            raise InputError(
                f"Whether {self.model} takes normalised audio is said in its {error}, which is not downloaded, and "
                "Hugging Face does not answer. Run once online, or add `normalize: always` or `never` to the extractor."
            ) from error

    def _audio_settings(self) -> dict[str, Any]:
        """transformers saves them inside a processor's file, which comes first, or in a file of their own."""
        folder = weights_folder(self.model, self.revision)
        alone, in_processor = "preprocessor_config.json", "processor_config.json"
        if (folder / in_processor).exists() or not (folder / alone).exists():
            processor = description(self.model, self.revision, in_processor)
            if nested := processor.get("feature_extractor") or processor.get("audio_processor"):
                return nested
        return description(self.model, self.revision, alone)

    def _config(self) -> dict[str, Any]:
        config = description(self.model, self.revision, "config.json")
        if config.get("model_type") not in FAMILIES:
            raise InputError(f"{self.model} has no config.json of a {', '.join(FAMILIES)} model.")
        return config

    def _shape(self) -> tuple[tuple[int, ...], int]:
        """The wanted layers, and their width."""
        config = self._config()
        count = 1 + (config.get("encoder_layers") or config["num_hidden_layers"])
        wanted = range(count) if self.layers == "all" else self.layers
        if not all(-count <= layer < count for layer in wanted):
            raise InputError(f"speech_embedding: {self.model} has layers 0 to {count - 1}, not {self.layers}.")
        return tuple(sorted({layer % count for layer in wanted})), config.get("d_model") or config["hidden_size"]


def _windows(samples: Sliceable) -> Iterator[Array]:
    """As few equal windows as will do. The first ones take the samples that are left over, one each."""
    count = math.ceil(len(samples) / _WINDOW)
    size, longer = divmod(len(samples), count)
    start = 0
    for index in range(count):
        stop = start + size + (index < longer)
        yield samples[start:stop]
        start = stop
