"""Linear prediction by the autocorrelation method (Makhoul, Proceedings of the IEEE 63(4), 1975)."""

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.runtime.kernels import kernel

_CACHED = 2048  # samples that stay in the first-level cache for all lags


def lpc_by_frame(signal: Array, count: int, order: int) -> Array:
    """For each of `count` equal frames, the a_k that predict x[n] as the sum of a_k x[n - k]. Silence gives zeros."""
    return levinson_durbin(_autocorrelations(signal, count, order))


class RunningAutocorrelation:
    """The `lags` of each of `count` equal frames, of a signal of `length` samples that arrives in blocks."""

    def __init__(self, length: int, count: int, order: int) -> None:
        self.length = length
        self.count = count
        self.order = order
        self.lags = np.zeros((count, order + 1))
        self.position = 0
        self.frame = 0
        self.history: Array = np.empty(0)  # the frame's latest samples, which the next ones pair with

    def add(self, block: Array) -> None:
        if len(block) == self.length:
            self.lags = _autocorrelations(block, self.count, self.order)
            return
        size, longer = divmod(self.length, self.count)
        while len(block):
            frame_stop = (self.frame + 1) * size + min(self.frame + 1, longer)
            piece, block = np.split(block, [frame_stop - self.position])
            self._extend_frame(piece)
            if self.position == frame_stop:
                self.frame += 1
                self.history = np.empty(0)

    def _extend_frame(self, piece: Array) -> None:
        extended = np.concatenate([self.history, piece])
        counted = _autocorrelations(self.history, 1, self.order)[0]
        self.lags[self.frame] += _autocorrelations(extended, 1, self.order)[0] - counted
        self.history = extended[-self.order :].copy()
        self.position += len(piece)


@kernel
def _autocorrelations(signal: Array, count: int, order: int) -> Array:
    """Lags 0 to `order` of each frame. The first frames take the samples that are left over, one each."""
    lags = np.zeros((count, order + 1))
    block = np.empty(_CACHED + order)
    size, longer = divmod(len(signal), count)
    for index in range(count):
        frame_start = index * size + min(index, longer)
        frame_stop = (index + 1) * size + min(index + 1, longer)
        frame = signal[frame_start:frame_stop]
        for start in range(0, len(frame), _CACHED):
            length = min(_CACHED + order, len(frame) - start)
            source = frame[start:]
            for n in range(length):
                block[n] = source[n]
            for lag in range(order + 1):
                later = block[lag:]
                total = 0.0
                for n in range(min(_CACHED, length - lag)):
                    total += block[n] * later[n]
                lags[index, lag] += total
    return lags


@kernel
def levinson_durbin(autocorrelations: Array) -> Array:
    """The coefficients for each row of lags."""
    count, order = len(autocorrelations), autocorrelations.shape[1] - 1
    coefficients = np.zeros((count, order))
    previous = np.zeros(order)
    for index in range(count):
        lags, a = autocorrelations[index], coefficients[index]
        error = lags[0]
        for m in range(order):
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
    return coefficients
