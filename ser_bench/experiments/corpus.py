"""From a recipe to its usable clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import compress

from ser_bench.audio.scan import Sound, scan
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.merge import corpus_names, gather
from ser_bench.errors import InputError
from ser_bench.options import Options
from ser_bench.recipe.model import Recipe, Spec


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
    listeners = [spec for spec in extractors if not spec.ready_made]
    if not listeners:
        return Corpus(clips, [Sound(sha256(clip.file.encode()).hexdigest()[:32]) for clip in clips])
    corpus = Corpus(clips, scan(clips, options))
    needy = max(listeners, key=lambda spec: getattr(spec.cls, "min_seconds", 0))
    least = 0 if padded else getattr(needy.cls, "min_seconds", 0)
    need = f"{needy.settings.get('set', needy.name)} needs {1000 * least:.0f} ms"
    return corpus.flagged(
        [f"is {1000 * s.seconds:.0f} ms long; {need}" if s.seconds < least else None for s in corpus.sounds]
    )
