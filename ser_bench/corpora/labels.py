"""Which labels take part, under which names, and whether they are classes at all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ser_bench import limits
from ser_bench.core.recipe import Recipe
from ser_bench.core.sections import Labels
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.false_labels import grouped_emotions, non_labels
from ser_bench.corpora.label_words import EMOTIONS
from ser_bench.corpora.spelling import label_key, likely_misspellings, number_in, usual_spellings
from ser_bench.errors import InputError, choose, some
from ser_bench.options import Progress
from ser_bench.tables.names import as_yaml

_RATING_COLUMN = re.compile(r"(?i)arousal|valence|dominance|activation|intensity|rating|score|^emo(act|val|dom)$")
_MOST_CODES = 30  # more whole numbers than any corpus has emotions


def relabel(clips: list[Clip], labels: Labels, progress: Progress) -> list[Clip]:
    """The clips that `labels` keeps, each label in one spelling. Those without a label pass through."""
    counts = Counter(clip.label for clip in clips if clip.label)
    spelt = _spellings(counts)
    new_names = {_named(old, spelt.values(), "rename"): new for old, new in (labels.rename or {}).items()}
    renamed = {raw: new_names.get(name, name) for raw, name in spelt.items()}
    respelt = _spellings(Counter(renamed.values()))
    names = {raw: respelt[name] for raw, name in renamed.items()} | {"": ""}
    clips = [clip if names[clip.label] == clip.label else replace(clip, label=names[clip.label]) for clip in clips]

    kept = found = set(respelt.values())
    dropped = {_named(label, found, "drop") for label in labels.drop or []}
    if isinstance(labels.keep, list):
        kept = {_named(label, found, "keep") for label in labels.keep}
        _note_near_misses([clip for clip in clips if clip.label in found - dropped], kept, progress)
    kept = kept - dropped
    shared = _shared(clips, kept, labels.keep == "shared", progress)
    kept = shared if labels.keep == "shared" else kept
    return [clip for clip in clips if clip.label in kept or not clip.label]


def refuse_doubtful_labels(clips: Sequence[Clip], recipe: Recipe) -> None:
    """Stop at labels that look like placeholders, ratings or misspellings, unless the recipe says they are meant."""
    counts = Counter(clip.label for clip in clips)
    questioned = not isinstance(recipe.labels.keep, list) and len(counts) <= limits.CLASSES
    confirm = f"  labels: {{keep: [{', '.join(map(as_yaml, sorted(counts, key=str.casefold)))}]}}"
    if questioned and (strays := non_labels(counts)):
        listed = some(f'"{label}" ({counts[label]:,})' for label in strays)
        drop = ", ".join(map(as_yaml, [*(recipe.labels.drop or []), *strays]))
        raise InputError(
            f"Some labels look like no label, or like several: {listed}. To leave their clips out, add to the recipe:\n"
            f"  labels: {{drop: [{drop}]}}\nIf they are classes, name them all:\n{confirm}"
        )
    if recipe.evaluation.task == "auto" and _are_ratings(counts, recipe):
        values = sorted(counts, key=lambda label: number_in(label) or 0)
        raise InputError(
            f"The labels look like ratings, not classes: {len(values):,} numbers from {values[0]} to {values[-1]}. "
            "Group them with labels.rename. If each number is a class of its own, add to the recipe:\n"
            "  evaluation: {task: multiclass}"
        )
    if not questioned:
        return
    if joined := grouped_emotions(counts):
        doubt = f"The labels repeat each emotion for several speakers or groups: {some(joined)}"
    elif joined := likely_misspellings(counts):
        pairs = (f'"{slip}" ({counts[slip]:,}) beside "{usual}" ({counts[usual]:,})' for slip, usual in joined.items())
        doubt = f"Some labels look like one label spelt in two ways: {some(pairs)}"
    else:
        return
    raise InputError(
        f"{doubt}. To join them, add to the recipe:\n  labels: {{rename: {{{_renaming(joined, recipe.labels)}}}}}\n"
        f"If they do differ, name them all:\n{confirm}"
    )


def _renaming(joined: dict[str, str], labels: Labels) -> str:
    """The entries of a `rename` that does what the recipe's does, and joins these labels too."""
    earlier = labels.rename or {}
    rename = {old: joined.get(new, new) for old, new in earlier.items()}
    rename |= {old: new for old, new in joined.items() if old not in earlier.values()}
    return ", ".join(f"{as_yaml(old)}: {as_yaml(new)}" for old, new in rename.items())


def _are_ratings(counts: Counter[str], recipe: Recipe) -> bool:
    """Whole numbers from 0 or 1 are usually codes for emotions, unless their column's name says otherwise."""
    numbers = [number for label in counts if (number := number_in(label)) is not None]
    if len(numbers) < 3 or len(numbers) < len(counts) - 2:  # a word or two may stand for "cannot tell"
        return False
    if any(number % 1 for number in numbers) or len(numbers) > _MOST_CODES:
        return True
    columns = [(spec.settings.get("columns") or {}).get("label", "") for spec in recipe.datasets]
    return len(numbers) > 3 and (min(numbers) < -1 or any(map(_RATING_COLUMN.search, columns)))


def _spellings(counts: Counter[str]) -> dict[str, str]:
    return usual_spellings({label: label_key(label) for label in counts}, counts, EMOTIONS)


def _named(label: str, found: Iterable[str], setting: str) -> str:
    """The label of the clips that the recipe means by `label`."""
    by_key = {label_key(name): name for name in sorted(found)}
    return by_key.get(label_key(label)) or choose(label, by_key.values(), f"labels.{setting}: no clip has the label")


def _note_near_misses(clips: list[Clip], kept: set[str], progress: Progress) -> None:
    counts = Counter(clip.label for clip in clips)
    if len(counts) > limits.CLASSES:
        return
    for pair in likely_misspellings(counts).items():
        left_out, inside = sorted(pair, key=kept.__contains__)
        if inside in kept and left_out not in kept:
            progress.notice(
                f'labels.keep leaves out "{left_out}" ({counts[left_out]:,} clips), which looks like "{inside}". '
                "Join them with labels.rename, or name it in labels.drop."
            )


def _shared(clips: list[Clip], labels: set[str], only: bool, progress: Progress) -> set[str]:
    """Those of `labels` that every corpus has. The rest are named, as they are often one emotion in two words."""
    corpora: dict[str, set[str]] = defaultdict(set)
    for clip in clips:
        corpora[clip.corpus] |= {clip.label} & labels
    shared = labels.intersection(*corpora.values())
    if others := [f"{some(sorted(own - shared), 9)} in {name}" for name, own in corpora.items() if own - shared]:
        fate = "left out" if only else "kept"
        progress.notice(f"Not in every corpus, and {fate}: {'; '.join(others)}. Join synonyms with labels.rename.")
    return shared
