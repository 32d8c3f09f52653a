"""The one cache: small checksummed files, safe to share between concurrent runs."""

import hashlib
import json
import os
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path

from ser_bench.files import write_whole

SECTIONS = ("features", "audio", "checkpoints", "demo")


def fingerprint(*parts: object) -> str:
    """A stable key for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Store:
    """One folder of entries. A damaged entry reads as missing."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        try:
            entry = (self.folder / key).read_bytes()
        except OSError:
            return None
        return entry[4:] if entry[:4] == _checksum(key, entry[4:]) else None

    def put(self, key: str, data: bytes) -> None:
        write_whole(self.folder / key, _checksum(key, data) + data)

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
