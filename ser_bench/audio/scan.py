"""One quick pass over all clips before the long work: what each holds, and which are bad.

What was found is cached under each file's size, times and inode, so an unchanged corpus is not decoded again.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ser_bench import limits
from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.decode import DECODER, decode
from ser_bench.audio.digest import digest_of
from ser_bench.audio.segment import Segment
from ser_bench.audio.signature import SIGNATURE, Folded, fold, signatures, without_zero_padding
from ser_bench.options import Options
from ser_bench.runtime.parallel import spread
from ser_bench.store.entries import Store, file_marks, fingerprint

_BATCH = 64
_SIGNED_AT_ONCE = 8  # larger arrays go back to the system when freed, and cost page faults each time


@dataclass(frozen=True)
class Sound:
    digest: str = ""  # of the decoded samples, so it is the same in any lossless container
    rate: int = 0
    seconds: float = 0.0
    silent: bool = False
    problem: str | None = None
    unpadded_seconds: float = 0.0  # without the zeros at either end
    signature: bytes = field(default=b"", repr=False)  # without one, only an equal digest makes a twin


@dataclass(frozen=True)
class _Batch:
    """The clips that share an entry of the cache."""

    clips: Sequence[Segment]
    key: str | None
    cached: list[Sound | None]


def scan(clips: Sequence[Segment], options: Options) -> list[Sound]:
    """What each clip holds. Clips are read file by file, so a table's order cannot have a file decoded many times."""
    places = [(str(clip.path), clip.start or 0) for clip in clips]
    order = sorted(range(len(clips)), key=places.__getitem__)
    sounds = _scan_in_order([clips[index] for index in order], options)
    sound_of = dict(zip(order, sounds))
    return [sound_of[index] for index in range(len(clips))]


def _scan_in_order(clips: Sequence[Segment], options: Options) -> list[Sound]:
    store = Store(options.cache / "audio" / fingerprint(DECODER, SIGNATURE, limits.CLIP_SECONDS, limits.SAMPLE_RATES))
    batches = [_look_up(store, clips[start : start + _BATCH]) for start in range(0, len(clips), _BATCH)]

    incomplete = [batch for batch in batches if not all(batch.cached)]
    sizes = [batch.cached.count(None) for batch in incomplete]
    completed = iter(spread(partial(_complete, store), incomplete, options, "Reading audio", sizes=sizes))

    sounds: list[Sound] = []
    for batch in batches:
        sounds += filter(None, batch.cached) if all(batch.cached) else next(completed)
    return sounds


def _look_up(store: Store, clips: Sequence[Segment]) -> _Batch:
    key = _key(clips)
    entry = store.get(key) if key else None
    return _Batch(clips, key, _from_entry(entry) if entry else [None] * len(clips))


def _key(clips: Sequence[Segment]) -> str | None:
    paths = list(dict.fromkeys(clip.path for clip in clips))
    marks = file_marks(paths)
    if marks is None:  # a missing file should not keep the others out of the cache
        present = [path for path in paths if os.path.exists(path)]
        marks = file_marks(present) if present else None
    return marks and fingerprint(marks, [(str(clip.path), clip.start, clip.end) for clip in clips])


def _complete(store: Store, batch: _Batch) -> list[Sound]:
    unknown = [clip for clip, cached in zip(batch.clips, batch.cached) if cached is None]
    described = iter(_describe_all(unknown))
    sounds = [cached or next(described) for cached in batch.cached]

    # A bad clip is tried again in every scan, because its failure may have a passing cause.
    good = [None if sound.problem else sound for sound in sounds]
    if batch.key and good != batch.cached:
        store.offer(batch.key, _to_entry(good))
    return sounds


def _describe_all(clips: Sequence[Segment]) -> list[Sound]:
    described = []
    for start in range(0, len(clips), _SIGNED_AT_ONCE):
        sounds, folded = zip(*map(_describe, clips[start : start + _SIGNED_AT_ONCE]))
        for sound, signature in zip(sounds, signatures(folded)):
            described.append(replace(sound, signature=signature))
    return described


def _describe(clip: Segment) -> tuple[Sound, Folded | None]:
    """The clip's sound without its signature, and what that is made from."""
    try:
        samples, rate = decode(clip.path, clip.start, clip.end)
    except BadClipError as error:
        return Sound(problem=str(error)), None
    unpadded = without_zero_padding(samples)
    sound = Sound(
        digest=digest_of(samples, rate),
        rate=rate,
        seconds=len(samples) / rate,
        silent=len(unpadded) == 0,
        unpadded_seconds=len(unpadded) / rate,
    )
    return sound, fold(unpadded, rate)


def _to_entry(sounds: Sequence[Sound | None]) -> bytes:
    rows = [sound and vars(sound) | {"signature": sound.signature.hex()} for sound in sounds]
    return json.dumps(rows).encode()


def _from_entry(entry: bytes) -> list[Sound | None]:
    rows = json.loads(entry)
    return [row and Sound(**row | {"signature": bytes.fromhex(row["signature"])}) for row in rows]
