"""From datasets to one ordered list of clips, with one spelling for each label and speaker."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ser_bench import limits
from ser_bench.corpora.clips import Clip
from ser_bench.errors import InputError, choose, some
from ser_bench.options import Options, Progress
from ser_bench.recipe.model import Labels, Spec

EMOTIONS = ("anger", "boredom", "calm", "disgust", "fear", "happiness", "neutral", "sadness", "surprise")


def corpus_names(datasets: Sequence[Spec]) -> list[str]:
    """A distinct name for each dataset. Users' datasets go by their file or folder."""
    names = [spec.settings["path"].stem if spec.name in ("table", "folders") else spec.name for spec in datasets]
    # Two tables are often both called labels.csv, and then their folders tell them apart.
    names = [
        spec.settings["path"].parent.name if names.count(name) > 1 and spec.name == "table" else name
        for name, spec in zip(names, datasets)
    ]
    return [name if names.count(name) == 1 else f"{name}_{i + 1}" for i, name in enumerate(names)]


def corpus_title(datasets: Sequence[Spec]) -> str:
    """What results call the corpus. A single table goes with its folder, as most are called labels.csv."""
    if [spec.name for spec in datasets] == ["table"]:
        return "/".join(datasets[0].settings["path"].parts[-2:])
    names = zip(corpus_names(datasets), datasets)
    return " + ".join(f"{name} (synthetic)" if spec.name == "demo" else name for name, spec in names)


def gather(datasets: Sequence[Spec], labels: Labels, options: Options) -> list[Clip]:
    clips = []
    for corpus, spec in zip(corpus_names(datasets), datasets):
        own = spec.build().clips(options)
        speakers = _spellings(clip.speaker for clip in own)
        prefix = f"{corpus}/" if len(datasets) > 1 else ""
        for clip in own:
            speaker = clip.speaker and prefix + speakers[clip.speaker]
            clips.append(replace(clip, file=prefix + clip.file, speaker=speaker, corpus=corpus))
    clips = _relabel(clips, labels, options.progress)
    return sorted(clips, key=lambda clip: (clip.file.partition("#t=")[0].casefold(), clip.start or 0, clip.file))


def classes_of(clips: Iterable[Clip]) -> list[str]:
    classes = sorted({clip.label for clip in clips}, key=str.casefold)
    if len(classes) < 2:
        raise InputError(f"Classifying needs two labels or more; the clips have {some(classes) or 'none'}.")
    if len(classes) > limits.CLASSES:
        raise InputError(
            f"{len(classes):,} labels ({some(classes, 3)}) are past the limit of {limits.CLASSES}. "
            "Is the label column right?"
        )
    return classes


def _spellings(words: Iterable[str], preferred: Sequence[str] = ()) -> dict[str, str]:
    """For words that differ only in case: the preferred spelling, else the commonest."""
    counts = Counter(words)
    chosen = {word.casefold(): word for word in (*sorted(counts, key=lambda word: (counts[word], word)), *preferred)}
    return {word: chosen[word.casefold()] for word in counts}


def _relabel(clips: list[Clip], labels: Labels, progress: Progress) -> list[Clip]:
    names = _spellings((clip.label for clip in clips), EMOTIONS)
    found = sorted(set(names.values()))
    renamed = {
        choose(old, found, "labels.rename: no clip has the label"): new for old, new in (labels.rename or {}).items()
    }
    names = {raw: renamed.get(name, name) for raw, name in names.items()}
    final = _spellings(names.values(), EMOTIONS)
    names = {raw: final[name] for raw, name in names.items()}
    clips = [clip if names[clip.label] == clip.label else replace(clip, label=names[clip.label]) for clip in clips]
    found = sorted(set(final.values()))
    kept = set(found)
    if isinstance(labels.keep, list):
        kept = {choose(label, found, "labels.keep: no clip has the label") for label in labels.keep}
    kept -= {choose(label, found, "labels.drop: no clip has the label") for label in labels.drop or []}
    shared = _shared(clips, kept, labels.keep == "shared", progress)
    kept = shared if labels.keep == "shared" else kept
    return [clip for clip in clips if clip.label in kept]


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
