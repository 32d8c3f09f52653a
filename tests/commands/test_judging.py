import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ser_bench
from helpers import SMALL, feature_recipe, invoke, planted, read_table, stored_predictions, tone, write_table


def test_an_audit_shows_the_leak(here):
    paper = {"accuracy": 0.9, "protocol": {"fit_on": "all", "shuffle": False}}
    method = {"selectors": [{"name": "f_test", "k": 30}], "evaluation": {"split": "stratified"}, "paper": paper}
    recipe = feature_recipe(*planted(120, 1500, strength=0), **method)
    study = ser_bench.audit(recipe)
    scores = {label: cell["accuracy"] for label, cell in zip(study.labels, study.cells)}
    leaky = {"as published", "shuffled labels, as published"}
    assert scores.keys() - leaky == {
        "fitted inside the folds",
        "as in the recipe",
        "unseen speakers",
        "shuffled labels",
        "no selection",
    }
    assert all(score > 0.6 if row in leaky else score < 0.5 for row, score in scores.items())
    assert {row["row"] for row in read_table(study.folder / "audit.csv") if "LEAKY" in row["protocol"]} == leaky
    assert stored_predictions(study.runs[2]) == stored_predictions(ser_bench.run(recipe))
    assert (study.folder / "audit.png").exists() and ser_bench.verify(study.folder).passed


def test_an_audit_without_speakers_or_a_paper(recordings):
    recipe = write_table([row[:2] for row in recordings], header=["file", "label"])
    study = ser_bench.audit(
        recipe | {"evaluation": {"split": "stratified", "folds": 3}, "tune": {"classifier.C": [1, 2]}}
    )
    assert study.labels == ["fitted inside the folds", "shuffled labels", "no selection"]


def test_compare_ranks_only_what_is_alike(here):
    recipe = feature_recipe(*planted(), selectors=["f_test"])
    sweep = ser_bench.run(recipe | {"sweep": {"selectors.f_test.k": [1, 3, 4]}})
    others = [
        ser_bench.run(recipe | {"name": "leaky"}, ["evaluation.fit_on=all"]),
        ser_bench.run(SMALL | {"name": "a_b & c"}),
    ]
    rows = ser_bench.compare([sweep, *others])
    assert [(row["group"], row["rank"]) for row in rows[2:]] == [(1, 3), (2, 1), (3, 1)]
    assert rows[0]["p"] is None and rows[1]["p"] > 0.05 and rows[2]["p"] < 0.01 and rows[2]["name"].endswith("k=1")
    folders = [sweep.folder, "results/a_b & c"]
    assert r"a\_b \& c" in invoke("compare", *folders, "--format", "latex").stdout
    assert "| 3 |" in invoke("compare", *folders, "--format", "markdown").stdout
    assert len(invoke("compare", *folders, "--format", "csv").stdout.splitlines()) == 5
    assert "unseen speakers" in invoke("compare", *folders).stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("nothing", None),
        ("line endings", None),
        ("label", "data: the label has changed for audio/s01_anger_00.wav"),
        ("audio", "data: the audio has changed for audio/s01_anger_00.wav"),
        ("new label", "data: the label has changed for audio/s01_anger_00.wav"),
        ("broken audio", "data: the audio has changed for audio/s01_anger_00.wav"),
        ("prediction", "predictions.csv was changed after the run"),
        ("score", "does not follow from predictions.csv"),
        ("recipe", "feature counts: f_test 5 -> 2"),
    ],
)
def test_verify_names_the_cause(recordings, change, cause):
    folder = Path(
        shutil.move(ser_bench.run(write_table(recordings) | {"selectors": [{"name": "f_test", "k": 5}]}).folder, "kept")
    )
    predictions = (folder / "predictions.csv").read_text().splitlines()
    if change in ("label", "new label"):
        write_table([[recordings[0][0], "fear" if change == "label" else "awe", "s01"], *recordings[1:]])
    elif change == "broken audio":
        Path(recordings[0][0]).write_text("junk")
    elif change == "audio":
        tone(recordings[0][0])
    elif change == "prediction":
        cells = predictions[1].split(",")
        cells[4] = "fear" if cells[4] != "fear" else "anger"
        (folder / "predictions.csv").write_text("\n".join([predictions[0], ",".join(cells), *predictions[2:]]))
    elif change == "line endings":
        (folder / "predictions.csv").write_bytes("\r\n".join(predictions).encode())
    elif change == "score":
        (folder / "metrics.json").write_text(
            json.dumps(json.loads((folder / "metrics.json").read_text()) | {"uar": 0.99})
        )
    elif change == "recipe":
        (folder / "recipe.yaml").write_text((folder / "recipe.yaml").read_text().replace("k: 5", "k: 2"))
    result = invoke("verify", folder, "--junit", "verify.xml")
    suite = ElementTree.parse("verify.xml").getroot()
    assert (result.exit_code, suite.get("failures")) == ((1, "1") if cause else (0, "0"))
    assert cause is None or (cause in result.stdout and cause in suite.find("testcase/failure").text)


def test_verify_notes_other_versions(small_run, here):
    folder = Path(shutil.copytree(small_run.folder, "kept"))
    provenance = json.loads((folder / "provenance.json").read_text())
    provenance["versions"]["numpy"] = "0.1"
    (folder / "provenance.json").write_text(json.dumps(provenance))
    verdict = ser_bench.verify(folder)
    assert verdict.passed and "numpy 0.1 ->" in verdict.notes[0]
