"""The feature matrix of a list of clips: from the cache where it has them, else extracted in parallel."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ser_bench.audio.scan import Sound
from ser_bench.core.arrays import Array
from ser_bench.core.identity import code_identity
from ser_bench.core.registry import load_libraries
from ser_bench.core.sections import Audio, active
from ser_bench.core.spec import Spec
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError
from ser_bench.extractors.base import Extractor
from ser_bench.extractors.clips import Extraction, extract_clips, weights_revision
from ser_bench.options import Options
from ser_bench.runtime.parallel import spread
from ser_bench.runtime.versions import installed
from ser_bench.store.entries import Store, fingerprint

_AUDIO_PATH_VERSION = 1  # raise it when decoding or preparing gives other samples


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
        rows = _rows(Extraction(extractor, weights, audio, copy, augmentations), stores[-1], distinct, options)
        blocks += [rows[sound.digest] for sound in sounds]
    if len(widths := {len(row) for row in blocks}) > 1:
        raise InputError(
            f"{extractor.name} gave from {min(widths)} to {max(widths)} values. It must give a fixed number."
        )
    values = np.stack(blocks).reshape(len(stores), len(clips), -1)
    return values, _names(extractor, stores[0], values.shape[2])


def settled(extractor: Any) -> dict[str, Any]:
    return extractor.settled() if isinstance(extractor, Extractor) else {}


def _rows(extraction: Extraction, store: Store, clips: dict[str, Clip], options: Options) -> dict[str, Array]:
    cached = ((digest, store.get(digest)) for digest in clips)
    rows: dict[str, Array] = {digest: np.frombuffer(entry, "<f4") for digest, entry in cached if entry}
    missing = [(digest, clip) for digest, clip in clips.items() if digest not in rows]
    if missing:
        load_libraries(extraction.extractor.cls)
        batches = list(_batches(missing, options.jobs))
        stage = f"Extracting {extraction.extractor.name}" + (f", copy {extraction.copy}" if extraction.copy else "")
        processes = any(spec.traits.holds_gil for spec in (extraction.extractor, *extraction.augmentations))
        sizes = list(map(len, batches))
        for batch in spread(
            partial(extract_clips, extraction), batches, options, stage, sizes=sizes, processes=processes
        ):
            for digest, row in batch:
                rows[digest] = row
                if np.isfinite(row).all():  # a failure may have a passing cause
                    store.put(digest, row.tobytes())
    return rows


def _batches(clips: list[tuple[str, Clip]], jobs: int) -> Iterator[list[tuple[str, Clip]]]:
    """They shrink towards the end, so that all workers finish together."""
    start = 0
    while start < len(clips):
        size = max(1, min(16, (len(clips) - start) // (3 * jobs)))
        yield clips[start : start + size]
        start += size


def _names(spec: Spec, store: Store, count: int) -> list[str]:
    """Cached too, as asking for them can load a library or a model. A user's class is always asked."""
    if not spec.is_own and (entry := store.get("names")):
        return json.loads(entry)
    extractor = spec.build()
    own = type(extractor).__name__
    names = list(map(str, extractor.names())) if hasattr(extractor, "names") else [f"{own}_{i}" for i in range(count)]
    if len(names) != count:
        raise InputError(f"{own} gives {count} values but {len(names)} names.")
    store.put("names", json.dumps(names).encode())
    return names
