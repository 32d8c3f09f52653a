import os
from pathlib import Path

import numpy as np
import pytest

import ser_bench
from helpers import SMALL, feature_recipe, invoke, planted, stored_predictions, tone, write_table
from ser_bench.extractors import compute
from ser_bench.extractors.mfcc import Mfcc
from ser_bench.extractors.table import FeatureTable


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


@pytest.mark.skipif(os.name != "posix", reason="tables are cached only where files have a change time")
def test_a_feature_table_is_parsed_again_when_it_or_its_clips_change(calls, monkeypatch):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    original = FeatureTable.read
    monkeypatch.setattr(FeatureTable, "read", lambda *arguments: calls.append(1) or original(*arguments))
    X, y = planted(60, 2)

    def read(*changes):
        calls.clear()
        return np.load(ser_bench.extract(recipe, "out.npz", changes, force=True))["features"], len(calls)

    recipe = feature_recipe(X, y)
    for parsed in (1, 0):
        np.testing.assert_equal(read(), (X.astype("f4"), parsed))
    np.testing.assert_equal(read("labels.drop=class0"), (X[y > 0].astype("f4"), 1))
    np.testing.assert_equal(read("extractor.ignore=x0"), (X[:, 1:].astype("f4"), 1))
    feature_recipe(X.round(2), y)
    np.testing.assert_equal(read("extractor.ignore=x0"), (X.round(2)[:, 1:].astype("f4"), 1))


@pytest.mark.parametrize("damage", ["emptied", "cut", "header", "value", "replaced"])
def test_a_damaged_block_is_recomputed(calls, damage):
    expected = stored_predictions(ser_bench.run(SMALL))
    block = min(Path("cache/features").glob("*/*.npy"))
    content, held = block.read_bytes(), len(np.load(block)["digests"][0])
    damaged = {
        "emptied": b"",
        "cut": content[:-8],
        "header": content[:20] + b"((" + content[22:],
        "value": content[:-1] + bytes([content[-1] ^ 1]),
    }
    if damage == "replaced":
        records = np.load(block)
        records["values"] += 1
        np.save(block, records)
    else:
        block.write_bytes(damaged[damage])
    next(Path("cache/demo").glob("*/*.wav")).unlink()
    calls.clear()
    assert stored_predictions(ser_bench.run(SMALL)) == expected
    assert len(calls) == held and not block.exists()


def test_clearing_removes_only_what_serbench_wrote(calls):
    ser_bench.run(SMALL)
    Path("cache/features/mine").mkdir()
    Path("cache/features/mine/notes.txt").write_text("keep")
    assert invoke("cache", "clear").exit_code == 0
    assert [path.name for path in Path("cache").rglob("*") if path.is_file()] == ["notes.txt"]


def test_a_recording_that_changes_after_the_scan_is_not_cached_as_the_old_one(recordings, calls, monkeypatch):
    recipe, file = write_table(recordings), Path(recordings[0][0])
    original, load_libraries = file.read_bytes(), compute.load_libraries
    expected = ser_bench.extract(recipe, "expected.csv", cache="other").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(compute, "load_libraries", lambda cls: (tone(file), load_libraries(cls)))
        with pytest.raises(ser_bench.InputError, match="changed during the run"):
            ser_bench.extract(recipe, "out.csv")
    file.write_bytes(original)
    assert ser_bench.extract(recipe, "out.csv").read_text() == expected
