"""`serbench check`: the recipe and the corpus, without running."""

from collections import Counter, defaultdict
from typing import Any, Unpack

import numpy as np

from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError
from ser_bench.experiments.corpus import skipping, survey
from ser_bench.experiments.features import features_of
from ser_bench.experiments.measure import design
from ser_bench.options import Keywords, Options
from ser_bench.recipe.load import Overrides, Source, load


def check(recipe: Source, set: Overrides = (), **where: Unpack[Keywords]) -> dict[str, Any]:
    """Describe a recipe's corpus. `errors` lists what would stop a run."""
    options, loaded = Options.of(where), load(recipe, set)
    cells = [cell for _, cell in loaded.cells] or [loaded]
    cells = [cell for cell in cells if cell.part("dataset", "labels") == cells[0].part("dataset", "labels")]
    corpus, errors = survey(cells, options), []
    try:
        usable = corpus.without_bad(skipping(cells[0]))
        if all(spec.ready_made for spec in cells[0].extractors):
            usable = features_of(cells[0], usable, options).corpus
        for cell in {cell.part("evaluation"): cell for cell in cells}.values():
            design([cell], usable)
    except InputError as error:
        errors.append(str(error).splitlines()[0])
    good = [(clip, sound) for clip, sound in zip(corpus.clips, corpus.sounds) if not sound.problem]
    clips, seconds = [clip for clip, _ in good], [sound.seconds for _, sound in good if sound.rate]
    twins: dict[str, list[Clip]] = defaultdict(list)
    speakers: dict[str, Counter[str]] = defaultdict(Counter)
    for clip, sound in good:
        twins[sound.digest].append(clip)
        speakers[clip.speaker][clip.label] += 1
    spread = dict(zip(("shortest", "median", "longest"), np.quantile(seconds, [0, 0.5, 1]).tolist())) if seconds else {}
    return {
        "name": loaded.name,
        "synthetic": any(dataset.name == "demo" for dataset in cells[0].datasets),
        "n_clips": len(clips),
        "n_speakers": len(speakers.keys() - {""}),
        "labels": dict(sorted(Counter(clip.label for clip in clips).items(), key=lambda item: item[0].casefold())),
        "speakers": {speaker: dict(counts) for speaker, counts in sorted(speakers.items()) if speaker},
        "seconds": spread | {"total": sum(seconds)},
        "rates": dict(sorted(Counter(sound.rate for _, sound in good if sound.rate).items())),
        "bad": {clip.file: sound.problem for clip, sound in zip(corpus.clips, corpus.sounds) if sound.problem},
        "silent": [clip.file for clip, sound in good if sound.silent],
        "duplicates": [
            {"files": [clip.file for clip in same], "labels": sorted({clip.label for clip in same})}
            for same in twins.values()
            if len(same) > 1
        ],
        "notices": _speaker_notice(list(speakers.values())) if len(speakers) > 1 else [],
        "errors": errors,
    }


def _speaker_notice(speakers: list[Counter[str]]) -> list[str]:
    """How well a clip's label follows from the same speaker's other clips."""
    overall = sum(speakers, Counter())
    majority, guessed = max(overall.values()) / overall.total(), 0
    for counts in speakers:
        top, second, *_ = [*sorted(counts.values(), reverse=True), 0]
        guessed += top if top - 1 > second else 0
    share = guessed / overall.total()
    if share < majority + 0.1:
        return []
    return [
        f"The speaker alone predicts {share:.0%} of the labels; the commonest label covers {majority:.0%}. "
        "A split with speakers on both sides will reward recognising the voice."
    ]
