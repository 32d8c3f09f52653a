"""Which columns and rows of a feature table are a clip's features."""

import re
from pathlib import Path

import audformat
import numpy as np
import opensmile
import pandas as pd
import pytest

import ser_bench
from helpers import SMALL, Notices, stored_predictions, write_table
from ser_bench import InputError

N = 120
LABEL, SPEAKER = np.arange(N) % 4, np.arange(N) // 20
NAMES = np.array(["anger", "fear", "neutral", "sadness"])


def random():
    return np.random.default_rng(0)


def clips_table():
    frame = pd.DataFrame({"file": [f"{i:03}.wav" for i in range(N)], "label": NAMES[LABEL], "speaker": SPEAKER})
    return frame.assign(**dict(zip(["x0", "x1", "x2"], random().normal(size=(3, N)))))


def recipe_for(labels="f.csv", features="f.csv", **settings):
    return SMALL | {
        "dataset": {"name": "table", "path": labels},
        "extractor": {"name": "table", "path": features, **settings},
    }


def extracted(*paths, **settings):
    progress = Notices()
    with np.load(ser_bench.extract(recipe_for(*paths, **settings), "out.npz", force=True, progress=progress)) as stored:
        return pd.DataFrame(stored["features"], stored["files"], stored["names"]), " ".join(progress.said)


DESCRIPTIONS = {
    "a code": {"label_id": LABEL},
    "a renamed code": {"q": np.array([0.7, -2, 31, 0.1])[LABEL]},
    "an outdated code": {"q": np.where(np.arange(N) % 31 == 5, 0, LABEL)},
    "a coarser code": {"q": LABEL // 2},
    "a finer code": {"q": 2 * LABEL + random().integers(2, size=N)},
    "one-hot": {f"q{i}": (i == LABEL).astype(int) for i in range(4)},
    "votes": {name: random().poisson(1 + 3 * (i == LABEL)) for i, name in enumerate(["angry", "n_fear", "votes_sad"])},
    "ratings": dict(zip(["Arousal", "valence_mean", "EmoDom", "agreement", "rater1"], random().normal(size=(5, N)))),
    "a scale": {"intensity": random().integers(1, 4, N)},
    "an age": {"SpeakerAge": random().integers(18, 80, N)},
    "a speaker's number": {"q": np.array([31, 25, 25, 47, 62, 19])[SPEAKER], "r": SPEAKER % 2},
    "the script": {"sentence_id": random().integers(10, size=N), "Session": random().integers(2, size=N)},
    "a row number": {"n": 3 * np.arange(N) + 1},
    "a shuffled row number": {"Unnamed: 0.1": np.arange(N), "q": random().permutation(N)},
    "a partition": {"is_test": random().integers(2, size=N), "kfold": random().integers(5, size=N)},
    "a time": {"time": random().uniform(size=N)},
}


@pytest.mark.parametrize("kind", DESCRIPTIONS)
def test_what_describes_a_clip_is_no_feature(here, kind):
    columns = DESCRIPTIONS[kind]
    clips_table().assign(**columns).to_csv("f.csv", index=False)
    features, notices = extracted()
    assert list(features) == ["x0", "x1", "x2"]
    assert all(name in notices for name in columns)
    assert list(extracted(keep=list(columns))[0]) == ["x0", "x1", "x2", *columns]


WORDS = "the a i to from age anger happy sad take no text person subject time stop year male set one two it is was"
FEATURES = {
    "very useful": {"q": LABEL + random().normal(0, 0.01, N), "r": SPEAKER + random().normal(0, 0.01, N)},
    "counts": {"n_pauses": random().poisson(1 + 2 * LABEL), "n_frames": random().integers(80, 300, N)},
    "constant and rare": {"q": np.zeros(N), "r": (np.arange(N) == 7).astype(int)},
    "one-hot": {f"vowel_{i}": (random().integers(5, size=N) == i).astype(int) for i in range(5)},
    "words": dict(zip(WORDS.split(), random().poisson(0.3, (len(WORDS.split()), N)))),
    "an embedding": dict(zip((f"emotion_{i}" for i in range(32)), random().integers(-128, 128, (32, N)))),
    "prosody": dict(
        zip(["intensity", "duration", "speaker_rate", "f0_start", "f0_end", "F0", "f0"], random().gamma(9, size=(7, N)))
    ),
}


@pytest.mark.parametrize("kind", FEATURES)
def test_real_features_raise_no_alarm(here, kind):
    table = clips_table().assign(**FEATURES[kind])
    table.to_csv("f.csv", index=False)
    features, notices = extracted()
    assert notices == ""
    np.testing.assert_array_equal(features, table.iloc[:, 3:].astype("f4"))


def test_a_rare_classes_indicator_and_a_partitions_code_are_no_features(here):
    table = clips_table().assign(split=random().choice(["train", "test"], N))
    table.loc[[3, 50, 90], "label"] = "boredom"
    table.assign(q=(table.label == "boredom") * 1, r=(table.split == "test") * 1).to_csv("f.csv", index=False)
    assert "q (follows from the label); r (follows from the partition)" in extracted()[1]


def test_the_cache_keeps_the_notice_and_sees_other_labels(here, monkeypatch):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    table = clips_table()
    table.drop(columns="label").assign(q=LABEL).to_csv("f.csv", index=False)
    table[["file", "label"]].to_csv("l.csv", index=False)
    assert ["q (follows from the label)" in extracted("l.csv")[1] for _ in range(2)] == [True, True]
    table[["file"]].assign(label=random().permutation(table.label)).to_csv("l.csv", index=False)
    assert "q" in extracted("l.csv")[0]


def test_columns_of_text_are_passed_over(here):
    texts = {"who": [f"spk{i}" for i in SPEAKER], "day": "2024-05-01", "note": [""] * (N - 1) + ["noisy"], "ok": True}
    clips_table().assign(**texts, age=["unknown", *range(1, N)], spare="").to_csv("f.csv")
    features, notices = extracted()
    assert list(features) == ["x0", "x1", "x2"]
    assert notices == "f.csv: left out, as they hold no value: spare."


def test_repeated_names_stop_training_and_prediction(here):
    clips_table().to_csv("f.csv", index=False)
    model = ser_bench.train(recipe_for())
    clips_table().assign(x3=1.5).rename(columns={"x3": "x1"}).to_csv("f.csv", index=False)
    for call in (extracted, lambda: ser_bench.predict(model, "f.csv")):
        with pytest.raises(InputError, match='2 columns named "x1"'):
            call()
    assert list(extracted(ignore=["x1"])[0]) == ["x0", "x2"]


def frames_table():
    frames = pd.DataFrame({"file": np.repeat(clips_table().file, 5), "step": np.tile(np.arange(5), N)})
    return frames.assign(pitch=random().normal(np.repeat(LABEL, 5)), energy=random().gamma(2, size=5 * N))


@pytest.mark.parametrize(
    "position",
    [
        lambda step: {"start": step / 100, "end": step / 100 + 0.02},
        lambda step: {"start_ms": step * 1000, "end_ms": step * 1000 + 1000},
        lambda step: {"frameTime": step / 100},
        lambda step: {"frameIndex": step},
        lambda step: {"frame": step},
        lambda step: {},
    ],
)
def test_every_frame_is_used_or_it_stops(here, position):
    clips_table().iloc[:, :3].to_csv("l.csv", index=False)
    frames = frames_table().reset_index(drop=True)
    frames = frames.assign(**position(frames.pop("step")))
    frames.loc[3, "pitch"] = np.nan
    frames.sample(frac=1, random_state=0).to_csv("f.csv", index=False)
    with pytest.raises(InputError, match=re.escape("add `pool: [mean, std]`")):
        extracted("l.csv")
    features, _ = extracted("l.csv", pool=["mean", "std"])
    grouped = frames.groupby("file")[["pitch", "energy"]]
    assert list(features) == ["mean(pitch)", "mean(energy)", "std(pitch)", "std(energy)"]
    np.testing.assert_allclose(features, np.hstack([grouped.mean(), grouped.std(ddof=0)]), atol=1e-6)


def test_segments_get_the_frames_within_them(here):
    write_table([["a.wav", "anger", 0, 2], ["a.wav", "fear", 2, 5]], header=["file", "label", "start", "end"])
    for header, times in ((["start", "end"], lambda t: [t, t + 1]), (["frameTime"], lambda t: [t])):
        write_table([["a.wav", t * t, *times(t)] for t in range(6)], "f.csv", ["file", "power", *header])
        with pytest.raises(InputError, match="pool"):
            extracted("labels.csv")
        assert extracted("labels.csv", pool=["min", "max"])[0].to_numpy().tolist() == [[0, 1], [4, 16]]


def test_one_table_of_frames_and_labels_reruns_from_its_stored_recipe(here):
    frames = frames_table().merge(clips_table().iloc[:, :3])
    step = frames.pop("step")
    frames.assign(start=step, end=step + 1).to_csv("f.csv", index=False)
    recipe = recipe_for(pool="mean")
    recipe["dataset"]["columns"] = {"start": None, "end": None}
    run = ser_bench.run(recipe)
    assert run.metrics["n_clips"] == N
    assert stored_predictions(ser_bench.run(run.folder / "recipe.yaml", out="again")) == stored_predictions(run)


def test_a_model_pools_new_frames_as_it_did_in_training(here):
    clips_table().iloc[:, :3].to_csv("l.csv", index=False)
    frames_table().drop(columns="step").to_csv("f.csv", index=False)
    recipe = recipe_for("l.csv", pool=["max", "mean"])
    model = ser_bench.train(recipe)
    from_frames = ser_bench.predict(model, "f.csv")
    assert len(from_frames) == N
    assert from_frames == ser_bench.predict(model, ser_bench.extract(recipe, "pooled.csv"))


@pytest.mark.parametrize(
    "rows",
    [
        [["a.wav", 0.5, 1, 7], ["b.wav", 0, 2, 8]],
        [["a.wav", 0, 0.02, 7], ["b.wav", 0, 0.02, 8]],
        [["a.wav", 0, 1, 7], ["b.wav", 0, 1, 8], ["c.wav", 0, 1, 9], ["c.wav", 1, 2, 10]],
    ],
)
def test_a_part_does_not_stand_for_its_clip(here, rows):
    write_table([["a.wav", "anger", 1], ["b.wav", "fear", 1]])
    write_table(rows, "f.csv", ["file", "start", "end", "x"])
    with pytest.raises(InputError, match=r"f\.csv:2 covers only a part of a\.wav"):
        extracted("labels.csv")
    assert extracted("labels.csv", columns={"start": None, "end": None})[0].x.tolist() == [7, 8]


def test_a_whole_file_does_not_stand_for_a_segment(here):
    write_table([["a.wav", "anger", 1, 2]], header=["file", "label", "start_time", "end_time"])
    write_table([["a.wav", 7]], "f.csv", ["file", "x"])
    with pytest.raises(InputError, match=r"is about a\.wav, and the clip is a\.wav#t=1,2"):
        extracted("labels.csv")


@pytest.mark.parametrize("level", ["Functionals", "LowLevelDescriptors"])
@pytest.mark.parametrize("segments", [False, True])
def test_tables_that_opensmile_python_writes(recordings, level, segments):
    rows = recordings[:3]
    files = [str(Path(file).absolute()) for file, *_ in rows]
    smile = opensmile.Smile("eGeMAPSv02", getattr(opensmile.FeatureLevel, level))
    if segments:
        write_table([[*row, 1 / 7, ""] for row in rows], header=["file", "label", "spk", "start", "end"])
        table = smile.process_index(audformat.segmented_index(files, [f"{1 / 7}s"] * 3, [pd.NaT] * 3))
    else:
        write_table(rows)
        table = smile.process_files(files)
    table.to_csv("f.csv")
    features, notices = extracted("labels.csv", **({} if level == "Functionals" else {"pool": "mean"}))
    assert notices == ""
    np.testing.assert_allclose(features, table.astype(float).groupby("file").mean(), rtol=1e-6, atol=1e-7)


def test_the_arff_and_csv_that_opensmile_itself_writes(recordings):
    config = """[componentInstances:cComponentManager]
        instance[dataMemory].type=cDataMemory
        instance[wave].type=cWaveSource
        instance[framer].type=cFramer
        instance[energy].type=cEnergy
        instance[arff].type=cArffSink
        instance[csv].type=cCsvSink
        [wave:cWaveSource]
        writer.dmLevel=wave
        filename={file}
        [framer:cFramer]
        reader.dmLevel=wave
        writer.dmLevel=frames
        frameSize=0.1
        [energy:cEnergy]
        reader.dmLevel=frames
        writer.dmLevel=energy
        [arff:cArffSink]
        reader.dmLevel=energy
        filename=f.arff
        append=1
        instanceName={file}
        class[0].name=emotion
        class[0].type={{anger,fear,happiness,neutral,sadness}}
        target[0].all={label}
        [csv:cCsvSink]
        reader.dmLevel=energy
        filename=f.csv
        append=1
        instanceName={file}
        """
    rows = recordings[:6]
    for file, label, _ in rows:
        Path("smile.conf").write_text(re.sub(r"(?m)^ +", "", config.format(file=file, label=label)))
        smile = opensmile.core.lib.OpenSMILE()
        smile.initialize("smile.conf", {}, loglevel=0)
        smile.run()
        smile.free()
    expected = pd.read_csv("f.csv", sep=";").groupby("name")[["pcm_RMSenergy", "pcm_LOGenergy"]].mean()
    for path in ("f.arff", "f.csv"):
        np.testing.assert_allclose(extracted("f.arff", path, pool="mean")[0], expected, rtol=1e-5)
    assert np.load("out.npz")["labels"].tolist() == [label for _, label, _ in sorted(rows)]


ARFF = """% a comment, with 'quotes
@RELATION r
@attribute file string
@ATTRIBUTE "Speaker ID"\tSTRING % who
@attribute 'mean pitch' NUMERIC
@attribute energy real
@attribute class{None, 'very angry',"it's % fear"}
@DATA % here
"""


@pytest.mark.parametrize(
    "rows",
    [
        ["a.wav,s1,1.5,0,None", "'b,%.wav',?,0,-2,'very angry'", "c%20.wav,s2,3,4,'it\\'s \\% fear'"],
        [
            '"a.wav", s1, 1.5, 0, None%no',
            "% it's",
            '"b,%.wav" , ?,0,-2,"very angry" % "a", b',
            'c%20.wav,s2,3,4,"it\'s % fear"',
        ],
        ["a.wav\ts1\t1.5\t0\tNone", "'b,%.wav' ? 0 -2 'very angry'", 'c%20.wav,\ts2\t3,4,\t"it\'s % fear"'],
        [
            "{0 a.wav, 1 s1, 2 1.5}",
            "{0 'b,%.wav',1 ?,3 -2,4 'very angry'} % x",
            '{0 c%20.wav,1 s2,2 3,3 4,4 "it\'s % fear"}',
        ],
    ],
)
def test_the_forms_of_arff(here, rows):
    Path("f.arff").write_text(ARFF + "\n".join(rows))
    features, _ = extracted("f.arff", "f.arff")
    assert features.to_dict("split") == {
        "index": ["a.wav", "b,%.wav", "c%20.wav"],
        "columns": ["mean pitch", "energy"],
        "data": [[1.5, 0], [0, -2], [3, 4]],
    }
    stored = np.load("out.npz")
    assert stored["labels"].tolist() == ["None", "very angry", "it's % fear"]
    assert stored["speakers"].tolist() == ["s1", "", "s2"]


def test_a_flawed_sparse_row_is_named(here):
    Path("f.arff").write_text(ARFF + "{0 a.wav, 5 1}")
    with pytest.raises(InputError, match=r"f\.arff:9: a sparse row"):
        extracted("f.arff", "f.arff")
