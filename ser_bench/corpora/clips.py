"""The clip record, and what every dataset has in common."""

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Literal

from ser_bench.options import Options
from ser_bench.settings import component, setting

USERS_SPEAKERS = "your datasets"


@dataclass(frozen=True)
class Clip:
    file: str  # its name in the results, unique in the corpus
    path: Path
    label: str  # empty where there is none
    speaker: str = ""
    gender: str = ""
    start: float | None = None  # seconds
    end: float | None = None
    fold: str = ""
    corpus: str = ""


@component
class Dataset:
    on_bad_clip: Literal["stop", "skip"] = setting("stop", "`skip` goes on without bad clips, and lists them.")

    @property
    def speaker_pool(self) -> str | None:
        """In all datasets of one pool, an id means one person. None keeps this dataset's speakers to itself."""
        return None

    def clips(self, options: Options) -> list[Clip]:
        raise NotImplementedError


@component
class OwnDataset(Dataset):
    speakers: Literal["shared", "own"] = setting(
        "shared", "`shared`: an id that another of your datasets also has is the same person. `own`: it is not."
    )
    one_clip_speakers: bool = setting(False, "Confirms that most speakers do have one clip each, as in a crowd.")

    @property
    def speaker_pool(self) -> str | None:
        return USERS_SPEAKERS if self.speakers == "shared" else None

    @property
    def title(self) -> PurePath:
        """The end of its path that results know it by."""
        raise NotImplementedError


def segment_name(file: str, start: float | None, end: float | None) -> str:
    """`a.wav`, or `a.wav#t=1.5,3` for a part of it."""
    if not start and end is None:
        return file
    return f"{file}#t={start or 0:.10g}" + ("" if end is None else f",{end:.10g}")
