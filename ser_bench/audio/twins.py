"""Finding the clips that hold the same recording, so that a split can keep them on one side."""

from collections.abc import Sequence

import numpy as np

from ser_bench.arrays import Array
from ser_bench.audio.scan import Sound


def find_twins(sounds: Sequence[Sound]) -> Array:
    """For each sound, the index of the first sound of its group: its own index if it has no twin."""
    first_with: dict[str, int] = {}
    return np.array([first_with.setdefault(sound.digest, index) for index, sound in enumerate(sounds)], dtype=np.intp)
