"""Edited and damaged results folders. Those under folders_0.2.0 were written by that version."""

import json
import shutil
from pathlib import Path

import pytest

import ser_bench
from helpers import ROOT, SMALL, invoke
from ser_bench import InputError

OLD = Path(__file__).parent / "folders_0.2.0"


@pytest.fixture
def copy(here):
    return lambda kind: Path(shutil.copytree(OLD / kind, kind))


def leaves(value, keys=()):
    if not isinstance(value, dict | list):
        yield keys, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(item, (*keys, key))


def edit(path, keys, value):
    """Set one figure of a JSON file, or remove it if `value` is `...`."""
    content = parent = json.loads(path.read_text())
    for key in keys[:-1]:
        parent = parent[key]
    if value is ...:
        del parent[keys[-1]]
    else:
        parent[keys[-1]] = value
    path.write_text(json.dumps(content))


def unnoticed_edits(path):
    """The numbers and flags of a JSON file that can be changed one at a time without a fault."""
    original, unnoticed = path.read_text(), set()
    for keys, value in leaves(json.loads(original)):
        if isinstance(value, int | float):
            changed = not value if isinstance(value, bool) else value + (1 if isinstance(value, int) else 0.001)
            edit(path, keys, changed)
            if not ser_bench.open_run(path.parent).faults():
                unnoticed.add(keys)
            path.write_text(original)
    return unnoticed


def test_the_reference_runs_are_intact():
    for folder in (ROOT / "results" / "reference").iterdir():
        assert ser_bench.open_run(folder).faults() == [], folder


@pytest.mark.parametrize("kind", ["run", "sweep", "audit"])
def test_folders_of_an_earlier_version_verify(kind):
    verdict = ser_bench.verify(OLD / kind)
    assert verdict.failures == []
    assert kind != "run" or any("too narrow" in note for note in verdict.notes)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"evaluation.repeats": 2, "evaluation.folds": 2, "evaluation.shuffle_labels": True},
        {"evaluation.repeats": 2, "selectors": ["speaker_center"]},
        {"evaluation": {"split": "holdout", "validation": 0.2, "fit_on": "all"}, "augment": ["noise"]},
        {"evaluation": {"split": "resubstitution"}, "selectors": [], "tune": {"classifier.gamma": ["scale", 1e-7]}},
        {"selectors": [{"name": "union", "branches": [["standardize", "pca"], [{"name": "f_test", "k": 3}]]}]},
    ],
)
def test_a_new_run_is_intact(here, changes):
    assert ser_bench.run(SMALL, changes).faults() == []


def test_every_edited_number_of_a_run_is_noticed(copy):
    assert unnoticed_edits(copy("run") / "metrics.json") == set()


def test_every_edited_number_of_a_study_is_noticed(copy):
    assert unnoticed_edits(copy("sweep") / "study.json") == set()


def test_the_message_names_the_file_and_the_figure(copy):
    folder = copy("run")
    edit(folder / "metrics.json", ("per_class", "anger", "auc"), 0.125)
    with pytest.raises(InputError, match=r"metrics\.json does not follow .*per_class\.anger\.auc is 0\.125"):
        ser_bench.open_run(folder).require_intact()


def test_a_new_run_may_not_have_the_earlier_intervals(copy):
    folder = copy("run")
    edit(folder / "provenance.json", ("versions", "ser-bench"), "0.3.0")
    assert "confidence_intervals" in ser_bench.open_run(folder).faults()[0]


def test_a_leak_cannot_be_edited_away(here):
    folder = ser_bench.run(SMALL, ["evaluation.fit_on=all"]).folder
    for key, value in {"leaky": False, "marks": [], "description": "unseen speakers", "fit_on": "train"}.items():
        edit(folder / "metrics.json", ("protocol", key), value)
        assert ser_bench.open_run(folder).faults()


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        *(("run", f"{name}.csv") for name in ("predictions", "clips", "confusion", "feature_counts", "tuning")),
        ("sweep", "sweep.csv"),
        ("sweep", "cells/002/predictions.csv"),
        ("audit", "audit.csv"),
    ],
)
def test_a_cut_or_garbled_table_is_noticed(copy, kind, file):
    path = copy(kind) / file
    whole = path.read_bytes()
    lines = whole.splitlines(keepends=True)
    for content in (b"", lines[0], whole[: -len(lines[-1]) // 2], b"\xff\0", b"a,b\n1,2\n", whole + b"1,2\n"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=path.name):
            ser_bench.open_run(kind).require_intact()
    path.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    ser_bench.open_run(kind).require_intact()


@pytest.mark.parametrize(
    ("kind", "file"), [("run", "metrics.json"), ("run", "provenance.json"), ("audit", "study.json")]
)
def test_damaged_json_is_bad_input(copy, kind, file):
    path = copy(kind) / file
    for content in ("{}", "[]", "null", "", path.read_text()[:200]):
        path.write_text(content)
        result = invoke("verify", kind)
        assert result.exit_code == 2 and file in result.stderr and "damaged" in result.stderr


@pytest.mark.parametrize(("kind", "file"), [("run", "metrics.json"), ("sweep", "study.json")])
def test_a_missing_or_mistyped_score_is_a_fault_and_no_crash(copy, kind, file):
    path = copy(kind) / file
    original = path.read_text()
    scores = [keys for keys, value in leaves(json.loads(original)) if isinstance(value, float) and "values" not in keys]
    parents = {path[:length] for path in scores for length in range(1, len(path))}
    for keys in [*scores, *parents]:
        for value in (..., "high", float("nan")):
            edit(path, keys, value)
            assert ser_bench.open_run(kind).faults(), keys
            path.write_text(original)


@pytest.mark.parametrize("keys", [("confidence_intervals", "uar", 0), ("chance", "accuracy"), ("features",)])
def test_the_rerun_vouches_for_cells_that_were_not_kept(copy, keys):
    folder = copy("audit")
    (folder / "audit.csv").unlink()
    edit(folder / "study.json", ("cells", 1, *keys), 0.01)
    assert ser_bench.open_run(folder).faults() == []
    (failure,) = ser_bench.verify(folder).failures
    assert failure.startswith("fitted inside the folds") and "0.01 ->" in failure
