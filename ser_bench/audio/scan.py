"""One quick pass over all clips before the long work: what each holds, and which are bad.

What was found is cached under each file's size, times and inode, so an unchanged corpus is not decoded again.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from ser_bench import limits
from ser_bench.audio.decode import DECODER, BadClipError, decode
from ser_bench.cache import Store, file_marks, fingerprint
from ser_bench.corpora.clips import Clip
from ser_bench.options import Options
from ser_bench.parallel import spread

_BATCH = 64


@dataclass(frozen=True)
class Sound:
    digest: str = ""  # of the decoded samples, so it is the same in any lossless container
    rate: int = 0
    seconds: float = 0.0
    silent: bool = False
    problem: str | None = None


def scan(clips: Sequence[Clip], options: Options) -> list[Sound]:
    store = Store(options.cache / "audio" / fingerprint(DECODER, limits.CLIP_SECONDS, limits.SAMPLE_RATES))
    batches = [(_key(batch), batch) for i in range(0, len(clips), _BATCH) for batch in [clips[i : i + _BATCH]]]
    entries = [key and store.get(key) for key, _ in batches]
    unknown = [batch for batch, entry in zip(batches, entries) if not entry]
    sizes = [len(batch) for _, batch in unknown]
    heard = iter(spread(partial(_listen_to_all, store), unknown, options, "Reading audio", sizes=sizes))
    return list(chain(*([Sound(**row) for row in json.loads(entry)] if entry else next(heard) for entry in entries)))


def _key(clips: Sequence[Clip]) -> str | None:
    marks = file_marks([clip.path for clip in clips])
    return marks and fingerprint(marks, [(clip.start, clip.end) for clip in clips])


def _listen_to_all(store: Store, batch: tuple[str | None, Sequence[Clip]]) -> list[Sound]:
    key, sounds = batch[0], [_listen(clip) for clip in batch[1]]
    if key and not any(sound.problem for sound in sounds):  # a failure may have a passing cause
        store.offer(key, json.dumps(list(map(vars, sounds))).encode())
    return sounds


def _listen(clip: Clip) -> Sound:
    try:
        samples, rate = decode(clip.path, clip.start, clip.end)
    except BadClipError as error:
        return Sound(problem=str(error))
    digest = hashlib.sha256(samples.data)
    digest.update(str(rate).encode())
    return Sound(digest.hexdigest()[:32], rate, len(samples) / rate, not samples.any())
