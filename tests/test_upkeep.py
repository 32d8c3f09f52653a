"""Clearing the cache, a cache that cannot be written, and what killed runs leave behind."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ser_bench
from helpers import SMALL, invoke, stored_predictions
from ser_bench.runtime.files import staged, write_whole
from ser_bench.store.entries import Store

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and signals")
HEX = "0123456789abcdef" * 2
STAGE = """
import sys
from pathlib import Path
from ser_bench.runtime.files import staged

with staged(Path(sys.argv[1])) as work:
    work.mkdir()
    print(work, flush=True)
    sys.stdin.read()
"""


def files(folder):
    return {path for path in Path(folder).rglob("*") if path.is_file()}


def age(*paths):
    two_days_ago = time.time() - 48 * 3600
    for path in paths:
        os.utime(path, (two_days_ago, two_days_ago))


def test_clearing_spares_users_files_wherever_they_are(here):
    ser_bench.run(SMALL, cache="cache")
    features, demo = next(Path("cache/features").iterdir()), next(Path("cache/demo").iterdir())
    mine = {Path("cache/audio", HEX, "take1.wav"), features / HEX, features / "sub" / "names", demo / "mine.wav"}
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("my own")
    Path("cache/checkpoints", HEX).mkdir(parents=True)
    result = invoke("cache", "clear", "--cache", "cache")
    assert result.exit_code == 0 and f"audio/{HEX}" in result.stderr
    assert files("cache") == mine and Path("cache/checkpoints", HEX).is_dir()


def test_clearing_follows_no_link(here):
    for section in ("features", "audio"):
        Store(here / "other" / section / HEX).put("entry", b"data")
    Path("cache/audio").mkdir(parents=True)
    Path("cache/features").symlink_to(here / "other/features")
    Path("cache/audio", HEX).symlink_to(here / "other/audio" / HEX)
    assert invoke("cache", "clear", "--cache", "cache").exit_code == 0
    assert len(files("other")) == 2 and Path("cache/audio", HEX).is_symlink()


def test_a_cache_that_cannot_be_made_stops_no_run(here):
    Path("file").touch()
    sweep = SMALL | {"sweep": {"classifier.C": [1, 10]}}
    without, usual = ser_bench.run(sweep, cache="file/cache"), ser_bench.run(sweep)
    assert [stored_predictions(run) for run in without.runs] == [stored_predictions(run) for run in usual.runs]


@pytest.mark.parametrize("folder", ["results", "cache/features"])
def test_a_later_run_removes_what_a_killed_run_staged_and_not_a_live_ones(here, folder):
    command = [sys.executable, "-c", STAGE, folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as killed, subprocess.Popen(command, **pipes) as live:
        abandoned, in_use = (Path(process.stdout.readline().strip()) for process in (killed, live))
        age(in_use)
        killed.kill()
        killed.wait()
        assert abandoned.exists()
        ser_bench.run(SMALL, cache="cache")
        assert in_use.exists() and not abandoned.exists()


@pytest.mark.parametrize("owner", ["", "-0123456789ab-999999999"])
def test_what_another_machine_or_version_staged_goes_after_a_day_without_a_write(here, owner):
    work, mine = Path(f".incomplete-{HEX}{owner}"), Path(".incomplete-notes")
    work.mkdir()
    (work / "archive.zip").touch()
    mine.touch()
    age(work, mine)
    write_whole(Path("a"), b"")
    assert work.exists()
    age(work / "archive.zip")
    write_whole(Path("a"), b"")
    assert not work.exists() and mine.exists()


def test_a_copy_of_an_entry_under_another_name_is_the_users(here):
    store = Store(here / "features" / HEX)
    store.put("entry", b"data")
    shutil.copy(store.folder / "entry", store.folder / "entry.bak")
    with staged(store.folder.parent) as in_use:
        in_use.touch()
        assert invoke("cache", "clear", "--cache", here).exit_code == 0
        assert files(here) == {store.folder / "entry.bak", in_use}
