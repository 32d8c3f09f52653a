"""From usable clips to one matrix with the features of all of a recipe's extractors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from ser_bench.audio.scan import Sound
from ser_bench.core.arrays import Array
from ser_bench.core.inputs import Inputs
from ser_bench.core.recipe import Recipe
from ser_bench.core.sections import Audio
from ser_bench.core.spec import Spec
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.corpus import Corpus, skipping
from ser_bench.errors import some
from ser_bench.extractors.clips import weights_revision
from ser_bench.extractors.compute import compute
from ser_bench.extractors.ready_made import ready_made
from ser_bench.options import Options


@dataclass(frozen=True)
class Features:
    corpus: Corpus
    inputs: Inputs  # a row for each clip, then for each clip of copy 1, and so on
    rate: int | None
    weights: dict[str, str]

    @property
    def names(self) -> list[str]:
        return self.inputs.names

    @property
    def matrix(self) -> Array:
        return self.inputs.read()


def features_of(recipe: Recipe, corpus: Corpus, options: Options) -> Features:
    described = [name for dataset in recipe.datasets for name in (dataset.settings.get("columns") or {}).values()]
    features = extract_all(
        corpus, recipe.extractors, recipe.audio, recipe.augment, options, skipping(recipe), described
    )
    if skipped := features.corpus.skipped:
        options.progress.notice(f"Skipped {len(skipped):,} bad clips: {some((f'{f} {why}' for f, why in skipped), 3)}.")
    if features.corpus.has_audio:
        return features
    corpus = features.corpus.with_twins(options.progress)  # without audio, only the features show the copies
    for threat in corpus.threats():
        options.progress.notice(threat)
    return replace(features, corpus=corpus)


def extract_all(
    corpus: Corpus,
    extractors: Sequence[Spec],
    audio: Audio,
    augment: Sequence[tuple[Spec, ...]],
    options: Options,
    skip: Sequence[str] = (),
    described: Sequence[str] = (),
) -> Features:
    rates = sorted({sound.rate for sound in corpus.sounds})
    if audio.rate is None and rates[0]:
        # Going down, not up: a wider band in some clips would give their corpus away.
        audio = replace(audio, rate=rates[0])
        if len(rates) > 1:
            lowest = [clip.file for clip, sound in zip(corpus.clips, corpus.sounds) if sound.rate == rates[0]]
            options.progress.notice(
                f"The clips have rates of {some(map(str, rates))} Hz. "
                f"All are brought to {rates[0]} Hz, the rate of {some(lowest, 2)}."
            )
    found: dict[int, tuple[Array, list[str]]] = {}
    weights = {}
    # Tables are quick to fail, so they are read first.
    for place, spec in sorted(enumerate(extractors), key=lambda pair: not pair[1].traits.ready_made):
        if spec.traits.ready_made:
            found[place] = ready_made(corpus.clips, spec, described, options)
            corpus = corpus.flagged(_not_finite(*found[place], spec.settings["path"].name))
            corpus.without_bad(skip)
        else:
            found[place] = compute(corpus.clips, corpus.sounds, spec, audio, augment, options)
            corpus = corpus.flagged(_not_finite(*found[place], spec.name))
            if revision := weights_revision(spec.build()):
                weights[spec.settings.get("model", spec.name)] = revision
    names: list[str] = []
    for place in sorted(found):
        taken = set(names)
        names += [f"{name}_{place + 1}" if name in taken else name for name in found[place][1]]
    values = found[0][0] if len(found) == 1 else np.concatenate([found[place][0] for place in sorted(found)], axis=2)
    good = [sound.problem is None for sound in corpus.sounds]
    corpus, values = corpus.without_bad(skip), values if all(good) else values[:, good]
    if not rates[0]:
        corpus = replace(corpus, sounds=[_stand_in(clip, row) for clip, row in zip(corpus.clips, values[0])])
    return Features(corpus, Inputs.of(values.reshape(-1, len(names)), names), audio.rate, weights)


def _stand_in(clip: Clip, row: Array) -> Sound:
    """Without audio, equal rows count as identical audio, unless they are coarse enough to be equal by chance."""
    coarse = np.count_nonzero(row % 1) < 8
    return Sound(sha256(row.tobytes() + clip.file.encode() * bool(coarse)).hexdigest()[:32])


def _not_finite(block: Array, names: list[str], source: str) -> list[str | None]:
    problems: list[str | None] = [None] * block.shape[1]
    for clip in np.flatnonzero(~np.isfinite(block.sum(axis=(0, 2), dtype=float))):
        lacking = [names[i] for i in np.flatnonzero(~np.isfinite(block[:, clip]).all(axis=0))]
        problems[clip] = f"has no finite value from {source}" + (
            f" for {some(lacking, 2)}" if len(lacking) < len(names) else ""
        )
    return problems
