"""Files and folders that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ser_bench.errors import InputError


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden, unused path in `folder`. Whatever is still there afterwards is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f".incomplete-{uuid.uuid4().hex}"
    try:
        yield path
    finally:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    with staged(path.parent) as temporary:
        temporary.write_bytes(data)
        os.replace(temporary, path)


def publish_folder(temporary: Path, target: Path) -> bool:
    """Rename a finished folder. False if `target` is taken: a rename never replaces a folder with content."""
    try:
        temporary.rename(target)
    except OSError:
        if not target.exists():
            raise
        return False
    return True


def refuse_to_replace(path: Path, force: bool) -> None:
    if path.is_dir() or (path.exists() and not force):
        raise InputError(f"{path} exists. Choose another --output, or add --force to replace a file.")
