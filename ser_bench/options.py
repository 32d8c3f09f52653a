"""Where and how work runs. Nothing here changes a result."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

import joblib
import platformdirs

from ser_bench.errors import InputError


class Progress:
    """Receives progress. This one is silent; subclass it to show something."""

    def update(self, stage: str, done: int, total: int) -> None:
        """`done` of `total` units of `stage` are finished."""

    def notice(self, text: str) -> None:
        """Something that the user should know, such as a skipped clip."""


class Keywords(TypedDict, total=False):
    """The keyword arguments that the Python functions share."""

    data: str | Path | None
    cache: str | Path | None
    out: str | Path | None
    jobs: int | None
    scheduler: str | None
    progress: Progress | None


@dataclass(frozen=True)
class Options:
    data: Path
    cache: Path
    out: Path
    jobs: int
    scheduler: str | None = None
    progress: Progress = field(default_factory=Progress)

    @classmethod
    def of(cls, given: Keywords) -> "Options":
        if unknown := given.keys() - Keywords.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        jobs = given.get("jobs")
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"--jobs must be 1 or more, not {jobs}.")
        data = given.get("data") or os.environ.get("SERBENCH_DATA") or platformdirs.user_data_path("serbench")
        cache = given.get("cache") or os.environ.get("SERBENCH_CACHE") or platformdirs.user_cache_path("serbench")
        return cls(
            data=Path(data).expanduser().absolute(),
            cache=Path(cache).expanduser().absolute(),
            out=Path(given.get("out") or "results").expanduser(),
            jobs=joblib.cpu_count() if jobs is None or jobs == -1 else jobs,
            scheduler=given.get("scheduler"),
            progress=given.get("progress") or Progress(),
        )
