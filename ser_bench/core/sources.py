"""Which clips hold the same sound, wholly or in part, and so must stay on one side of a fold."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ser_bench.core.arrays import Array

_ROUNDING = 0.011  # seconds: segments that only meet may overlap by this much in a table
_TRACK = 1e7  # seconds: longer than any recording


@dataclass(frozen=True)
class Sources:
    """Each clip's twins, and its place on one time line along which all recordings are laid out, far apart."""

    twins: Array  # the first clip with the same audio, at any gain, rate or codec
    starts: Array
    ends: Array

    @classmethod
    def of(cls, files: Array, starts: Array, ends: Array, twins: Array) -> "Sources":
        """`files` numbers each clip's file, and `twins` is equal for the same recording. An open end is infinite."""
        _, firsts, members = np.unique(twins, return_index=True, return_inverse=True)
        twins = firsts[members]
        tracks = _TRACK * _recordings(files, starts, ends, twins)
        starts, ends = starts.clip(max=_TRACK / 2), ends.clip(max=_TRACK / 2)
        return cls(twins, tracks + starts, tracks + np.maximum(ends - _ROUNDING, starts))

    @functools.cached_property
    def stretches(self) -> Array:
        """For each clip, the first one in its unbroken run of overlapping segments."""
        order = np.argsort(self.starts, kind="stable")
        reach = np.maximum.accumulate(self.ends[order])
        joins = self.starts[order[1:]] < reach[:-1]
        return connected(len(order), order[1:][joins], order[:-1][joins])

    @functools.cached_property
    def groups(self) -> Array:
        """For each clip, the first of all that twins and overlaps join it to."""
        places = np.arange(len(self.twins))
        return connected(len(places), np.tile(places, 2), np.concatenate([self.twins, self.stretches]))

    def heard_in(self, held: Array) -> Array:
        """A mask of the clips that share sound with the clips `held`. A neighbour's neighbour shares none."""
        if not len(held):
            return np.zeros(len(self.twins), dtype=bool)
        copies = np.isin(self.twins, self.twins[held])
        order = np.argsort(self.starts[copies])
        starts, reach = self.starts[copies][order], np.maximum.accumulate(self.ends[copies][order])
        begun = np.searchsorted(starts, self.ends)  # how many held clips begin before each clip ends
        overlapping = (begun > 0) & (reach[begun - 1] > self.starts)
        return np.isin(self.twins, self.twins[copies | overlapping])


def connected(count: int, first: Sequence[int] | Array, second: Sequence[int] | Array) -> Array:
    """For each of `count` things, the lowest one that the links between `first` and `second` lead to."""
    if np.array_equal(first, second):
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(count, count))
    _, components = connected_components(links, directed=False)
    return np.unique(components, return_index=True)[1][components]


def _recordings(files: Array, starts: Array, ends: Array, twins: Array) -> Array:
    """A number for each clip's recording. Files that have two segments in common are copies of one recording."""
    same_times = (starts == starts[twins]) & (ends == ends[twins]) & (files != files[twins])
    pairs, counts = np.unique(np.column_stack([files, files[twins]])[same_times], axis=0, return_counts=True)
    return connected(files.max() + 1, *pairs[counts > 1].T)[files]
