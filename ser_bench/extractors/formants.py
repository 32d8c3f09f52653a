"""Formant frequencies, a comparison feature of Daqrouq et al. (2024)."""

import numpy as np
import scipy.fft

from ser_bench.core.arrays import Array
from ser_bench.dsp.frames import Frames
from ser_bench.dsp.linear_prediction import lpc_by_frame
from ser_bench.dsp.spectra import taper
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting

_FRAME, _HOP, _FFT = 330, 110, 1024
_LOWEST_HERTZ = 150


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
        frames = Frames(samples, _FRAME, _HOP, pre_emphasis=True)
        tapered = frames.transformed(lambda block: block * taper("hamming", _FRAME))
        energies = [np.einsum("ij,ij->i", block, block) for block in tapered]
        threshold = 0.01 * max(energy.max() for energy in energies)
        found = [self._peaks(block[energy >= threshold], rate) for block, energy in zip(tapered, energies)]
        bins, ranks = np.concatenate(found, axis=1)

        hertz = np.zeros(self.count)
        for rank in range(self.count):
            candidates = bins[ranks == rank]
            if len(candidates):
                hertz[rank] = np.median(candidates) * rate / _FFT
        return hertz

    def _peaks(self, framed: Array, rate: int) -> Array:
        """Two rows: the bin of each peak of the frames' LPC spectra, and its rank from the lowest in its frame."""
        if not len(framed):
            return np.empty((2, 0), int)
        coefficients = lpc_by_frame(framed.astype(float).ravel(), len(framed), self.order)
        inverse_filter = np.insert(-coefficients, 0, 1, axis=1)
        response = np.abs(scipy.fft.rfft(inverse_filter.astype(np.float32), _FFT))  # it dips where the spectrum peaks
        is_peak = (response[:, 1:-1] < response[:, :-2]) & (response[:, 1:-1] <= response[:, 2:])
        is_peak[:, : round(_LOWEST_HERTZ * _FFT / rate)] = False
        frame, place = np.nonzero(is_peak)
        rank = np.arange(len(frame)) - np.searchsorted(frame, frame)
        return np.array([place + 1, rank])
