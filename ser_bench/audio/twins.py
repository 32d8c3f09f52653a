"""Finding the clips that hold the same recording, so that a split can keep them on one side.

Comparing every pair of signatures would take quadratic time. They are sorted instead, in several orders that each
tend to put twins side by side, and only neighbours are compared. That is a fixed number of comparisons a clip,
however many clips are alike.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ser_bench.audio.scan import Sound
from ser_bench.audio.signature import CELLS, LANDMARK_BITS, LAYOUT, SHORTEST_SECONDS, ripples
from ser_bench.core.arrays import Array
from ser_bench.core.sources import connected

# The share of their cells in which twins have the same sign, by the seconds of the shorter. Unrelated clips agree
# in about half. A very short clip can be a single steady vowel, which a speaker is able to repeat closely.
_LEAST_AGREEMENT = {SHORTEST_SECONDS: 0.985, 0.1: 0.96, 0.2: 0.89, 0.3: 0.8, 0.4: 0.72, 0.5: 0.675}
# Signs count weak cells as much as strong ones. Clips that share only a background differ in this correlation.
_LEAST_CORRELATION = 0.5

_LANDMARK_ORDERS = 32
_LANDMARKS_IN_KEY = 12
_ROWS_AT_ONCE = 2048


def find_twins(sounds: Sequence[Sound]) -> Array:
    """For each sound, the index of the first sound of its group: its own index if it has no twin."""
    first_with: dict[str, int] = {}
    identical = [first_with.setdefault(sound.digest, index) for index, sound in enumerate(sounds)]

    signed = np.array([index for index in first_with.values() if sounds[index].signature], dtype=np.intp)
    firsts = np.arange(len(sounds))
    if len(signed) > 1:
        firsts[signed] = signed[_group_by_signature([sounds[index] for index in signed])]
    return firsts[identical]


def _group_by_signature(sounds: Sequence[Sound]) -> Array:
    signatures = np.frombuffer(b"".join(sound.signature for sound in sounds), LAYOUT)
    signs = np.ascontiguousarray(signatures["signs"]).view(np.uint64)
    seconds = [sound.unpadded_seconds for sound in sounds]
    least_agreement = np.interp(seconds, list(_LEAST_AGREEMENT), list(_LEAST_AGREEMENT.values()))

    firsts = np.arange(len(sounds))
    for order in _orders(signatures["landmarks"], signs):
        agreeing = _agreement_with_next(signs, order) >= _larger_with_next(least_agreement[order])
        one, other = order[:-1][agreeing], order[1:][agreeing]
        apart = firsts[one] != firsts[other]
        one, other = one[apart], other[apart]
        twins = _correlated(signatures, one, other)
        firsts = connected(len(sounds), firsts[one[twins]], firsts[other[twins]])[firsts]
    return firsts


def _slices(rows: int) -> Iterator[slice]:
    for start in range(0, rows, _ROWS_AT_ONCE):
        yield slice(start, start + _ROWS_AT_ONCE)


def _orders(landmarks: Array, signs: Array) -> Iterator[Array]:
    """The clips, sorted by one choice of landmarks after another, and then by each run of 64 signs.

    Noise and codecs change the signs of weak cells, and leave the landmarks. A filter does the opposite.
    """
    random = np.random.RandomState(0)  # unlike a Generator, it draws the same in every release of NumPy
    columns = np.ascontiguousarray(landmarks.T)
    for _ in range(_LANDMARK_ORDERS):
        keys = np.zeros(len(landmarks), np.uint64)
        for chosen in random.choice(len(columns), _LANDMARKS_IN_KEY, replace=False):
            keys <<= LANDMARK_BITS
            keys |= columns[chosen]
        yield np.argsort(keys, kind="stable")
    for keys in signs.T:
        yield np.argsort(keys, kind="stable")


def _agreement_with_next(signs: Array, order: Array) -> Array:
    ordered = signs.take(order, axis=0)
    differing = np.bitwise_count(ordered[:-1] ^ ordered[1:]).sum(axis=1)
    return 1 - differing / CELLS


def _larger_with_next(values: Array) -> Array:
    return np.maximum(values[:-1], values[1:])


def _correlated(signatures: Array, one: Array, other: Array) -> Array:
    correlated = np.empty(len(one), bool)
    for rows in _slices(len(one)):
        ones, others = ripples(signatures[one[rows]]), ripples(signatures[other[rows]])
        correlation = np.vecdot(ones, others)
        # Any two clean tones agree in their many empty cells, so the few that are left must match more closely.
        both_empty = np.mean((ones == 0) & (others == 0), axis=1)
        correlated[rows] = correlation >= _LEAST_CORRELATION + (0.99 - _LEAST_CORRELATION) * both_empty
    return correlated
