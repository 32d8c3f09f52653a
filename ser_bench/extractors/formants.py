"""Formant frequencies, a comparison feature of Daqrouq et al. (2024)."""

import numpy as np
import scipy.fft

from ser_bench.core.arrays import Array
from ser_bench.dsp.spectra import frames, pre_emphasize, taper
from ser_bench.extractors.base import Extractor
from ser_bench.extractors.lpc import lpc_by_frame
from ser_bench.settings import component, setting

_FRAME, _HOP, _FFT = 330, 110, 1024


@component
class Formants(Extractor):
    """The first peaks of the LPC spectrum in Hz: medians over the 30 ms frames within 20 dB of the loudest.

    A formant that no frame shows is 0.
    """

    count: int = setting(5, "Formants.", ge=1, le=6)
    order: int = setting(12, "LPC order, at 11 kHz.", ge=2, le=50)

    fixed_rate = 11_000  # five formants lie below 5.5 kHz; a wider band would spend poles above them

    def names(self) -> list[str]:
        return [f"formant{i + 1}_hz" for i in range(self.count)]

    def extract(self, samples: Array, rate: int) -> Array:
        framed = frames(pre_emphasize(samples), _FRAME, _HOP) * taper("hamming", _FRAME)
        energy = np.einsum("ij,ij->i", framed, framed)
        loud = framed[energy >= 0.01 * energy.max()].astype(float)
        inverse_filter = np.insert(-lpc_by_frame(loud.ravel(), len(loud), self.order), 0, 1, axis=1)
        dips = np.abs(scipy.fft.rfft(inverse_filter.astype(np.float32), _FFT))
        peaks = (dips[:, 1:-1] < dips[:, :-2]) & (dips[:, 1:-1] <= dips[:, 2:])
        peaks[:, : round(150 * _FFT / rate)] = False
        frame, place = np.nonzero(peaks)
        rank = np.arange(len(frame)) - np.searchsorted(frame, frame)
        found = (place[rank == i] + 1 for i in range(self.count))
        return np.array([np.median(bins) * rate / _FFT if len(bins) else 0.0 for bins in found])
