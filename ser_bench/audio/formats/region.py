"""The part of a file that a decoder is shown."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

_SEARCH_BYTES = 1024**2


class Region(NamedTuple):
    path: Path
    start: int
    stop: int
    patches: tuple[tuple[int, bytes], ...] = ()  # bytes to show in place of those at a position in the file

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_RegionFile(self))

    def is_whole_file(self) -> bool:
        return not self.start and not self.patches and self.stop == os.path.getsize(self.path)


class _RegionFile(io.RawIOBase):
    def __init__(self, region: Region) -> None:
        self.region = region
        self.position = region.start
        self.file = io.FileIO(region.path)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: self.region.start, os.SEEK_CUR: self.position, os.SEEK_END: self.region.stop}
        # A damaged file can send its decoder anywhere, and an exception in a decoder's callback is printed.
        self.position = min(max(origins[whence] + offset, self.region.start), self.region.stop)
        return self.position - self.region.start

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)[: self.region.stop - self.position]
        self.file.seek(self.position)
        count = self.file.readinto(view) or 0
        for place, patch in self.region.patches:
            for index, byte in enumerate(patch, place - self.position):
                if 0 <= index < count:
                    view[index] = byte
        self.position += count
        return count

    def close(self) -> None:
        if hasattr(self, "file"):
            self.file.close()
        super().close()


def read_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def find(file: BinaryIO, pattern: bytes, start: int, stop: int) -> int | None:
    for position in range(start, stop, _SEARCH_BYTES):
        block = read_at(file, position, min(_SEARCH_BYTES + len(pattern), stop - position))
        if (index := block.find(pattern)) >= 0:
            return position + index
    return None


def only_zeros(file: BinaryIO, start: int, stop: int) -> bool:
    positions = range(start, stop, _SEARCH_BYTES)
    blocks = (read_at(file, position, min(_SEARCH_BYTES, stop - position)) for position in positions)
    return not any(block.strip(b"\0") for block in blocks)
