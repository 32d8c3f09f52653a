"""A command that stops while a thread is in native code keeps its status, its output and its cleanup."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import atexit, os, pathlib, signal, threading, time
from ser_bench import InputError
from ser_bench.cli import main
from ser_bench.cli.app import command

def multiply(matrix):
    while True:
        matrix @ matrix

@command("busy")
def busy(shared, end: str):
    import numpy as np

    threading.Thread(target=multiply, args=[np.ones((600, 600))], daemon=True).start()
    atexit.register(pathlib.Path("cleaned").touch)
    print("so far", end="")
    if end.startswith("SIG"):
        os.kill(os.getpid(), getattr(signal, end))
        time.sleep(60)
    raise InputError("wrong") if end == "input" else RuntimeError("broken")

signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize(("end", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("input", 2), ("fault", 1)])
def test_status_output_and_cleanup_survive(here, end, status):
    result = subprocess.run([sys.executable, "-c", PROGRAM, "busy", end], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (status, "so far")
    assert "Traceback" not in result.stderr
    assert Path("cleaned").exists()
