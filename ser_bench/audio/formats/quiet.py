"""Muting libmpg123, which reports odd frames with `fprintf(stderr, ...)`. libsndfile has no setting for that.

Redirecting descriptor 2 would also swallow the progress bar and other threads' messages. Python writes to the
descriptor without C's `stderr` stream, so only that stream is pointed elsewhere, as the C library allows.
"""

import ctypes
import functools
import os
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_saved: list[int | None] = []  # one entry for each thread that is decoding; the first is the true stream


@contextmanager
def c_stderr_muted() -> Iterator[None]:
    with _lock:
        stderr, null = _streams()
        _saved.append(stderr.value)
        stderr.value = null
    try:
        yield
    finally:
        with _lock:
            stderr.value = _saved.pop()


@functools.cache
def _streams() -> tuple[ctypes.c_void_p, int | None]:
    """C's variable `stderr`, and a stream to nowhere. Where it is not a variable, one that nothing reads."""
    if sys.platform != "darwin" and platform.libc_ver()[0] != "glibc":
        return ctypes.c_void_p(), None
    libc = ctypes.CDLL(None)
    libc.fopen.restype = ctypes.c_void_p
    stderr = ctypes.c_void_p.in_dll(libc, "__stderrp" if sys.platform == "darwin" else "stderr")
    return stderr, libc.fopen(os.fsencode(os.devnull), b"w") or stderr.value
