"""Interruptions, concurrent runs, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest

import ser_bench
from helpers import COMMAND, SMALL, save, stored_predictions

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
SLOW = """
import os, time
from sklearn.svm import SVC

class Slow:
    def extract(self, samples, rate):
        with open("calls", "a") as log:
            print(os.getpid(), file=log)
        time.sleep(0.03)
        return [samples.std(), len(samples), samples.max()]

class SlowSvm(SVC):
    def fit(self, X, y):
        with open("fits", "a") as log:
            print(os.getpid(), file=log)
        time.sleep(0.2)
        return super().fit(X, y)
"""


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def logged(name):
    return Path(name).read_text().split() if Path(name).exists() else []


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def slow(here):
    Path("slow_parts.py").write_text(SLOW)
    return SMALL | {"extractor": "slow_parts.Slow"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_folder_or_worker_and_is_reused(slow, stop):
    command = [*COMMAND, "run", save(slow), "--cache", "cache", "--jobs", "2"]
    # A shell ignores Ctrl-C in its background jobs, and the run would inherit that from a test started so.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=listen) as process:
        until(lambda: len(logged("calls")) >= 40)
        process.send_signal(stop)
    assert process.returncode == (-9 if stop == signal.SIGKILL else 130)
    until(lambda: not any(map(alive, logged("calls"))), 5)
    assert not Path("results").exists()
    subprocess.run(command, check=True, capture_output=True)
    assert len(logged("calls")) <= 60 + 16  # each worker may lose two small batches


def test_four_runs_at_once_share_an_empty_cache(here):
    command = [*COMMAND, "run", save(SMALL), "--cache", "cache", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(4)]
    runs = [ser_bench.open_run(json.loads(process.communicate()[0])["folder"]) for process in processes]
    assert len({run.folder for run in runs}) == 4 and len({stored_predictions(run) for run in runs}) == 1


@pytest.mark.skipif(not find_spec("distributed"), reason="needs the dask extra")
@pytest.mark.parametrize("killed_during", ["calls", "fits"])
def test_dask_gives_the_local_predictions_when_a_worker_is_killed(slow, killed_during):
    recipe = slow | {"classifier": "slow_parts.SlowSvm", "sweep": {"classifier.C": [1, 10]}}
    with ExitStack() as stack:

        def start(*arguments):
            folders = [Path(ser_bench.__file__).parents[1]]
            if arguments[0] == "worker":  # the scheduler does without the user's classes
                folders.append(Path.cwd())
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = subprocess.Popen(
                [*command, "--dashboard-address", "127.0.0.1:0"], env=environment, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        until(lambda: "".join(logged("scheduler.json")).endswith("}"))
        address = json.loads(Path("scheduler.json").read_text())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        command = [
            *COMMAND,
            "run",
            save(recipe),
            "--backend",
            "dask",
            "--scheduler",
            address,
            "--cache",
            "cache",
            "--json",
        ]
        run = subprocess.Popen(command, stdout=subprocess.PIPE)
        stack.callback(run.kill)
        until(lambda: len(logged(killed_during)) >= 3)
        {worker.pid: worker for worker in workers}[int(logged(killed_during)[-1])].kill()
        study = ser_bench.open_run(json.loads(run.communicate(timeout=120)[0])["folder"])
    assert set(logged("calls") + logged("fits")) == {str(worker.pid) for worker in workers}
    local = ser_bench.run(recipe, jobs=1, cache="other")
    assert [stored_predictions(run) for run in study.runs] == [stored_predictions(run) for run in local.runs]
