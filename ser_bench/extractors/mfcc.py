"""Mel-frequency cepstral coefficients, the baseline of Daqrouq et al. (2024)."""

from ser_bench.audio.waveform import Sliceable
from ser_bench.core.arrays import Array
from ser_bench.dsp.frames import Frames
from ser_bench.dsp.spectra import cepstra, magnitudes, mel_filters
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting


@component
class Mfcc(Extractor):
    """MFCCs from 40 mel bands, on 32 ms frames every 10 ms, averaged over time."""

    coefficients: int = setting(13, "How many.", ge=1, le=40)

    reads_slices = True

    def names(self) -> list[str]:
        return [f"mfcc{i}" for i in range(self.coefficients)]

    def extract(self, samples: Sliceable, rate: int) -> Array:
        size = 2 * round(0.016 * rate)
        frames = Frames(samples, size, hop=round(0.01 * rate))
        filters = mel_filters(rate, size, 40)
        mel = frames.track(lambda block: magnitudes(block) ** 2 @ filters)
        return cepstra(mel, self.coefficients).mean(axis=0)
