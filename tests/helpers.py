import csv
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import soundfile
import yaml

from ser_bench.core.sections import Evaluation
from ser_bench.corpora.corpus import Corpus
from ser_bench.evaluation.design import Design
from ser_bench.evaluation.splits import outer_folds
from ser_bench.options import Progress

ROOT = Path(__file__).parents[1]
SMALL = {
    "name": "small",
    "dataset": {"name": "demo", "speakers": 4, "takes": 3},
    "extractor": "mfcc",
    "selectors": ["standardize"],
    "classifier": "svm",
}
COMMAND = [sys.executable, "-m", "ser_bench"]
deep = pytest.mark.skipif(not (find_spec("torch") and find_spec("transformers")), reason="needs the deep extra")


def serbench(*arguments):
    """The command, in a new process."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, encoding="utf-8")


def invoke(*arguments):
    """The command, in this process, which is much quicker."""
    from typer.testing import CliRunner

    from ser_bench.cli import app

    return CliRunner().invoke(app, list(map(str, arguments)))


def save(recipe, name="recipe.yaml"):
    Path(name).write_text(yaml.safe_dump(recipe, sort_keys=False))
    return name


def write_table(rows, name="labels.csv", header=("file", "label", "speaker")):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return SMALL | {"dataset": {"name": "table", "path": name}}


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def tone(path, hertz=220, seconds=0.3, rate=16000, channels=1, **format):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    samples = 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)
    soundfile.write(path, np.tile(samples[:, None], channels), rate, **format)
    return samples


def planted(n=150, noise=60, classes=3, seed=0, strength=2.5):
    """Rows whose first three columns tell the class, among columns of noise."""
    random = np.random.default_rng(seed)
    y = np.arange(n) % classes
    X = random.normal(size=(n, 3 + noise))
    X[:, :3] += strength * (y[:, None] % 3 == np.arange(3))
    return X, y


def feature_recipe(X, y, speakers=None, **more):
    """A recipe on ready-made features, written to the current folder."""
    speakers = np.arange(len(y)) // (y.max() + 1) % 10 if speakers is None else speakers
    rows = [[f"{i:04}.wav", f"class{y[i]}", f"s{speakers[i]}", *X[i]] for i in range(len(y))]
    recipe = write_table(rows, "features.csv", ["file", "label", "speaker", *(f"x{i}" for i in range(X.shape[1]))])
    return recipe | {"extractor": {"name": "table", "path": "features.csv"}} | more


def stored_predictions(run):
    return (run.folder / "predictions.csv").read_text("utf-8")


class Notices(Progress):
    """Keeps what a function tells its user."""

    def __init__(self):
        self.said = []

    def notice(self, text):
        self.said.append(text)

    def __contains__(self, words):
        return any(words in text for text in self.said)


def designed(clips, twins=None, copies=0, **evaluation):
    """The design and the folds of clips that have no files."""
    twins = np.arange(len(clips)) if twins is None else np.array(twins)
    design = Design.of(Corpus(clips, [], twins).samples(copies), Evaluation(**evaluation))
    return design, outer_folds(design)
