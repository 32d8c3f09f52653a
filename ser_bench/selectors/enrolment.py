"""Acquainting a fitted chain with a new speaker, so that each later clip is transformed on its own.

A step that looks at a speaker's other clips declares `uses_test_audio`, and has the method `enrol`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ser_bench.core.arrays import Array
from ser_bench.core.traits import traits_of
from ser_bench.errors import InputError
from ser_bench.selectors.chain import transform


def all_steps(steps: Sequence[Any]) -> Iterator[Any]:
    """The steps, and those inside unions."""
    for step in steps:
        yield step
        for branch in getattr(step, "branches_", ()):
            yield from all_steps(branch)


def needs_reference(steps: Sequence[Any]) -> bool:
    return any(traits_of(step).uses_test_audio for step in all_steps(steps))


def enrol(steps: Sequence[Any], reference: Array, speaker: str) -> None:
    """Give each step that needs them the speaker's reference rows, as the steps before it leave them."""
    for step in steps:
        for branch in getattr(step, "branches_", ()):
            enrol(branch, reference, speaker)
        if traits_of(step).uses_test_audio:
            if not hasattr(step, "enrol"):
                raise InputError(f"{type(step).__name__} uses a speaker's other clips, and has no method `enrol`.")
            step.enrol(reference, speaker)
        reference = transform([step], reference, np.full(len(reference), speaker))
