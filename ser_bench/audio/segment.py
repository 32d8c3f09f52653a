"""What the audio path needs to know of a clip."""

from pathlib import Path
from typing import Protocol


class Segment(Protocol):
    """A file, or the part of it between two times in seconds."""

    @property
    def path(self) -> Path: ...

    @property
    def start(self) -> float | None: ...

    @property
    def end(self) -> float | None: ...
