"""The one cache: small checksummed files, safe to share between concurrent runs."""

import errno
import functools
import hashlib
import json
import os
import re
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ser_bench.runtime.files import remove_abandoned, staged

SECTIONS = ("features", "audio", "checkpoints", "demo")
_SETTLED_SECONDS = 2  # a file written within one tick of a coarse clock could change again and keep its times
_FINGERPRINT = re.compile("[0-9a-f]{32}")
_DEMO_CLIP = re.compile(r"s\d\d_[a-z]+_\d\d\.wav")
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def fingerprint(*parts: object) -> str:
    """A stable key for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_marks(paths: Sequence[Path]) -> str | None:
    """A key that changes with any change to these files, without reading them. None if there is no such key.

    It rests on the inode's change time, which no program can set back, and which Windows does not have.
    """
    try:
        files = [os.stat(path) for path in paths]
    except (OSError, ValueError):
        return None
    if os.name != "posix" or max(file.st_ctime for file in files) > time.time() - _SETTLED_SECONDS:
        return None
    return fingerprint(paths, [(file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns) for file in files])


@dataclass(frozen=True)
class Store:
    """One folder of entries. A damaged entry reads as missing."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        try:
            with open(f"{self.folder}/{key}", "rb", buffering=0) as file:  # a Path would double the cost
                entry = file.read()
        except OSError:
            return None
        return entry[4:] if entry[:4] == _checksum(key, entry[4:]) else None

    def put(self, key: str, data: bytes) -> None:
        """Keep an entry, unless the cache is read-only. A full disk is an error, as results would not fit either."""
        try:
            self._write(key, _checksum(key, data) + data)
        except OSError as error:
            if error.errno in _DISK_FULL:
                raise

    def offer(self, key: str, data: bytes) -> None:
        """`put`, for what is so cheap to do without that not even a full disk matters."""
        with suppress(OSError):
            self.put(key, data)

    def clear(self) -> None:
        """Remove the entries, which their checksums prove to be ours, and the folder if that empties it."""
        if self.folder.is_symlink() or not (files := _files(self.folder)):
            return
        if self.get("size") == demo_size(self.folder):
            _unlink([path for path in files if _DEMO_CLIP.fullmatch(path.name)])
        _unlink([path for path in files if _is_entry(path)])
        remove_abandoned(self.folder)
        with suppress(OSError):
            self.folder.rmdir()

    def _write(self, key: str, entry: bytes) -> None:
        # Staged beside the folder, so that what a killed run left is found without listing every entry.
        section = self.folder.parent
        _tidy_once(section)
        with staged(section, tidy=False) as temporary:
            temporary.write_bytes(entry)
            self.folder.mkdir(exist_ok=True)
            os.replace(temporary, self.folder / key)


_tidy_once = functools.cache(remove_abandoned)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


def demo_size(folder: Path) -> bytes:
    """The content of the entry "size", which vouches for the demo corpus's clips beside it."""
    return str(sum(path.stat().st_size for path in _files(folder) if _DEMO_CLIP.fullmatch(path.name))).encode()


def usage(cache: Path) -> dict[str, dict[str, int]]:
    """Files and bytes in each section."""
    found = {}
    for name in SECTIONS:
        sizes = [path.stat().st_size for store in _stores(cache / name) for path in _files(store.folder)]
        found[name] = {"files": len(sizes), "bytes": sum(sizes)}
    return found


def clear(cache: Path) -> list[Path]:
    """Remove what serbench can prove that it wrote, and follow no link. Returns what is left in the sections."""
    left = []
    for section in (cache / name for name in SECTIONS):
        if section.is_symlink():
            left.append(section)
            continue
        remove_abandoned(section)
        for store in _stores(section):
            store.clear()
        left += sorted(section.glob("*"))
    return left


def _stores(section: Path) -> list[Store]:
    return [Store(folder) for folder in section.glob("*/") if _FINGERPRINT.fullmatch(folder.name)]


def _files(folder: Path) -> list[Path]:
    """The plain files in a folder, which a concurrent run may just have removed."""
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return []


def _is_entry(path: Path) -> bool:
    """Read in pieces, as a file that is not an entry can have any size."""
    try:
        with path.open("rb") as file:
            stored, checksum = file.read(4), zlib.crc32(os.fsencode(path.name))
            while piece := file.read(1 << 20):
                checksum = zlib.crc32(piece, checksum)
    except OSError:
        return False
    return stored == checksum.to_bytes(4)


def _unlink(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
