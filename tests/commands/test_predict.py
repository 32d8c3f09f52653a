"""A model gives the labels that it was trained to give, or says why it does not."""

import csv
import io
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

import ser_bench
from encoders import TINY, tiny_encoder
from helpers import SMALL, deep, feature_recipe, invoke, planted, save, tone, write_table
from ser_bench import InputError
from ser_bench.extractors.mfcc import Mfcc

OWN = """
import os
class Ends:
    def __init__(self, table=None): self.table = table
    def names(self): return os.environ.get("ORDER", "low high").split()
    def extract(self, samples, rate): return [samples.min(), samples.max() * float(open(self.table).read())]
class Scale:
    def __init__(self, table=None): self.table = table
    def fit(self, X, y): return self
    def transform(self, X): return X * float(open(self.table).read())
"""
TRUST = ["own.Ends", "own.Scale"]


def scores(results):
    return np.array([list(result["scores"].values()) for result in results])


def content(model):
    def unpacked(data):
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = {name: archive.read(name) for name in archive.namelist()}
        return b"".join(unpacked(part) if name.endswith(".skops") else part for name, part in parts.items())

    return unpacked(Path(model).read_bytes())


@pytest.fixture
def own_recipe(here):
    Path("study").mkdir()
    Path("study/own.py").write_text(OWN)
    Path("study/gain.txt").write_text("2")
    extractor, selector = ({"name": name, "table": str(here / "study/gain.txt")} for name in TRUST)
    recipe = TINY | {"extractor": extractor, "selectors": [selector], "tune": {"classifier.C": [1, 2]}}
    return save(recipe, "study/recipe.yaml")


def test_a_model_refuses_changed_code_and_changed_names(own_recipe, small_clips, monkeypatch):
    def predicted():
        return ser_bench.predict(model, small_clips[0].path, TRUST, jobs=1)

    model = ser_bench.train(own_recipe, jobs=1)
    expected = predicted()
    Path("study/own.py").write_text(OWN.replace("min()", "std()"))
    with pytest.raises(InputError, match=r"other code than is now in .*own\.py"):
        predicted()
    Path("study/own.py").write_bytes(OWN.replace("\n", "\r\n").encode())
    assert predicted() == expected
    monkeypatch.setenv("ORDER", "high low")
    with pytest.raises(InputError, match='Feature 1 was "low"'):
        predicted()


def test_a_model_refuses_another_version_of_its_extractor(here, small_clips, monkeypatch):
    model = ser_bench.train(TINY)
    monkeypatch.setattr(Mfcc, "version", 2)
    with pytest.raises(InputError, match="version 1 of mfcc, and this is version 2"):
        ser_bench.predict(model, small_clips[0].path)


def test_a_model_holds_no_absolute_path_and_moves_with_its_study(own_recipe, here, small_clips):
    model = ser_bench.train(own_recipe, "study/model.serbench", jobs=1)
    expected = ser_bench.predict(model, small_clips[0].path, TRUST, jobs=1)
    table_model = ser_bench.train(feature_recipe(*planted(60, 2)))
    assert here.name.encode() not in content(model) + content(table_model)
    Path("study").rename("moved")
    assert ser_bench.predict("moved/model.serbench", small_clips[0].path, TRUST, jobs=1, cache="other") == expected


@deep
def test_a_local_encoder_is_found_where_the_user_says(here, small_clips):
    def predicted(model, **more):
        return ser_bench.predict(model, small_clips[0].path, **more)

    tiny_encoder(here / "encoder")
    tiny_encoder(here / "other", seed=1)
    model = ser_bench.train(TINY | {"extractor": {"name": "speech_embedding", "model": "encoder"}})
    expected = predicted(model)
    assert here.name.encode() not in content(model)
    Path("far/away").mkdir(parents=True)
    os.chdir("far")
    assert predicted(shutil.copy(here / model, "away")) == expected
    os.chdir(here)
    for name in ("eval_results.json", "training_args.bin"):
        Path("encoder", name).write_text("{}")
    assert predicted(model) == expected
    with pytest.raises(InputError, match="not local weights"):
        predicted(model, weights="other")
    Path("encoder").rename("moved")
    with pytest.raises(InputError, match="--weights FOLDER"):
        predicted(model)
    with pytest.raises(InputError, match="holds other weights"):
        predicted(model, weights="other")
    assert predicted(model, weights="moved", cache="empty") == expected
    assert invoke("predict", model, small_clips[0].path, "--weights", "moved").exit_code == 0


@pytest.mark.parametrize(
    "evaluation", [{"shuffle_labels": True}, {"fit_on": "all"}, {"split": "holdout", "validation": 0.2}, {"repeats": 2}]
)
def test_the_evaluation_does_not_shape_the_model(here, evaluation):
    recipe = feature_recipe(*planted(60, 2))
    expected = ser_bench.predict(ser_bench.train(recipe), "features.csv")
    assert ser_bench.predict(ser_bench.train(recipe | {"evaluation": evaluation}, "b"), "features.csv") == expected


@pytest.mark.parametrize(
    "selectors",
    [["standardize", "speaker_center"], [{"name": "union", "branches": [["standardize", "speaker_center"]]}]],
    ids=["chain", "union"],
)
def test_speaker_center_takes_its_mean_from_the_reference(recordings, selectors):
    recipe = write_table(recordings) | {"selectors": selectors}
    folds = {"evaluation.folds": [["s04"], ["s01", "s02", "s03"]]}
    run = ser_bench.run(recipe, folds).predictions
    write_table([row for row in recordings if row[2] != "s04"])
    model, files = ser_bench.train(recipe), run.file[run.speaker == "s04"].tolist()
    with pytest.raises(InputError, match="--reference"):
        ser_bench.predict(model, files)
    with pytest.raises(InputError, match=r"several recordings.*give a folder, or repeat it"):
        ser_bench.predict(model, files, reference=files[0])
    copies = [shutil.copy(file, f"copy{number}.wav") for number, file in enumerate(files[:3])]
    with pytest.raises(InputError, match=r"3 of the 4 --reference recordings are among the clips"):
        ser_bench.predict(model, files[:3], reference=[*copies, files[-1]])
    thirds = [files[start : start + 5] for start in (0, 5, 10)]
    together = np.vstack([scores(ser_bench.predict(model, third, reference=files)) for third in thirds])
    assert together == pytest.approx(run.scores[run.speaker == "s04"], abs=1e-4)
    for count in (1, 3):  # all angry
        assert scores(ser_bench.predict(model, files[:count], reference=files)) == pytest.approx(together[:count])


def test_what_is_not_speech_gets_a_reason_and_no_label(recordings):
    model, spoken = ser_bench.train(SMALL), recordings[0][0]
    soundfile.write("silence.wav", np.zeros(32_000), 16_000)
    soundfile.write("hiss.wav", np.random.default_rng(0).normal(0, 0.05, 32_000), 16_000)
    silence, speech, hiss = ser_bench.predict(model, ["silence.wav", spoken, "hiss.wav"])
    assert silence == {"file": "silence.wav", "predicted": "", "scores": {}, "reason": "is silent"}
    assert [speech] == ser_bench.predict(model, spoken) and speech["predicted"] == "anger"
    assert not hiss["predicted"] and "noise" in hiss["reason"]
    assert ser_bench.predict(model, "hiss.wav", any_sound=True)[0]["predicted"]
    header, row = csv.reader(invoke("predict", model, "silence.wav").stdout.splitlines())
    assert header == ["file", "predicted", *(f"score_{name}" for name in speech["scores"]), "reason"]
    assert row == ["silence.wav", *[""] * 6, "is silent"]


def test_a_model_of_other_sounds_labels_them(here):
    rows = [[f"{hertz}.wav", "low" if hertz < 500 else "high", hertz % 3] for hertz in (200, 210, 220, 900, 910, 920)]
    for file, *_ in rows:
        tone(file, int(file[:3]), seconds=1)
    assert ser_bench.predict(ser_bench.train(write_table(rows)), "210.wav")[0]["predicted"] == "low"


def test_a_bad_file_need_not_cost_the_other_labels(recordings):
    model = ser_bench.train(SMALL)
    expected = ser_bench.predict(model, "audio")
    Path("audio/0.wav").write_bytes(b"")
    with pytest.raises(InputError, match="--on-bad-clip skip"):
        ser_bench.predict(model, "audio")
    bad, *others = ser_bench.predict(model, "audio", on_bad_clip="skip")
    assert (bad["predicted"], bad["reason"], others) == ("", "is empty", expected)
