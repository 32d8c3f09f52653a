"""Writing results folders. A folder appears whole or not at all, and is never overwritten."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from ser_bench.errors import InputError
from ser_bench.runtime.files import publish_folder, staged

File = tuple[str, str | bytes]  # a path within the folder, and the content


def check_writable(folder: Path, option: str = "--out") -> None:
    """Find out before the long work that the results would have nowhere to go."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Results cannot be written under {nearest}. Choose another {option}.")


def publish(parent: Path, files: Iterable[File]) -> Path:
    """A new folder in `parent`, named for the time."""
    with staged(parent.parent) as work:
        for name, content in files:
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        parent.mkdir(exist_ok=True)
        stamp = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
        names = (parent / (stamp if attempt == 1 else f"{stamp}-{attempt}") for attempt in count(1))
        return next(target for target in names if publish_folder(work, target))
