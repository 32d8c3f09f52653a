import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ser_bench.store.checkpoints import checkpoints

KEY, OTHER_KEY = "a" * 32, "b" * 32
WAITING_TWIN = f"""
import sys
from pathlib import Path
from ser_bench.store.checkpoints import checkpoints

with checkpoints(Path("cache"), "{KEY}") as kept:
    kept.put("twin", b"fold")
    print("inside", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def cache(here):
    return here / "cache"


def left(cache):
    return [path.name for path in (cache / "checkpoints").iterdir()]


def waiting_twin():
    twin = subprocess.Popen([sys.executable, "-c", WAITING_TWIN], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert twin.stdout.readline().strip() == b"inside"
    return twin


@pytest.mark.parametrize("stop", [ValueError, KeyboardInterrupt])
def test_entries_outlast_a_stop_and_go_with_the_run_that_finishes(cache, stop):
    with pytest.raises(stop), checkpoints(cache, KEY) as kept:
        pickle.loads(pickle.dumps(kept)).put("1", b"fold")
        raise stop
    with checkpoints(cache, OTHER_KEY) as kept:
        assert kept.get("1") is None
    with checkpoints(cache, KEY) as kept:
        assert (kept.get("1"), kept.get("2")) == (b"fold", None)
    assert left(cache) == []


def test_a_stop_before_the_first_entry_leaves_no_folder(cache):
    with pytest.raises(ValueError), checkpoints(cache, KEY):
        raise ValueError
    assert left(cache) == []


def test_the_last_of_two_twins_in_one_process_removes_the_entries(cache):
    with checkpoints(cache, KEY) as slow:
        with checkpoints(cache, KEY) as quick:
            quick.put("1", b"fold")
        assert slow.get("1") == b"fold"
    assert left(cache) == []


@pytest.mark.skipif(os.name != "posix", reason="elsewhere a killed run is known only by its age")
@pytest.mark.parametrize("killed", [False, True])
def test_a_twin_in_another_process_keeps_the_entries_while_it_lives(cache, killed):
    with waiting_twin() as twin:
        if killed:
            twin.send_signal(signal.SIGKILL)
            twin.wait()
        with checkpoints(cache, KEY) as kept:
            assert kept.get("twin") == b"fold"
        assert kept.get("twin") == (None if killed else b"fold")
    assert left(cache) == []


def test_a_twin_on_another_machine_keeps_the_entries_until_it_has_long_been_silent(cache):
    presence = cache / "checkpoints" / KEY / f".incomplete-{'0' * 32}-{'0' * 12}-1"
    with checkpoints(cache, KEY) as kept:
        kept.put("1", b"fold")
        presence.touch()
    assert kept.get("1") == b"fold"
    os.utime(presence, (0, time.time() - 2 * 24 * 3600))
    with checkpoints(cache, OTHER_KEY):
        pass
    assert left(cache) == []


def test_a_cache_that_cannot_be_written_keeps_nothing(cache):
    Path(cache).touch()
    with checkpoints(cache, KEY) as kept:
        kept.put("1", b"fold")
        assert kept.get("1") is None
