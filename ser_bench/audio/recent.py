"""The files from which segments were lately taken, kept so that each is indexed or decoded once."""

import os
import threading
import weakref
from collections import OrderedDict
from pathlib import Path

from ser_bench.audio.bad_clip import BadClipError
from ser_bench.audio.formats import identify
from ser_bench.audio.recording import Recording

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
