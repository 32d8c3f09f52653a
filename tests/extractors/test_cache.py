from pathlib import Path

import pytest

import ser_bench
from helpers import SMALL, invoke, stored_predictions, tone, write_table
from ser_bench.extractors import compute
from ser_bench.extractors.mfcc import Mfcc


@pytest.fixture
def calls(monkeypatch, here):
    """One entry for each clip that is really extracted."""
    made, original = [], Mfcc.extract
    monkeypatch.setattr(Mfcc, "extract", lambda *arguments: made.append(1) or original(*arguments))
    monkeypatch.setenv("SERBENCH_CACHE", str(here / "cache"))
    return made


def test_entries_follow_content_settings_and_versions(recordings, calls, monkeypatch):
    def extracted(recipe, *changes):
        calls.clear()
        ser_bench.run(recipe, changes)
        return len(calls)

    recipe = write_table(recordings)
    assert extracted(recipe) == 60
    assert extracted(SMALL, "classifier=knn", "audio.rate=16000") == 0  # the same audio under other names
    tone(recordings[0][0])
    assert extracted(recipe) == 1
    assert extracted(recipe, "extractor.coefficients=5") == 60
    assert extracted(recipe, "audio.trim=true") == 60
    assert [extracted(recipe, f"augment={step}") for step in ("noise", "noise", "{name: noise, seed: 1}")] == [
        60,
        0,
        60,
    ]
    monkeypatch.setattr(Mfcc, "version", 2)
    assert extracted(recipe) == 60
    monkeypatch.setattr(compute, "installed", lambda name: "another")
    assert extracted(recipe) == 60


def test_damaged_entries_are_recomputed(calls):
    expected = stored_predictions(ser_bench.run(SMALL))
    entries = sorted(Path("cache/features").glob("*/*"))
    entries[0].write_bytes(b"")
    entries[1].write_bytes(entries[1].read_bytes()[:-1] + b"\x55")
    entries[2].write_bytes(entries[3].read_bytes())
    next(Path("cache/demo").glob("*/*.wav")).unlink()
    calls.clear()
    assert stored_predictions(ser_bench.run(SMALL)) == expected
    assert len(calls) == 3


def test_clearing_removes_only_what_serbench_wrote(calls):
    ser_bench.run(SMALL)
    Path("cache/features/mine").mkdir()
    Path("cache/features/mine/notes.txt").write_text("keep")
    assert invoke("cache", "clear").exit_code == 0
    assert [path.name for path in Path("cache").rglob("*") if path.is_file()] == ["notes.txt"]
