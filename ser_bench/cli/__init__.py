"""The command line: the only place that prints. Commands import what they need when they run."""

import atexit
import ctypes
import gc
import io
import os
import signal
import sys
import threading

# Importing a module adds its commands, in the order that --help shows.
from ser_bench.cli import run_commands, corpus_commands, tool_commands  # noqa: F401  # isort: skip
from ser_bench.cli.app import app


def main() -> None:
    # Work is spread over folds and clips. A BLAS thread pool would only cost time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing scikit-learn makes a million long-lived objects, which the collector would walk again and again.
    gc.set_threshold(200_000, 50, 100)
    _keep_freed_memory()
    for stream in (sys.stdout, sys.stderr):  # labels and file names must survive any locale
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop cleans up as Ctrl-C does
    try:
        app(prog_name="serbench")
    except SystemExit as stop:
        gc.freeze()  # nor need they be walked on the way out
        if stop.code and threading.active_count() > 1:
            # Threads that are still in native code would crash a normal shutdown, and change the status.
            atexit._run_exitfuncs()
            sys.stdout.flush()
            os._exit(int(stop.code))
        raise


def _keep_freed_memory() -> None:
    """glibc hands each fold's matrices back to the system, and then pays a page fault for every 4 kB of the next."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for parameter, megabytes in ((trim_threshold, 256), (top_pad, 64), (mmap_threshold, 32)):
            mallopt(parameter, megabytes << 20)
