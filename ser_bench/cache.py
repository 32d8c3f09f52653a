"""The one cache: small checksummed files, safe to share between concurrent runs."""

import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ser_bench.files import write_whole

SECTIONS = ("features", "audio", "checkpoints", "demo")
_SETTLED_SECONDS = 2  # a file written within one tick of a coarse clock could change again and keep its times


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
        write_whole(self.folder / key, _checksum(key, data) + data)

    def offer(self, key: str, data: bytes) -> None:
        """`put`, for what is cheap to do without. A run can go on with a cache that is read-only."""
        with suppress(OSError):
            self.put(key, data)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


def usage(cache: Path) -> dict[str, dict[str, int]]:
    """Files and bytes in each section."""
    sizes = {name: _sizes(cache / name) for name in SECTIONS}
    return {name: {"files": len(found), "bytes": sum(found)} for name, found in sizes.items()}


def _sizes(section: Path) -> list[int]:
    return [entry.stat().st_size for folder in section.glob("*/") for entry in os.scandir(folder)]


def clear(cache: Path) -> None:
    """Remove what serbench wrote, and nothing else that `cache` may hold."""
    for name in SECTIONS:
        for folder in (cache / name).glob("[0-9a-f]" * 32):
            Store(folder).clear()
