"""From a recipe to its usable clips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import compress
from pathlib import Path

import numpy as np

from ser_bench.audio.scan import Sound, scan
from ser_bench.audio.twins import find_twins
from ser_bench.core.arrays import Array
from ser_bench.core.recipe import Recipe
from ser_bench.core.samples import Samples
from ser_bench.core.sources import Sources
from ser_bench.core.spec import Spec
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.labels import refuse_doubtful_labels
from ser_bench.corpora.merge import corpus_names, gather
from ser_bench.corpora.missing import refuse_wrong_root
from ser_bench.corpora.recordings import copied_files, recording_numbers
from ser_bench.corpora.speakers import join_speakers, lone_speakers
from ser_bench.corpora.threats import bands_follow_labels, threats
from ser_bench.errors import InputError, some
from ser_bench.options import Options, Progress

_LISTED = 30  # bad clips in an error
_FEW = 0.1  # of a dataset's clips
_FAR_BELOW = 0.75  # of the others' rate


@dataclass(frozen=True)
class Corpus:
    clips: list[Clip]
    sounds: list[Sound]
    twins: Array  # equal for clips that hold the same recording
    skipped: tuple[tuple[str, str], ...] = ()  # bad clips: file and reason
    unlabelled: tuple[str, ...] = ()
    originals: Mapping[str, str] = field(default_factory=dict)  # of the segmented files that are copies

    @property
    def digests(self) -> list[str]:
        return [sound.digest for sound in self.sounds]

    @property
    def has_audio(self) -> bool:
        return any(sound.rate for sound in self.sounds)

    @property
    def left_out(self) -> list[tuple[str, str]]:
        return [*self.skipped, *((file, "has no label") for file in self.unlabelled)]

    def without_bad(self, skipping: Sequence[str] = ()) -> "Corpus":
        """Leave out the bad clips of the corpora named in `skipping`. Any other bad clip is an error."""
        bad = [(clip, sound.problem) for clip, sound in zip(self.clips, self.sounds) if sound.problem]
        good = [sound.problem is None for sound in self.sounds]
        if any(clip.corpus not in skipping for clip, _ in bad) or not any(good):
            raise InputError(_bad_clips_in_words(bad, len(good)))
        skipped = self.skipped + tuple((clip.file, problem) for clip, problem in bad)
        return replace(self.only(good), skipped=skipped)

    def only(self, wanted: list[bool]) -> "Corpus":
        clips, sounds = list(compress(self.clips, wanted)), list(compress(self.sounds, wanted))
        return replace(self, clips=clips, sounds=sounds, twins=self.twins[np.flatnonzero(wanted)])

    def flagged(self, problems: Sequence[str | None]) -> "Corpus":
        sounds = [
            sound if sound.problem or not new else replace(sound, problem=new)
            for sound, new in zip(self.sounds, problems)
        ]
        return replace(self, sounds=sounds)

    def with_twins(self, progress: Progress) -> "Corpus":
        """With each recording's copies found, and with one name for speakers who share recordings."""
        good = np.flatnonzero([sound.problem is None for sound in self.sounds])
        twins = np.arange(len(self.clips))
        twins[good] = good[find_twins([self.sounds[place] for place in good])]
        silent = [sound.silent for sound in self.sounds]
        for place in np.flatnonzero(twins != np.arange(len(twins))):
            clip, twin = self.clips[place], twins[place]
            pause = silent[place] and clip.end is not None  # pauses are equal, and would chain all recordings together
            neighbour = clip.path == self.clips[twin].path and self.sounds[place].digest != self.sounds[twin].digest
            if pause or neighbour:  # segments that overlap sound alike, and are kept together by their times
                twins[place] = place
        return replace(self, clips=join_speakers(self.clips, twins, silent, progress), twins=twins)

    def samples(self, copies: int) -> Samples:
        clips = self.clips
        fields = {name: name for name in ("file", "label", "speaker", "gender", "corpus")} | {"partition": "fold"}
        columns = {name: np.array([getattr(clip, field) for clip in clips]) for name, field in fields.items()}
        starts = np.array([clip.start or 0.0 for clip in clips])
        ends = np.array([np.inf if clip.end is None else clip.end for clip in clips])
        files = recording_numbers(clips, self.originals)
        return Samples(columns, Sources.of(files, starts, ends, self.twins), copies)

    def threats(self) -> list[str]:
        return threats(self.clips, self.sounds, self.twins)


def skipping(recipe: Recipe) -> list[str]:
    named = zip(corpus_names(recipe.datasets), recipe.datasets)
    return [name for name, spec in named if spec.settings.get("on_bad_clip") == "skip"]


def survey(recipes: Sequence[Recipe], options: Options, to_classify: bool = False) -> Corpus:
    """The labelled clips of recipes that share a dataset, with those flagged that any of them cannot use."""
    listed = gather(recipes[0].datasets, recipes[0].labels, options)
    clips = [clip for clip in listed if clip.label]
    unlabelled = tuple(clip.file for clip in listed if not clip.label)
    if not clips:
        raise InputError("No clip with a label is left. Check the label column, and `labels` in the recipe.")
    if unlabelled:
        options.progress.notice(f"Left out {len(unlabelled):,} clips that have no label: {some(unlabelled, 3)}.")
    if to_classify:
        for recipe in {recipe.evaluation.task: recipe for recipe in recipes}.values():
            refuse_doubtful_labels(clips, recipe)
    extractors = [spec for recipe in recipes for spec in recipe.extractors]
    corpus = scan_clips(clips, extractors, all(recipe.audio.length for recipe in recipes), options)
    refuse_wrong_root(clips, corpus.sounds, recipes[0].datasets)
    corpus = corpus.flagged(_stray_rates(corpus, recipes))
    corpus = replace(corpus, unlabelled=unlabelled).with_twins(options.progress)
    _question_speakers(corpus, recipes, options.progress, to_classify)
    if not corpus.has_audio:
        return corpus
    for rate in {recipe.audio.rate for recipe in recipes if recipe.audio.rate}:
        for threat in bands_follow_labels(corpus.clips, corpus.sounds, rate):
            options.progress.notice(threat)
    if originals := copied_files(corpus.clips, options):
        examples = some((f"{Path(copy).name} of {Path(original).name}" for copy, original in originals.items()), 2)
        options.progress.notice(f"Segments of a file and of its copy count as those of one recording: {examples}.")
    return replace(corpus, originals=originals)


def _question_speakers(corpus: Corpus, recipes: Sequence[Recipe], progress: Progress, to_classify: bool) -> None:
    for name, spec in zip(corpus_names(recipes[0].datasets), recipes[0].datasets):
        if spec.settings.get("one_clip_speakers", True):  # only users' folders and tables have the setting
            continue
        own = corpus.only([clip.corpus == name for clip in corpus.clips])
        if doubt := lone_speakers(own.clips, own.twins):
            if to_classify and any(recipe.evaluation.split == "speaker" for recipe in recipes):
                raise InputError(doubt)
            progress.notice(doubt)


def usable_corpus(recipes: Sequence[Recipe], options: Options, to_classify: bool = True) -> Corpus:
    """The surveyed clips without those that may be skipped. Any other bad clip is an error."""
    corpus = survey(recipes, options, to_classify).without_bad(skipping(recipes[0]))
    for threat in corpus.threats():
        options.progress.notice(threat)
    return corpus


def scan_clips(clips: list[Clip], extractors: Sequence[Spec], padded: bool, options: Options) -> Corpus:
    listeners = [spec for spec in extractors if not spec.traits.ready_made]
    apart = np.arange(len(clips))
    if not listeners:
        return Corpus(clips, [Sound(sha256(clip.file.encode()).hexdigest()[:32]) for clip in clips], apart)
    corpus = Corpus(clips, scan(clips, options), apart)
    needy = max(listeners, key=lambda spec: spec.traits.min_seconds)
    least = 0 if padded else needy.traits.min_seconds
    need = f"{needy.settings.get('set', needy.name)} needs {1000 * least:.0f} ms"
    return corpus.flagged(
        [f"is {1000 * s.seconds:.0f} ms long; {need}" if s.seconds < least else None for s in corpus.sounds]
    )


def _stray_rates(corpus: Corpus, recipes: Sequence[Recipe]) -> list[str | None]:
    """Mixed rates go to the lowest, so a few clips far below the rest of their dataset would cost all their band."""
    listeners = [
        spec for recipe in recipes if not recipe.audio.rate for spec in recipe.extractors if not spec.traits.ready_made
    ]
    useful = max((spec.traits.fixed_rate or np.inf for spec in listeners), default=0)
    rates: dict[str, list[int]] = {}
    for clip, sound in zip(corpus.clips, corpus.sounds):
        if not sound.problem:
            rates.setdefault(clip.corpus, []).append(sound.rate)
    usual = {name: sorted(own)[int(_FEW * len(own))] for name, own in rates.items()}
    wanted = min(useful, *usual.values()) if usual else 0
    return [
        f"has a rate of {sound.rate} Hz, far below the others' {usual[clip.corpus]} Hz "
        f"(audio.rate: {sound.rate} brings all down to it)"
        if not sound.problem and sound.rate < _FAR_BELOW * wanted
        else None
        for clip, sound in zip(corpus.clips, corpus.sounds)
    ]


def _bad_clips_in_words(bad: Sequence[tuple[Clip, str]], total: int) -> str:
    first, problem = bad[0]
    where = f" (looked for {first.path})" if problem == "is missing" else ""
    skip = ", or set dataset.on_bad_clip: skip" if len(bad) < total and first.corpus else ""
    lines = [f"{len(bad):,} of {total:,} clips cannot be used{where}. Mend or remove them{skip}."]
    lines += [f"{clip.file} {problem}" for clip, problem in bad[:_LISTED]]
    if len(bad) > _LISTED:
        lines.append(f"and {len(bad) - _LISTED:,} more" + ", which `serbench check` lists" * bool(first.corpus))
    return "\n  ".join(lines)
