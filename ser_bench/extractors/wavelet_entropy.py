"""Wavelet packet entropy, a comparison feature of Daqrouq et al. (2024)."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.dsp.wavelets import split, wavelet_named
from ser_bench.extractors.base import Extractor
from ser_bench.settings import component, setting


@component
class WaveletEntropy(Extractor):
    """Shannon entropy, in nats, of the energy within each node of the wavelet packet tree."""

    wavelet: str = setting("db1", "A discrete wavelet of PyWavelets.")
    nodes: int = setting(7, "Nodes, counted level by level from the root. 7 is two full levels.", ge=1, le=1023)

    traits = Traits(libraries=("pywavelets",))

    def __post_init__(self) -> None:
        wavelet_named(self.wavelet)

    def names(self) -> list[str]:
        return [f"wavelet_entropy{i}" for i in range(self.nodes)]

    def extract(self, samples: Array, rate: int) -> Array:
        tree = [samples]
        for parent in range(self.nodes // 2):
            tree += split(tree[parent], self.wavelet)
        return np.array([_entropy(node) for node in tree[: self.nodes]])


def _entropy(node: Array) -> float:
    total = weighted = 0.0
    for start in range(0, len(node), 2**15):  # in pieces that stay in cache
        energy = np.square(node[start : start + 2**15], dtype=float)
        total, weighted = total + energy.sum(), weighted + energy @ np.log(energy + 1e-300)
    return float(np.log(total) - weighted / total) if total > 0 else 0.0
