"""Files and folders that appear whole or not at all."""

import atexit
import functools
import hashlib
import os
import platform
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ser_bench.errors import InputError

# Versions before 0.3.0 named no owner.
_STAGED = re.compile(r"\.incomplete-[0-9a-f]{32}(-(?P<machine>[0-9a-f]{12})-(?P<pid>\d{1,9}))?")
_ABANDONED_SECONDS = 24 * 3600  # far longer than any write pauses, or two machines' clocks differ


@contextmanager
def staged(folder: Path, tidy: bool = True) -> Iterator[Path]:
    """A hidden, unused path in `folder`. Whatever is still there afterwards is removed.

    With `tidy`, so is what killed runs left in `folder`, which costs a listing.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if tidy:
        remove_abandoned(folder)
    path = folder / f".incomplete-{uuid.uuid4().hex}-{_machine()}-{os.getpid()}"
    try:
        yield path
    finally:
        _remove(path)


def write_whole(path: Path, data: bytes) -> None:
    with staged(path.parent) as temporary:
        temporary.write_bytes(data)
        os.replace(temporary, path)


def remove_abandoned(folder: Path) -> None:
    """Remove what was staged in `folder` by a run that is over."""
    for path in folder.glob(".incomplete-*"):
        with suppress(OSError):  # another run was quicker, or it is another user's
            if _is_abandoned(path):
                _remove(path)


def _is_abandoned(path: Path) -> bool:
    name = _STAGED.fullmatch(path.name)
    if not name or path.is_symlink():
        return False
    if name["machine"] == _machine() and os.name == "posix":
        return not _is_running(int(name["pid"]))
    # Another machine's processes cannot be seen, and locks do not hold on every shared file system.
    last_write = max(part.lstat().st_mtime for part in (path, *path.rglob("*")))
    return time.time() - last_write > _ABANDONED_SECONDS


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # signal 0 only asks
    except ProcessLookupError:
        return False
    return True


@functools.cache
def _machine() -> str:
    """Equal for processes that see the same process ids. Containers can share a host name, and do not."""
    marks = [platform.node()]
    with suppress(OSError):  # only Linux has them
        marks += [Path("/proc/sys/kernel/random/boot_id").read_text(), os.readlink("/proc/self/ns/pid")]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:12]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def can_write(folder: Path) -> bool:
    """Whether files can be made in `folder`, which is itself made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@functools.cache
def scratch_folder() -> Path:
    """A private folder that lasts as long as this process, in place of a cache that cannot be written."""
    folder = tempfile.mkdtemp(prefix="serbench-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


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
