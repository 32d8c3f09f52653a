"""VGG16 on log-mel pictures ("Robust Feature Selection-Based Speech Emotion Classification
Using Deep Transfer Learning", sections 3.1 and 3.2)."""

from typing import Literal

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.spectra import decibels, frames, magnitudes, mel_filters, pre_emphasize
from ser_bench.extractors.pretrained import Pretrained
from ser_bench.settings import component, setting


@component
class Vgg16(Pretrained):
    """The last pooling layer of a frozen ImageNet VGG16, on a 40-band log-mel picture of the clip."""

    model: str = setting("timm/vgg16.tv_in1k", "A name on Hugging Face, or a local folder with `model.safetensors`.")
    pooling: Literal["all", "time", "none"] = setting(
        "all",
        "Average the 7 x 7 map over both axes (512 features), over time (3,584), or not at all (25,088).",
    )

    traits = Traits(requires=("torch", "transformers"), libraries=("torch",))

    def names(self) -> list[str]:
        places = {"all": [""], "time": [f"_band{band}" for band in range(7)]}
        places["none"] = [f"{band}_time{time}" for band in places["time"] for time in range(7)]
        return [f"vgg{channel}{place}" for channel in range(512) for place in places[self.pooling]]

    def extract(self, samples: Array, rate: int) -> Array:
        from ser_bench.networks.vgg import Vgg

        maps = self.network(Vgg)(picture(samples))
        return maps.mean(axis={"all": (1, 2), "time": (2,), "none": ()}[self.pooling]).ravel()


def picture(samples: Array) -> Array:
    """Log-mel bands by frames, scaled to 0..1, with the highest band on top."""
    power = magnitudes(frames(pre_emphasize(samples), 320, 160), "hamming", 512) ** 2
    level = decibels(power @ mel_filters(16_000, 512, 40)).T[::-1]
    return (level - level.min()) / max(float(np.ptp(level)), 1e-6)
