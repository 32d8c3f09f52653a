"""Linear prediction by the autocorrelation method (Makhoul, Proceedings of the IEEE 63(4), 1975)."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.extractors.base import Extractor
from ser_bench.runtime.kernels import kernel
from ser_bench.settings import component, setting

_BLOCK = 2048  # samples that stay in the first-level cache for all lags


@component
class Lpc(Extractor):
    """Linear prediction coefficients of the whole clip."""

    order: int = setting(12, "Coefficients.", ge=1, le=200)

    def names(self) -> list[str]:
        return [f"lpc{i + 1}" for i in range(self.order)]

    def extract(self, samples: Array, rate: int) -> Array:
        return lpc_by_frame(np.ascontiguousarray(samples), 1, self.order)[0]


@kernel
def lpc_by_frame(signal: Array, count: int, order: int) -> Array:
    """For each of `count` equal parts, the a_k that predict x[n] as the sum of a_k x[n - k]. Silence gives zeros."""
    result = np.zeros((count, order))
    lags, previous, block = np.zeros(order + 1), np.zeros(order), np.empty(_BLOCK + order)
    size, longer = divmod(len(signal), count)
    for part in range(count):
        frame = signal[part * size + min(part, longer) : (part + 1) * size + min(part + 1, longer)]
        lags[:] = 0.0
        for start in range(0, len(frame), _BLOCK):
            length = min(_BLOCK + order, len(frame) - start)
            source = frame[start:]
            for n in range(length):
                block[n] = source[n]
            for lag in range(order + 1):
                later, total = block[lag:], 0.0
                for n in range(min(_BLOCK, length - lag)):
                    total += block[n] * later[n]
                lags[lag] += total
        a, error = result[part], lags[0]
        for m in range(order):  # Levinson-Durbin
            if error <= 1e-14 * lags[0]:
                break
            residual = lags[m + 1]
            for k in range(m):
                previous[k] = a[k]
                residual -= a[k] * lags[m - k]
            a[m] = residual / error
            for k in range(m):
                a[k] -= a[m] * previous[m - 1 - k]
            error *= 1 - a[m] * a[m]
    return result
