"""From a recipe to its usable clips and their features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import compress

import numpy as np

from ser_bench.arrays import Array
from ser_bench.audio.scan import Sound, scan
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.merge import corpus_names, gather
from ser_bench.errors import InputError, some
from ser_bench.extractors.compute import compute, weights_revision
from ser_bench.options import Options
from ser_bench.recipe.model import Audio, Recipe, Spec


@dataclass(frozen=True)
class Corpus:
    clips: list[Clip]
    sounds: list[Sound]
    skipped: tuple[tuple[str, str], ...] = ()  # file and reason

    @property
    def digests(self) -> list[str]:
        return [sound.digest for sound in self.sounds]

    def without_bad(self, skipping: Sequence[str] = ()) -> "Corpus":
        """Leave out the bad clips of the corpora named in `skipping`. Any other bad clip is an error."""
        bad = [(clip, sound.problem) for clip, sound in zip(self.clips, self.sounds) if sound.problem]
        good = [sound.problem is None for sound in self.sounds]
        if any(clip.corpus not in skipping for clip, _ in bad) or not any(good):
            lines = "".join(f"\n  {clip.file} {problem}" for clip, problem in bad)
            where = f" (looked for {bad[0][0].path})" if bad[0][1] == "is missing" else ""
            mend = "Mend or remove them" + (
                ", or set dataset.on_bad_clip: skip" if any(good) and bad[0][0].corpus else ""
            )
            raise InputError(f"{len(bad):,} of {len(good):,} clips cannot be used{where}. {mend}.{lines}")
        skipped = self.skipped + tuple((clip.file, problem) for clip, problem in bad)
        return Corpus(list(compress(self.clips, good)), list(compress(self.sounds, good)), skipped)

    def flagged(self, problems: Sequence[str | None]) -> "Corpus":
        sounds = [
            sound if sound.problem or not new else replace(sound, problem=new)
            for sound, new in zip(self.sounds, problems)
        ]
        return replace(self, sounds=sounds)


@dataclass(frozen=True)
class Features:
    corpus: Corpus
    values: Array  # by copy, clip and feature
    names: list[str]
    rate: int | None
    weights: dict[str, str]

    @property
    def matrix(self) -> Array:
        return self.values.reshape(-1, len(self.names))


def skipping(recipe: Recipe) -> list[str]:
    named = zip(corpus_names(recipe.datasets), recipe.datasets)
    return [name for name, spec in named if spec.settings.get("on_bad_clip") == "skip"]


def survey(recipes: Sequence[Recipe], options: Options) -> Corpus:
    """The clips of recipes that share a dataset, with those flagged that any of their extractors cannot use."""
    clips = gather(recipes[0].datasets, recipes[0].labels, options)
    if not clips:
        raise InputError("No clips are left after `labels`. Keep more labels.")
    extractors = [spec for recipe in recipes for spec in recipe.extractors]
    return listen(clips, extractors, all(recipe.audio.length for recipe in recipes), options)


def usable_corpus(recipes: Sequence[Recipe], options: Options) -> Corpus:
    """The surveyed clips without those that may be skipped. Any other bad clip is an error."""
    return survey(recipes, options).without_bad(skipping(recipes[0]))


def listen(clips: list[Clip], extractors: Sequence[Spec], padded: bool, options: Options) -> Corpus:
    listeners = [spec for spec in extractors if spec.name != "table"]
    if not listeners:
        return Corpus(clips, [Sound(sha256(clip.file.encode()).hexdigest()[:32]) for clip in clips])
    corpus = Corpus(clips, scan(clips, options))
    needy = max(listeners, key=lambda spec: getattr(spec.cls, "min_seconds", 0))
    least = 0 if padded else getattr(needy.cls, "min_seconds", 0)
    need = f"{needy.settings.get('set', needy.name)} needs {1000 * least:.0f} ms"
    return corpus.flagged(
        [f"is {1000 * s.seconds:.0f} ms long; {need}" if s.seconds < least else None for s in corpus.sounds]
    )


def features_of(recipe: Recipe, corpus: Corpus, options: Options) -> Features:
    described = [name for dataset in recipe.datasets for name in (dataset.settings.get("columns") or {}).values()]
    features = extract_all(
        corpus, recipe.extractors, recipe.audio, recipe.augment, options, skipping(recipe), described
    )
    if skipped := features.corpus.skipped:
        options.progress.notice(f"Skipped {len(skipped):,} bad clips: {some((f'{f} {why}' for f, why in skipped), 3)}.")
    return features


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
            options.progress.notice(
                f"The clips have rates of {some(map(str, rates))} Hz. All are brought to {rates[0]} Hz."
            )
    names: list[str] = []
    blocks, weights = [], {}
    for spec in sorted(extractors, key=lambda spec: spec.name != "table"):  # quick to fail, so first
        if spec.name == "table":
            table, own = spec.build().rows(corpus.clips, described)
            block, source = table[None], str(spec.settings["path"].name)
        else:
            block, own = compute(corpus.clips, corpus.sounds, spec, audio, augment, options)
            source = spec.name
            if revision := weights_revision(spec.build()):
                weights[spec.settings.get("model", spec.name)] = revision
        corpus = corpus.flagged(_not_finite(block, own, source))
        if spec.name == "table":
            corpus.without_bad(skip)
        blocks.append(block)
        taken = set(names)
        names += [f"{name}_{len(blocks)}" if name in taken else name for name in own]
    values = blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=2)
    good = [sound.problem is None for sound in corpus.sounds]
    corpus, values = corpus.without_bad(skip), values if all(good) else values[:, good]
    if not rates[0]:
        corpus = replace(corpus, sounds=[_stand_in(clip, row) for clip, row in zip(corpus.clips, values[0])])
    return Features(corpus, values, names, audio.rate, weights)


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
