"""The command line: the only place that prints. Commands import what they need when they run."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from contextlib import suppress

# Importing a module adds its commands, in the order that --help shows.
from ser_bench.cli import run_commands, corpus_commands, tool_commands  # noqa: F401  # isort: skip
from ser_bench.cli.app import app


def main() -> None:
    failure = _Failure()
    atexit.register(failure.exit_past_threads)  # registered first, so it runs after every other cleanup
    # Work is spread over folds and clips. A BLAS thread pool would only cost time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing scikit-learn makes a million long-lived objects, which the collector would walk again and again.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):  # labels and file names must survive any locale
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop cleans up as Ctrl-C does
    try:
        app(prog_name="serbench")
    except SystemExit as stop:
        gc.freeze()  # nor need they be walked on the way out
        failure.status = int(stop.code or 0)
        raise


class _Failure:
    status = 0

    def exit_past_threads(self) -> None:
        """Threads that are still in native code would crash the interpreter's shutdown, and change the status."""
        if not self.status or threading.active_count() == 1:
            return
        with suppress(OSError):  # the reader of a pipe may be gone
            sys.stdout.flush()
        os._exit(self.status)
