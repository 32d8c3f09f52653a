"""Values in a column of labels that are no class, or no class of their own."""

import re
from collections import defaultdict
from collections.abc import Collection

from ser_bench.corpora.label_words import emotions_in, is_emotion
from ser_bench.corpora.spelling import number_in
from ser_bench.tables.names import words

_PLACEHOLDER = re.compile(r"(?i)x{3,}|\?+|-9{2,}|unk(nown)?|undefined|unsorted|tbd|todo|no[ _]?agreement")
_JOINERS = re.compile(r"\s*[;,|+/&]\s*")
_DEGREES = {"very", "high", "low", "medium", "mild", "normal", "strong", "strongly", "weak", "weakly", "slightly"}


def non_labels(labels: Collection[str]) -> list[str]:
    """Those that stand in for a label, as `xxx`, `-99` and `test` do, or that join several, as `anger;neutral`."""
    spelt = {label.casefold() for label in labels}
    among_emotions = any(map(emotions_in, labels))
    return [
        label
        for label in sorted(labels)
        if _PLACEHOLDER.fullmatch(label)
        or _is_lone_minus_one(label, labels)
        or _joins_labels(label, spelt)
        or (among_emotions and label.casefold() in ("train", "test", "dev", "val"))
    ]


def grouped_emotions(labels: Collection[str]) -> dict[str, str]:
    """Each label's emotion, if the labels repeat the emotions for several groups: `OAF_anger`, `YAF_anger`..."""
    emotion_of = {label: found[0] for label in sorted(labels) if len(found := emotions_in(label)) == 1}
    of_group: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for label, emotion in emotion_of.items():
        group = tuple(word for word in words(label) if not is_emotion(word))
        if group and not _DEGREES.intersection(group):
            of_group[group].add(emotion)
    full = [emotions for emotions in of_group.values() if len(emotions) > 1]
    if len(full) < 2 or not set.intersection(*full):
        return {}
    return {label: emotion for label, emotion in emotion_of.items() if label != emotion}


def _is_lone_minus_one(label: str, labels: Collection[str]) -> bool:
    """It is a class in -1, 0, 1, and on a scale that goes further down."""
    if number_in(label) != -1 or len(labels) < 3:
        return False
    others = [number for other in labels if other != label and (number := number_in(other)) is not None]
    return not others or (min(others) >= 0 and max(others) > 1)


def _joins_labels(label: str, spelt: set[str]) -> bool:
    parts = [part.strip("[]'\"") for part in _JOINERS.split(label.casefold())]
    if len(parts) < 2 or not all(parts) or number_in(label) is not None:
        return False
    return any(part in spelt for part in parts) and all(part in spelt or is_emotion(part) for part in parts)
