"""Linear prediction in wavelet sub-bands (Daqrouq et al., 2024, section 2.4)."""

from itertools import product
from typing import Literal

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.wavelets import split, wavelet_named
from ser_bench.extractors.base import Extractor
from ser_bench.extractors.lpc import lpc_by_frame
from ser_bench.settings import component, setting


@component
class DwtLpc(Extractor):
    """LPC coefficients of each wavelet sub-band, averaged over the band's frames."""

    wavelet: str = setting("db1", "A discrete wavelet of PyWavelets.")
    levels: int = setting(5, "Depth of the transform.", ge=1, le=10)
    transform: Literal["dwt", "packets"] = setting("dwt", "`dwt` gives levels + 1 bands, `packets` 2^levels.")
    frames: int = setting(5, "Equal parts that each band is cut into.", ge=1, le=1000)
    order: int = setting(12, "Coefficients a band.", ge=1, le=200)

    traits = Traits(libraries=("pywavelets",))

    def __post_init__(self) -> None:
        wavelet_named(self.wavelet)

    def names(self) -> list[str]:
        bands = [f"a{self.levels}", *(f"d{level}" for level in range(self.levels, 0, -1))]
        if self.transform == "packets":
            bands = ["".join(path) for path in product("ad", repeat=self.levels)]
        return [f"{band}_lpc{i + 1}" for band in bands for i in range(self.order)]

    def extract(self, samples: Array, rate: int) -> Array:
        bands = [samples]
        for _ in range(self.levels):
            count = 1 if self.transform == "dwt" else len(bands)
            bands[:count] = [half for band in bands[:count] for half in split(band, self.wavelet)]
        by_frame = np.concatenate([lpc_by_frame(band, self.frames, self.order) for band in bands], axis=1)
        return by_frame.sum(axis=0) / self.frames
