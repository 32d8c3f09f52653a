import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import ser_bench
from helpers import SMALL, deep, invoke, read_table, save, write_table


def test_a_run_folder_keeps_the_contract(small_run):
    names = "metrics.json predictions.csv confusion.csv confusion.png feature_counts.csv selected_features.csv"
    assert {path.name for path in small_run.folder.iterdir()} == {
        *names.split(),
        "recipe.yaml",
        "provenance.json",
        "report.html",
        "clips.csv",
    }
    metrics, rows = small_run.metrics, read_table(small_run.folder / "predictions.csv")
    assert (metrics["format"], metrics["n_clips"], metrics["n_speakers"]) == (1, 60, 4)
    assert list(rows[0])[:6] == ["file", "speaker", "fold", "label", "predicted", "score_anger"]
    right = sum(int(row[row["label"]]) for row in read_table(small_run.folder / "confusion.csv"))
    assert right / 60 == metrics["accuracy"]
    assert Image.open(small_run.folder / "confusion.png").width > 300
    assert "synthetic" in metrics["protocol"]["description"]


def test_runs_never_overwrite_each_other(here):
    folders = [ser_bench.run(SMALL).folder for _ in range(3)]
    assert len(set(folders)) == 3 and ser_bench.open_run("results/small").folder == folders[-1]


@pytest.mark.parametrize("full_at", ["report.html", ".incomplete"])
def test_a_full_disk_leaves_no_partial_folder(here, monkeypatch, full_at):
    original = Path.write_bytes

    def write(path, data):
        if path.name.startswith(full_at):
            original(path, data[:3])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return original(path, data)

    monkeypatch.setattr(Path, "write_bytes", write)
    result = invoke("run", save(SMALL), "--cache", "cache")
    assert result.exit_code == 1 and "No space left" in result.stderr
    assert not list(Path("results").rglob("*")) and not list(here.rglob(".incomplete*"))


@deep
def test_training_curves_are_stored(here):
    network = {
        "selectors": [{"name": "dense_head", "epochs": 3}],
        "evaluation": {"split": "holdout", "validation": 0.2},
    }
    run = ser_bench.run(SMALL | network)
    curves = read_table(run.folder / "training_curves.csv")
    assert [row["epoch"] for row in curves] == ["1", "2", "3"] and float(curves[0]["validation_loss"]) > 0
    assert (run.folder / "training_curves.png").exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("job", ["run", "sweep", "audit"])
def test_the_report_in_a_browser(recordings, here, job):
    attack = "<script>document.title='run'+'ning'</script><img src=x>$\\bad$"
    recipe = write_table([[file, label.replace("fear", attack), f"<b>{who}"] for file, label, who in recordings])
    recipe |= {"sweep": {"classifier.C": [1, 2], "classifier.gamma": [0.1, 1]}} if job == "sweep" else {}
    stored = (ser_bench.audit if job == "audit" else ser_bench.run)(recipe | {"paper": {"citation": attack}})
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    address = (stored.folder / "report.html").absolute().as_uri()
    command = ["chromium", *flags.split(), f"--user-data-dir={here / 'profile'}", address]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    for heading in (
        "Confusion matrix",
        "ROC curves",
        "Scores over folds",
        "by speaker",
        "funnel",
        "stable",
        "Worst errors",
    ):
        assert heading in page
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>s01" not in page and page.count("<polyline") == 5
    assert page.count("<img") == page.count('<img src="data:') == (job != "run")
