"""An extractor that costs next to nothing, so that the size benchmark measures what happens to its output."""

import zlib

import numpy as np

CLASSES = 4
_QUIETEST = 0.02


def loudness(labels: np.ndarray) -> np.ndarray:
    return _QUIETEST * 2.0**labels


class Planted:
    """Noise that the clip's samples seed. Every hundredth feature also tells how loud the clip is, and so its label."""

    holds_gil = False

    def __init__(self, features: int) -> None:
        self.features = features

    def extract(self, samples: np.ndarray, rate: int) -> np.ndarray:
        random = np.random.default_rng(zlib.crc32(samples.tobytes()))
        row = random.random(self.features, np.float32)
        label = round(float(np.log2(samples.std() / _QUIETEST)))
        row[label::100] += 0.1
        return row
