"""Wavelet packet entropy, a comparison feature of Daqrouq et al. (2024)."""

import numpy as np

from ser_bench.arrays import Array
from ser_bench.extractors.base import Extractor
from ser_bench.extractors.wavelets import split, wavelet_named
from ser_bench.settings import component, setting


@component
class WaveletEntropy(Extractor):
    """Shannon entropy, in nats, of the energy within each node of the wavelet packet tree."""

    wavelet: str = setting("db1", "A discrete wavelet of PyWavelets.")
    nodes: int = setting(7, "Nodes, counted level by level from the root. 7 is two full levels.", ge=1, le=1023)

    libraries = ("pywavelets",)

    def __post_init__(self) -> None:
        wavelet_named(self.wavelet)

    def names(self) -> list[str]:
        return [f"wavelet_entropy{i}" for i in range(self.nodes)]

    def extract(self, samples: Array, rate: int) -> Array:
        tree: list[Array] = [samples.astype(float)]
        for parent in range(self.nodes // 2):
            tree += split(tree[parent], self.wavelet)
        return np.array([_entropy(node * node) for node in tree[: self.nodes]])


def _entropy(energy: Array) -> float:
    total = energy.sum()
    return float(np.log(total) - energy @ np.log(energy + 1e-300) / total) if total > 0 else 0.0
