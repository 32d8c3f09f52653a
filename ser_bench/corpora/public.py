"""Finding a public corpus by the names of its files, in any folder layout."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from ser_bench.audio.files import audio_files, is_video
from ser_bench.core.registry import REGISTRY, resolve
from ser_bench.corpora.clips import Clip, Dataset
from ser_bench.corpora.derived import shows_a_change
from ser_bench.corpora.download import download
from ser_bench.errors import InputError, choose, some
from ser_bench.options import Options
from ser_bench.settings import component, setting


class MissingCorpusError(InputError):
    """A public corpus is not on this machine."""


@component
class PublicCorpus(Dataset):
    path: Path | None = setting(None, "The corpus's folder. By default it is found under `--data`.")

    folder: ClassVar[str]
    title: ClassVar[str]
    published: ClassVar[int]  # clips
    address: ClassVar[str]
    md5: ClassVar[str | None] = None  # set where the address is an open archive
    fetch_when_absent: ClassVar[bool] = False

    @property
    def speaker_pool(self) -> str | None:
        return self.folder  # two copies of one corpus have the same people

    def parse(self, path: Path) -> Clip | None:
        """The clip that a file's name describes. `Clip.file` is the published name, without extension."""
        raise NotImplementedError

    def clips(self, options: Options) -> list[Clip]:
        clips = self.find(options)
        if not clips and self.fetch_when_absent and self.path is None:
            self.fetch(options)
            clips = self.find(options)
        if not clips:
            raise MissingCorpusError(
                f"No {self.title} clips are under {self.path or options.data}. {self.advice(options)}"
            )
        if len(clips) != self.published:
            options.progress.notice(f"{self.title} has {len(clips):,} clips here; {self.published:,} were published.")
        return clips

    def find(self, options: Options) -> list[Clip]:
        own = [self.path] if self.path else self._folders(options.data)
        found: dict[str, list[Clip]] = defaultdict(list)
        foreign = []
        roots = own or [options.data]
        # A gap shows in the count of clips, so a folder that cannot be read need not stop the search.
        for path in (path for root in roots for path in audio_files(root, complete=False)):
            if is_video(path.name):  # the published clips are sound files
                continue
            if (clip := self.parse(path)) is None:
                foreign.append(path.name)
            else:
                found[clip.file].append(clip)
        originals = [self._original(copies) for copies in found.values()]
        clips = [replace(clip, file=clip.file + clip.path.suffix.lower()) for clip in originals]
        if repeated := [clip for clip in originals if len(found[clip.file]) > 1]:
            count = sum(map(len, found.values())) - len(clips)
            options.progress.notice(
                f"{self.title}: {count:,} files are second copies, and count once. "
                f"Those in use are such as {repeated[0].path}."
            )
        if foreign and own and clips:
            options.progress.notice(f"{self.title}: left out {some(foreign, 3)}, as no part of this corpus.")
        return clips

    def _original(self, copies: list[Clip]) -> Clip:
        if len(copies) == 1:
            return copies[0]
        top = os.path.commonpath([clip.path for clip in copies])
        merits = {clip: _merit(clip.path, top) for clip in copies}
        best, second, *_ = sorted(copies, key=merits.__getitem__, reverse=True)
        ours, theirs = merits[best], merits[second]
        if ours._replace(frames=0, size=0) == theirs._replace(frames=0, size=0) and ours.frames != theirs.frames:
            raise InputError(
                f"{best.path} and {second.path} differ in length. Which is {self.title}'s own? "
                f"Name its folder, as `dataset: {{name: {self.folder}, path: ...}}`."
            )
        return best

    def fetch(self, options: Options) -> Path:
        if self.md5 is None:
            raise MissingCorpusError(f"{self.title} has no open download. {self.advice(options)}")
        try:
            return download(self.address, self.md5, options.data / self.folder, options.progress)
        except InputError as error:
            raise MissingCorpusError(
                f"{self.title} could not be downloaded ({error}). {self.advice(options)}"
            ) from error

    def advice(self, options: Options) -> str:
        command = f" (`serbench download {self.folder}` does both)" if self.md5 and not self.fetch_when_absent else ""
        return (
            f"Get it from {self.address} and unpack it in {self.path or options.data / self.folder}{command}, "
            "or point --data at your copy. `serbench run demo` needs no corpus."
        )

    def _folders(self, data: Path) -> list[Path]:
        """Folders named for the corpus, however spelt: `EMO-DB`, `Crema-D`."""
        inside = sorted(data.iterdir()) if data.is_dir() else []
        return [path for path in inside if path.is_dir() and re.sub(r"[\W_]", "", path.name.lower()) == self.folder]


class _Merit(NamedTuple):
    """What tells an original from a Git LFS pointer, a noisy copy, an MP3 and a resampled file, in that order."""

    readable: bool
    unchanged: bool
    wav: bool
    rate: int
    shallowness: int
    frames: int
    size: int


def _merit(path: Path, top: str) -> _Merit:
    import soundfile

    try:
        header = soundfile.info(path)
        rate, frames = header.samplerate, header.frames
    except soundfile.SoundFileError:
        rate = frames = 0
    folders = path.relative_to(top).parts[:-1]
    unchanged = not any(map(shows_a_change, folders))
    wav = frames > 0 and path.suffix.lower() == ".wav"
    size = path.stat().st_size if path.exists() else 0
    return _Merit(frames > 0, unchanged, wav, rate, -len(folders) if frames else 0, frames, size)


def obtain(name: str, options: Options) -> int:
    """Download a public corpus unless it is there. Returns its number of clips."""
    classes = {name: resolve("dataset", name) for name in REGISTRY["dataset"]}
    public = [name for name, cls in classes.items() if issubclass(cls, PublicCorpus)]
    corpus = classes[choose(name, public, "there is no public corpus")]()
    if not corpus.find(options):
        corpus.fetch(options)
    return len(corpus.clips(options))
