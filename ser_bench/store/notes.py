"""Notes on users' files, which hold for as long as a file is unchanged.

All files share a fixed number of entries, chosen by their paths, so a new or edited file rewrites only one. If two
runs rewrite an entry at once, the notes of one are lost, and are made again.
"""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple

from ser_bench.store.entries import Store, file_mark

_ENTRIES = 64
_SETS_OF_PARTS = 4  # several recipes may cut one file in their own ways


class Note(NamedTuple):
    values: list[Any]  # for JSON
    data: bytes


Parts = dict[str, Note]  # by the name of a part of the file


class NotedFile(NamedTuple):
    mark: str
    parts: Parts


@dataclass(frozen=True)
class Notes:
    store: Store

    def read(self, marks: Mapping[str, str]) -> Iterator[tuple[str, Parts]]:
        """The notes on each path that still has the `file_mark` that they were made under."""
        for entry, paths in _by_entry(marks).items():
            noted = _decode(self.store.get(entry))
            for path in paths:
                if path in noted and noted[path].mark == marks[path]:
                    yield path, noted[path].parts

    def add(self, files: Mapping[str, NotedFile]) -> None:
        for entry, paths in _by_entry(files).items():
            noted = _decode(self.store.get(entry))
            count_before = len(noted)
            for path in paths:
                noted[path] = _joined(files[path], noted.get(path))
            # Each time an entry has doubled, it forgets the files that have gone. That keeps the cost linear.
            if count_before and len(noted).bit_length() > count_before.bit_length():
                noted = {path: file for path, file in noted.items() if path in files or file_mark(path) == file.mark}
            self.store.offer(entry, _encode(noted))


def _by_entry(paths: Iterable[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for path in paths:
        number = zlib.crc32(os.fsencode(path)) % _ENTRIES
        grouped[f"files{number:02}"].append(path)
    return grouped


def _joined(new: NotedFile, old: NotedFile | None) -> NotedFile:
    """The new parts, and the latest of the old, so that cutting a file again and again does not grow its notes."""
    if old is None or old.mark != new.mark:
        return new
    room = max(len(old.parts), _SETS_OF_PARTS * len(new.parts))
    others = [(name, note) for name, note in old.parts.items() if name not in new.parts]
    latest_first = [*new.parts.items(), *others]
    return NotedFile(new.mark, dict(latest_first[:room]))


def _encode(noted: dict[str, NotedFile]) -> bytes:
    """Compressed JSON, then the notes' data as it is."""
    index, data = [], []
    for path, (mark, parts) in noted.items():
        index.append([path, mark, [[name, note.values, len(note.data)] for name, note in parts.items()]])
        data += [note.data for note in parts.values()]
    return b"".join([zlib.compress(json.dumps(index).encode()), *data])


def _decode(entry: bytes | None) -> dict[str, NotedFile]:
    if entry is None:
        return {}
    decompressor = zlib.decompressobj()
    index = json.loads(decompressor.decompress(entry))
    data = BytesIO(decompressor.unused_data)
    noted = {}
    for path, mark, parts in index:
        noted[path] = NotedFile(mark, {name: Note(values, data.read(size)) for name, values, size in parts})
    return noted
