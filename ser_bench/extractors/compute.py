"""The feature matrix of a list of clips: from the cache where it has them, else extracted in parallel."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ser_bench.arrays import Array
from ser_bench.audio.decode import BadClipError, decode
from ser_bench.audio.digest import digest_of
from ser_bench.audio.prepare import fix_length, prepare, resample
from ser_bench.audio.scan import Sound
from ser_bench.cache import Store, fingerprint
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError, SerbenchError
from ser_bench.extractors.base import Extract, Extractor
from ser_bench.options import Options
from ser_bench.parallel import spread
from ser_bench.recipe.model import Audio, Spec, active
from ser_bench.recipe.registry import is_own, load_libraries
from ser_bench.versions import code_identity, installed

_AUDIO_PATH_VERSION = 1  # raise it when decoding or preparing gives other samples


@dataclass(frozen=True)
class _Job:
    """One extractor, on the originals or on one of the augmented copies."""

    extractor: Spec
    weights: str
    audio: Audio
    copy: int
    augmentations: tuple[Spec, ...]
    store: Store


def compute(
    clips: Sequence[Clip],
    sounds: Sequence[Sound],
    extractor: Spec,
    audio: Audio,
    augment: Sequence[tuple[Spec, ...]],
    options: Options,
) -> tuple[Array, list[str]]:
    """Values by copy, clip and feature (copy 0 is the originals), and the features' names."""
    built = extractor.build()
    weights, looked_up = weights_revision(built), settled(built)
    identity = [code_identity(extractor), weights, installed("soxr"), _AUDIO_PATH_VERSION]
    if looked_up:  # here and once, so that every worker follows the same answer
        identity.append(looked_up)
        extractor = replace(extractor, settings=extractor.settings | looked_up)
    # Asking for the rate that the clips already have changes nothing, so it shares their entries.
    audio = replace(audio, rate=None) if {sound.rate for sound in sounds} == {audio.rate} else audio
    distinct = {sound.digest: clip for clip, sound in zip(clips, sounds)}
    stores, blocks = [], []
    for copy, augmentations in enumerate([(), *augment]):
        key = fingerprint(identity, active(audio), copy, [code_identity(step) for step in augmentations])
        stores.append(Store(options.cache / "features" / key))
        rows = _rows(_Job(extractor, weights, audio, copy, augmentations, stores[-1]), distinct, options)
        blocks += [rows[sound.digest] for sound in sounds]
    if len(widths := {len(row) for row in blocks}) > 1:
        raise InputError(
            f"{extractor.name} gave from {min(widths)} to {max(widths)} values. It must give a fixed number."
        )
    values = np.stack(blocks).reshape(len(stores), len(clips), -1)
    return values, _names(extractor, stores[0], values.shape[2])


def weights_revision(extractor: Any) -> str:
    return getattr(extractor, "weights_revision", str)()


def settled(extractor: Any) -> dict[str, Any]:
    return extractor.settled() if isinstance(extractor, Extractor) else {}


def _rows(job: _Job, clips: dict[str, Clip], options: Options) -> dict[str, Array]:
    cached = ((digest, job.store.get(digest)) for digest in clips)
    rows: dict[str, Array] = {digest: np.frombuffer(entry, "<f4") for digest, entry in cached if entry}
    missing = [(digest, clip) for digest, clip in clips.items() if digest not in rows]
    if missing:
        load_libraries(job.extractor.cls)
        batches = list(_batches(missing, options.jobs))
        stage = f"Extracting {job.extractor.name}" + (f", copy {job.copy}" if job.copy else "")
        processes = any(spec.holds_gil for spec in (job.extractor, *job.augmentations))
        sizes = list(map(len, batches))
        rows.update(chain(*spread(partial(_extract, job), batches, options, stage, sizes=sizes, processes=processes)))
    return rows


def _extract(job: _Job, batch: Sequence[tuple[str, Clip]]) -> list[tuple[str, Array]]:
    extractor = job.extractor.build()
    with nullcontext(extractor.extract) if is_own(job.extractor.name) else extractor.started() as extract:
        return [(digest, _row(job, extractor, extract, clip, digest)) for digest, clip in batch]


def _row(job: _Job, extractor: Any, extract: Extract, clip: Clip, digest: str) -> Array:
    try:
        samples, rate = _samples(job, clip, digest)
        target = getattr(extractor, "fixed_rate", None) or rate
        samples = resample(samples, rate, target)
        if (short := int(getattr(extractor, "min_seconds", 0) * target) - len(samples)) > 0:
            samples = np.pad(samples, (0, short))  # only a shortened copy: short originals are refused earlier
        row = np.asarray(extract(samples, target), dtype="<f4").ravel()
    except BadClipError as error:
        raise InputError(f"{clip.path} {error}.") from error
    except (SerbenchError, OSError):
        raise
    except Exception as error:
        raise SerbenchError(f"{job.extractor.name} failed on {clip.path}: {error!r}") from error
    if weights_revision(extractor) != job.weights:
        raise InputError(f"The weights of {job.extractor.name} changed during the run. Run again.")
    if np.isfinite(row).all():  # a failure may have a passing cause
        job.store.put(digest, row.tobytes())
    return row


def _batches(clips: list[tuple[str, Clip]], jobs: int) -> Iterator[list[tuple[str, Clip]]]:
    """They shrink towards the end, so that all workers finish together."""
    start = 0
    while start < len(clips):
        size = max(1, min(16, (len(clips) - start) // (3 * jobs)))
        yield clips[start : start + size]
        start += size


def _samples(job: _Job, clip: Clip, digest: str) -> tuple[Array, int]:
    samples, rate = decode(clip.path, clip.start, clip.end)
    if digest_of(samples, rate) != digest:  # its features would be stored under the digest of what it held before
        raise BadClipError("changed during the run. Run again")
    samples, rate = prepare(samples, rate, job.audio)
    for place, step in enumerate(job.augmentations):
        # Seeded by content, so a copy is the same whichever clips are extracted beside it.
        random = np.random.default_rng([step.settings.get("seed", 0), job.copy, place, int(digest, 16)])
        samples = np.asarray(step.build().apply(samples, rate, random), dtype=np.float32)
    return (fix_length(samples, rate, job.audio.length) if job.augmentations else samples), rate


def _names(spec: Spec, store: Store, count: int) -> list[str]:
    """Cached too, as asking for them can load a library or a model. A user's class is always asked."""
    if not is_own(spec.name) and (entry := store.get("names")):
        return json.loads(entry)
    extractor = spec.build()
    own = type(extractor).__name__
    names = list(map(str, extractor.names())) if hasattr(extractor, "names") else [f"{own}_{i}" for i in range(count)]
    if len(names) != count:
        raise InputError(f"{own} gives {count} values but {len(names)} names.")
    store.put("names", json.dumps(names).encode())
    return names
