"""Which level of a tree of folders holds the labels."""

import re
import unicodedata
from itertools import product
from pathlib import Path

import pytest
import yaml

from helpers import SMALL, Notices
from ser_bench import InputError
from ser_bench.options import Options
from ser_bench.recipe.load import load

EMOTIONS, PARTS, ACTORS = ["Angry", "sad"], ["Train", "dev", "test"], ["Actor_01", "Actor_02"]


def make(*levels):
    for folders in product(*levels):
        Path("rec", *folders).mkdir(parents=True, exist_ok=True)
        Path("rec", *folders, "a.wav").touch()


def read(**settings):
    progress = Notices()
    dataset = load(SMALL | {"dataset": {"name": "folders", "path": "rec", **settings}}).datasets[0].build()
    return dataset.clips(Options.of({"progress": progress})), " ".join(progress.said)


@pytest.mark.parametrize(
    ("levels", "label", "fold"),
    [
        ([EMOTIONS], 0, None),
        ([["0", "1"]], 0, None),
        ([["cat", "dog"]], 0, None),
        ([EMOTIONS, ["ann", "bob"]], 0, None),
        ([["cat", "dog"], ["01", "02"]], 0, None),
        ([["depressed", "control"], ["ann", "bob"]], 0, None),
        ([["c1", "c2"], ["wav"]], 0, None),
        ([["positive", "negative"], EMOTIONS], 0, None),
        ([["03", "08"], EMOTIONS], 1, None),
        ([ACTORS, ["cat", "dog"]], 1, None),
        ([["Session1", "Session2"], ACTORS, ["Wut", "Trauer"]], 2, None),
        ([PARTS, EMOTIONS], 1, 0),
        ([PARTS, ["0", "1"]], 1, 0),
        ([["fold1", "fold2"], ["cat", "dog"]], 1, 0),
        ([EMOTIONS, PARTS], 0, 1),
        ([PARTS, ["wav"], ACTORS, EMOTIONS], 3, 0),
    ],
)
def test_the_labels_level_is_found(here, levels, label, fold):
    make(*levels)
    expected = {
        "/".join([*folders, "a.wav"]): (folders[label], "" if fold is None else folders[fold].lower(), "")
        for folders in product(*levels)
    }
    assert {clip.file: (clip.label, clip.fold, clip.speaker) for clip in read()[0]} == expected


def test_folders_that_only_divide_a_label(here):
    make(["cat"], ["kitchen", "garden"])
    make(["dog"], ["park"], ["monday", "friday"])
    clips, notices = read()
    assert ([clip.label for clip in clips], notices) == (["cat", "cat", "dog", "dog"], "")


@pytest.mark.parametrize(
    "levels", [[["ann", "bob"], EMOTIONS], [["ann", "bob"], ["cat", "dog"]], [["01", "02"], ["1", "2"]]]
)
def test_an_unclear_tree_stops_with_a_line_that_settles_it(here, levels):
    make(*levels)
    with pytest.raises(InputError, match=f"level 1 has {', '.join(levels[0])}; level 2 has") as error:
        read()
    line = re.findall("`(.*?)`", str(error.value))[1]
    assert [(clip.speaker, clip.label) for clip in read(**yaml.safe_load(line))[0]] == list(product(*levels))


@pytest.mark.parametrize("trees", [[[PARTS]], [[ACTORS]], [[EMOTIONS], [["more"], EMOTIONS]], [[PARTS, ACTORS]]])
def test_a_tree_without_a_level_of_labels_stops(here, trees):
    for levels in trees:
        make(*levels)
    with pytest.raises(InputError, match="which folders are the labels"):
        read()


def test_speakers_folders_are_suggested_or_shown_by_the_pattern(here):
    make(EMOTIONS, ACTORS)
    assert "add `levels: [label, speaker]`" in read()[1]
    Path("rec").rename("done")
    make(["ann", "bob"], ["cat", "dog"])
    assert [(clip.speaker, clip.label) for clip in read(speaker="^([^/]+)/")[0]][1] == ("ann", "dog")


@pytest.mark.parametrize(("levels", "message"), [(["speaker"], "takes one label"), (["fold", "label"], "more levels")])
def test_wrong_levels(here, levels, message):
    make(EMOTIONS)
    with pytest.raises(InputError, match=message):
        read(levels=levels)


def test_an_accent_has_one_spelling(here):
    for form, folder in (("NFC", "colère"), ("NFD", "dégoût")):
        path = Path("rec", unicodedata.normalize(form, f"{folder}/Zoé_1.wav"))
        path.parent.mkdir(parents=True)
        path.touch()
    clips, _ = read(speaker=r"^(\w+)_")
    assert [(clip.file, clip.speaker) for clip in clips] == [("colère/Zoé_1.wav", "Zoé"), ("dégoût/Zoé_1.wav", "Zoé")]
    assert all(clip.path.exists() for clip in clips)


@pytest.mark.parametrize(("labelled", "bare"), [([["train"], EMOTIONS], "test"), ([EMOTIONS], "unlabeled")])
def test_clips_in_no_labels_folder_have_no_label(here, labelled, bare):
    make(*labelled)
    make([bare])
    labels = {clip.file: clip.label for clip in read()[0]}
    assert labels.pop(f"{bare}/a.wav") == "" and sorted(labels.values()) == EMOTIONS


def test_genders_above_emotions_are_not_the_labels(here):
    make(["female", "male"], EMOTIONS)
    assert [(clip.label, clip.speaker) for clip in read()[0]] == [(label, "") for label in 2 * EMOTIONS]


@pytest.mark.parametrize(("folders", "files"), [(["03", "08"], ["a"]), (["ann", "bob"], ["1_anger", "2_sad"])])
def test_folders_that_may_be_speakers_need_confirming(here, folders, files):
    for folder, file in product(folders, files):
        Path("rec", folder).mkdir(parents=True, exist_ok=True)
        Path("rec", folder, f"{file}.wav").touch()
    with pytest.raises(InputError, match=r"speakers\? .*`levels: \[label\]`"):
        read()
    assert {clip.label for clip in read(levels=["label"])[0]} == set(folders)
