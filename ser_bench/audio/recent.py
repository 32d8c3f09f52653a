"""The files from which segments were lately taken, kept so that each is indexed or decoded once."""

import math
import os
import threading
import weakref
from collections import OrderedDict
from contextlib import ExitStack
from pathlib import Path

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.formats import identify
from ser_bench.audio.recording import Reader, Recording, Seekable
from ser_bench.audio.waveform import Waveform

_FILES = 32
_SPOOLED_BYTES = 2 * 1024**3


class _Entry:
    def __init__(self) -> None:
        self.recording: Recording | None = None
        self.problem: str | None = None
        self.lock = threading.Lock()

    @property
    def spooled_bytes(self) -> int:
        return self.recording.spooled_bytes if self.recording else 0


_lock = threading.Lock()
_latest: OrderedDict[tuple, _Entry] = OrderedDict()
# Each thread also holds the file that it is working through, so that threads cannot evict one another's.
_thread = threading.local()
_held: weakref.WeakValueDictionary[tuple, _Entry] = weakref.WeakValueDictionary()


class OpenFile(ExitStack):
    """Keeps a segment's file open for a batch's next segment, as opening takes longer than reading a short one."""

    def __init__(self) -> None:
        super().__init__()
        self._path: Path | None = None
        self._opened: tuple[Seekable, Reader] | None = None
        self._read_until = 0.0

    def segment(self, path: Path, start: float | None, end: float | None) -> Waveform:
        # A reader is used again only further on, as telephone codecs cannot go back, and never after it has failed.
        opened = self._opened if path == self._path and (start or 0) >= self._read_until else None
        self._opened = None
        if not opened:
            self.close()
            recording = recent_recording(path)
            if not isinstance(recording, Seekable):
                return recording.clip(start, end)
            opened = recording, self.enter_context(recording.open_reader())
        seekable, reader = opened
        waveform = seekable.clip_from(reader, start, end)
        self._path = path
        self._opened = opened
        self._read_until = math.inf if end is None else end
        return waveform


def recent_recording(path: Path) -> Recording:
    entry = _thread.entry = _entry(path)
    with entry.lock:
        if entry.problem:
            raise BadClipError(entry.problem)
        try:
            entry.recording = entry.recording or identify(path)
        except BadClipError as error:
            entry.problem = str(error)
            raise
        return entry.recording


def _entry(path: Path) -> _Entry:
    status = os.stat(path)
    version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    key = os.path.abspath(path), version, os.getpid()  # a forked process would share the spool's position
    with _lock:
        entry = _latest[key] = _held.setdefault(key, _Entry())
        _latest.move_to_end(key)
        while len(_latest) > _FILES or sum(kept.spooled_bytes for kept in _latest.values()) > _SPOOLED_BYTES:
            _latest.popitem(last=False)
    return entry
