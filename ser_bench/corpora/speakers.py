"""Who is one person, within a dataset and across several."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ser_bench.core.arrays import Array
from ser_bench.core.sources import connected
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.spelling import confusable_names, name_key, usual_spellings
from ser_bench.errors import InputError, some
from ser_bench.options import Progress

_RECORDINGS_OF_ONE_PERSON = 3  # fewer, under two names, may be files that were put in the wrong place
_MANY_LONE = 20
_NEARLY_ALL = 0.8  # of the recordings


def pooled_speakers(clips: Sequence[Clip], progress: Progress) -> tuple[dict[str, str], bool]:
    """One spelling for each speaker of datasets that share their ids, and whether anyone is in two of them."""
    counts = Counter(clip.speaker for clip in clips if clip.speaker)
    spellings = usual_spellings({name: name_key(name) for name in counts}, counts)
    corpora: dict[str, set[str]] = defaultdict(set)
    for clip in clips:
        if clip.speaker:
            corpora[spellings[clip.speaker]].add(clip.corpus)
    if pair := confusable_names(corpora):
        ours, theirs = (some(sorted(corpora[name])) for name in pair)
        if corpora[pair[0]] & corpora[pair[1]]:
            raise InputError(f"{ours}: {two_spellings(*pair)}")
        raise InputError(
            f'Is speaker "{pair[0]}" in {ours} the "{pair[1]}" in {theirs}? Spell each person one way. '
            "If the datasets have different people, add to each:\n  speakers: own"
        )
    shared = sorted(name for name, own in corpora.items() if len(own) > 1)
    if shared:
        progress.notice(
            f"Speakers in more than one dataset count as one person each: {some(shared)}. "
            "If they are different people, give the datasets `speakers: own`."
        )
    return spellings, bool(shared)


def two_spellings(one: str, other: str) -> str:
    return (
        f'the speakers "{one}" and "{other}" look like one person, who would be trained on and tested. '
        "Spell that person one way, or give two people names that differ more."
    )


def lone_speakers(clips: Sequence[Clip], twins: Array) -> str | None:
    """A doubt, if nearly every recording has a speaker to itself, as when an utterance's id is taken for one."""
    recordings = {(clip.speaker, twin) for clip, twin in zip(clips, twins.tolist()) if clip.speaker}
    counts = Counter(speaker for speaker, _ in recordings)
    lone = sorted(speaker for speaker, count in counts.items() if count == 1)
    if len(lone) < max(_MANY_LONE, _NEARLY_ALL * len(recordings)):
        return None
    return (
        f"{len(lone):,} of {len(counts):,} speakers have one clip each ({some(lone, 3)}). If these name clips and not "
        "people, the tested speakers are not unseen: mend the speaker's column or pattern. If they are people, add to "
        "the dataset:\n  one_clip_speakers: true"
    )


def join_speakers(clips: Sequence[Clip], twins: Array, silent: Sequence[bool], progress: Progress) -> list[Clip]:
    """Speakers who share recordings are one person under two names, and all their clips get the first name."""
    owners: dict[int, set[str]] = defaultdict(set)
    for clip, twin, is_silent in zip(clips, twins.tolist(), silent):
        if clip.speaker and not is_silent:
            owners[twin].add(clip.speaker)
    shared = Counter(pair for names in owners.values() for pair in pairwise(sorted(names)))
    pairs = [pair for pair, recordings in shared.items() if recordings >= _RECORDINGS_OF_ONE_PERSON]
    if not pairs:
        return list(clips)
    names = sorted({name for pair in pairs for name in pair})
    places = {name: place for place, name in enumerate(names)}
    firsts = connected(len(names), [places[a] for a, _ in pairs], [places[b] for _, b in pairs])
    joined = {name: names[first] for name, first in zip(names, firsts) if names[first] != name}
    aliases = some(f"{name} is {first}" for name, first in joined.items())
    progress.notice(f"Speakers who share recordings count as one person: {aliases}.")
    return [replace(clip, speaker=joined[clip.speaker]) if clip.speaker in joined else clip for clip in clips]
