"""Wavelet packet entropy, a comparison feature of Daqrouq et al. (2024)."""

import functools
from itertools import product

import numpy as np

from ser_bench.audio.waveform import Sliceable
from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.wavelets import band_blocks, wavelet_named
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting

_CACHED = 2**15  # coefficients that stay in the processor's cache


@component
class WaveletEntropy(Extractor):
    """Shannon entropy, in nats, of the energy within each node of the wavelet packet tree."""

    wavelet: str = setting("db1", "A discrete wavelet of PyWavelets.")
    nodes: int = setting(7, "Nodes, counted level by level from the root. 7 is two full levels.", ge=1, le=1023)

    traits = Traits(libraries=("pywavelets",))
    reads_slices = True

    def __post_init__(self) -> None:
        wavelet_named(self.wavelet)

    def names(self) -> list[str]:
        return [f"wavelet_entropy{i}" for i in range(self.nodes)]

    def extract(self, samples: Sliceable, rate: int) -> Array:
        entropies = [_RunningEntropy() for _ in range(self.nodes)]
        for parts in band_blocks(samples, rate, self.wavelet, _first_paths(self.nodes)):
            for entropy, part in zip(entropies, parts):
                entropy.add(part)
        return np.array([entropy.nats() for entropy in entropies])


class _RunningEntropy:
    """With energies e that sum to E, the entropy of e / E is log E - sum(e log e) / E."""

    def __init__(self) -> None:
        self.total = 0.0
        self.weighted_logs = 0.0

    def add(self, coefficients: Array) -> None:
        for start in range(0, len(coefficients), _CACHED):
            energy = np.square(coefficients[start : start + _CACHED], dtype=float)
            self.total += energy.sum()
            self.weighted_logs += energy @ np.log(energy + 1e-300)

    def nats(self) -> float:
        return float(np.log(self.total) - self.weighted_logs / self.total) if self.total > 0 else 0.0


@functools.cache
def _first_paths(count: int) -> tuple[str, ...]:
    paths: list[str] = []
    for level in range(count.bit_length()):
        paths += ["".join(path) for path in product("ad", repeat=level)]
    return tuple(paths[:count])
