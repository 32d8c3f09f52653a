"""One quick pass over all clips before the long work: what each holds, and which are bad."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from ser_bench.audio.decode import BadClipError, decode
from ser_bench.corpora.clips import Clip
from ser_bench.options import Options
from ser_bench.parallel import spread


@dataclass(frozen=True)
class Sound:
    digest: str = ""  # of the decoded samples, so it is the same in any lossless container
    rate: int = 0
    seconds: float = 0.0
    silent: bool = False
    problem: str | None = None


def scan(clips: Sequence[Clip], options: Options) -> list[Sound]:
    batches = [clips[i : i + 64] for i in range(0, len(clips), 64)]
    return list(chain(*spread(_listen_to_all, batches, options, "Reading audio", sizes=list(map(len, batches)))))


def _listen_to_all(clips: Sequence[Clip]) -> list[Sound]:
    return [_listen(clip) for clip in clips]


def _listen(clip: Clip) -> Sound:
    try:
        samples, rate = decode(clip.path, clip.start, clip.end)
    except BadClipError as error:
        return Sound(problem=str(error))
    digest = hashlib.sha256(samples.data)
    digest.update(str(rate).encode())
    return Sound(digest.hexdigest()[:32], rate, len(samples) / rate, not samples.any())
