"""The one cache: checksummed files, safe to share between concurrent runs."""

import errno
import functools
import hashlib
import json
import os
import re
import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ser_bench.runtime.files import can_write, remove_abandoned, scratch_folder, staged

SECTIONS = ("features", "audio", "checkpoints", "demo")
BLOCK_NAME = re.compile(r"(?P<stem>[0-9a-f]{24})-(?P<checksum>[0-9a-f]{8})\.npy")
_SETTLED_SECONDS = 2  # a file written within one tick of a coarse clock could change again and keep its times
_FINGERPRINT = re.compile("[0-9a-f]{32}")
_DEMO_CLIP = re.compile(r"s\d\d_[a-z]+_\d\d\.wav")
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def fingerprint(*parts: object) -> str:
    """A stable key for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_mark(path: str | Path) -> str | None:
    """A key that changes with any change to this file, without reading it. None if there is no such key.

    It rests on the inode's change time, which no program can set back, and which Windows does not have.
    """
    try:
        file = os.stat(path)
    except (OSError, ValueError):
        return None
    if os.name != "posix" or file.st_ctime > time.time() - _SETTLED_SECONDS:
        return None
    state = f"{file.st_ino} {file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"
    return hashlib.blake2b(state.encode(), digest_size=8).hexdigest()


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
        self.write(key, _checksum(key, data) + data)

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
        _unlink([path for path in files if _is_ours(path)])
        remove_abandoned(self.folder)
        with suppress(OSError):
            self.folder.rmdir()

    def write(self, name: str, content: bytes | memoryview) -> bool:
        """False if the cache is read-only. A full disk is an error, as results would not fit either."""
        # Staged beside the folder, so that what a killed run left is found without listing every entry.
        section = self.folder.parent
        try:
            _tidy_once(section)
            with staged(section, tidy=False) as temporary:
                temporary.write_bytes(content)
                self.folder.mkdir(exist_ok=True)
                os.replace(temporary, self.folder / name)
        except OSError as error:
            if error.errno in _DISK_FULL:
                raise OSError(error.errno, error.strerror, str(section.parent)) from error
            return False
        return True

    def or_scratch(self) -> "Store":
        """This store if it can be written, and else one that lasts as long as this process."""
        if can_write(self.folder if os.path.isdir(self.folder) else self.folder.parent):
            return self
        return Store(scratch_folder() / self.folder.parent.name / self.folder.name)


_tidy_once = functools.cache(remove_abandoned)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


def block_name(content: memoryview) -> str:
    """An entry starts with its checksum. A block must stay a NumPy file, so its name has it."""
    stem = uuid.uuid4().hex[:24]
    return f"{stem}-{zlib.crc32(content, zlib.crc32(stem.encode())):08x}.npy"


def is_intact(path: Path) -> bool:
    """Whether an entry or a block has the checksum of its own name and content."""
    with path.open("rb") as file:
        if block := BLOCK_NAME.fullmatch(path.name):
            name, stored = block["stem"], bytes.fromhex(block["checksum"])
        else:
            name, stored = path.name, file.read(4)
        checksum = zlib.crc32(os.fsencode(name))
        while piece := file.read(1 << 20):
            checksum = zlib.crc32(piece, checksum)
    return stored == checksum.to_bytes(4)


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


def _is_ours(path: Path) -> bool:
    try:
        return is_intact(path)
    except OSError:
        return False


def _unlink(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
