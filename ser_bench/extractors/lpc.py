"""Linear prediction coefficients of a whole clip."""

import numpy as np

from ser_bench.audio.waveform import Sliceable, is_one_block, sample_blocks
from ser_bench.core.arrays import Array
from ser_bench.dsp.linear_prediction import RunningAutocorrelation, levinson_durbin
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting


@component
class Lpc(Extractor):
    """Linear prediction coefficients of the whole clip."""

    order: int = setting(12, "Coefficients.", ge=1, le=200)

    reads_slices = True

    def names(self) -> list[str]:
        return [f"lpc{i + 1}" for i in range(self.order)]

    def extract(self, samples: Sliceable, rate: int) -> Array:
        blocks = [samples[:]] if is_one_block(len(samples), rate) else sample_blocks(samples)
        autocorrelation = RunningAutocorrelation(len(samples), 1, self.order)
        for block in blocks:
            autocorrelation.add(np.ascontiguousarray(block))
        return levinson_durbin(autocorrelation.lags)[0]
