"""Linear prediction in wavelet sub-bands (Daqrouq et al., 2024, section 2.4)."""

import functools
from itertools import product
from typing import Literal

import numpy as np

from ser_bench.audio.waveform import Sliceable
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.linear_prediction import RunningAutocorrelation, levinson_durbin
from ser_bench.dsp.wavelets import band_blocks, band_length, wavelet_named
from ser_bench.extractors.base import Extractor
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
    reads_slices = True

    def __post_init__(self) -> None:
        wavelet_named(self.wavelet)

    def names(self) -> list[str]:
        bands = [f"a{self.levels}", *(f"d{level}" for level in range(self.levels, 0, -1))]
        if self.transform == "packets":
            bands = list(_paths(self.transform, self.levels))
        return [f"{band}_lpc{i + 1}" for band in bands for i in range(self.order)]

    def extract(self, samples: Sliceable, rate: int) -> Array:
        paths = _paths(self.transform, self.levels)
        lengths = [band_length(len(samples), self.wavelet, path) for path in paths]
        bands = [RunningAutocorrelation(length, self.frames, self.order) for length in lengths]
        for parts in band_blocks(samples, rate, self.wavelet, paths):
            for band, part in zip(bands, parts):
                band.add(part)
        lags = np.concatenate([band.lags for band in bands], axis=1)
        coefficients = levinson_durbin(lags.reshape(-1, self.order + 1))
        by_frame = coefficients.reshape(self.frames, -1)
        return by_frame.sum(axis=0) / self.frames


@functools.cache
def _paths(transform: str, levels: int) -> tuple[str, ...]:
    if transform == "packets":
        return tuple("".join(path) for path in product("ad", repeat=levels))
    details = ["a" * depth + "d" for depth in reversed(range(levels))]
    return ("a" * levels, *details)
