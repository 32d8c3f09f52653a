"""From a file to its row of features: decode, prepare, augment, extract. Workers run this."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.decode import decode
from ser_bench.audio.digest import digest_of
from ser_bench.audio.prepare import fix_length, prepare, resample
from ser_bench.core.arrays import Array
from ser_bench.core.sections import Audio
from ser_bench.core.spec import Spec
from ser_bench.core.traits import traits_of
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError, SerbenchError
from ser_bench.extractors.base import Extract


@dataclass(frozen=True)
class Extraction:
    """One extractor, on the originals or on one of the augmented copies."""

    extractor: Spec
    weights: str
    audio: Audio
    copy: int
    augmentations: tuple[Spec, ...]


def weights_revision(extractor: Any) -> str:
    return getattr(extractor, "weights_revision", str)()


def extract_clips(extraction: Extraction, batch: Sequence[tuple[str, Clip]]) -> list[tuple[str, Array]]:
    extractor = extraction.extractor.build()
    with nullcontext(extractor.extract) if extraction.extractor.is_own else extractor.started() as extract:
        return [(digest, _row(extraction, extractor, extract, clip, digest)) for digest, clip in batch]


def _row(extraction: Extraction, extractor: Any, extract: Extract, clip: Clip, digest: str) -> Array:
    try:
        samples, rate = _samples(extraction, clip, digest)
        target = traits_of(extractor).fixed_rate or rate
        samples = resample(samples, rate, target)
        if (short := int(traits_of(extractor).min_seconds * target) - len(samples)) > 0:
            samples = np.pad(samples, (0, short))  # only a shortened copy: short originals are refused earlier
        row = np.asarray(extract(samples, target), dtype="<f4").ravel()
    except BadClipError as error:
        raise InputError(f"{clip.path} {error}.") from error
    except (SerbenchError, OSError):
        raise
    except Exception as error:
        raise SerbenchError(f"{extraction.extractor.name} failed on {clip.path}: {error!r}") from error
    if weights_revision(extractor) != extraction.weights:
        raise InputError(f"The weights of {extraction.extractor.name} changed during the run. Run again.")
    return row


def _samples(extraction: Extraction, clip: Clip, digest: str) -> tuple[Array, int]:
    samples, rate = decode(clip.path, clip.start, clip.end)
    if digest_of(samples, rate) != digest:  # its features would be stored under the digest of what it held before
        raise BadClipError("changed during the run. Run again")
    samples, rate = prepare(samples, rate, extraction.audio)
    for place, step in enumerate(extraction.augmentations):
        # Seeded by content, so a copy is the same whichever clips are extracted beside it.
        random = np.random.default_rng([step.settings.get("seed", 0), extraction.copy, place, int(digest, 16)])
        samples = np.asarray(step.build().apply(samples, rate, random), dtype=np.float32)
    return (fix_length(samples, rate, extraction.audio.length) if extraction.augmentations else samples), rate
