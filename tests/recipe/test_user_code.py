"""The code that runs is the code in the recipe's own files, as they are now."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ser_bench
from encoders import TINY
from helpers import feature_recipe, planted, save, serbench, stored_predictions
from ser_bench import InputError
from ser_bench.recipe.load import load

CLASS = "class Level:\n    def extract(self, samples, rate):\n        {}\n"
# Files in which NUMBER decides the one feature, and the class's import path.
LAYOUTS = {
    "one file": ({"parts.py": "N = NUMBER\n" + CLASS.format("return [N]")}, "parts.Level"),
    "sibling": (
        {"parts.py": "from shared import N\n" + CLASS.format("return [N]"), "shared.py": "N = NUMBER"},
        "parts.Level",
    ),
    "late import": (
        {"parts.py": CLASS.format("import shared; return [shared.N]"), "shared.py": "N = NUMBER"},
        "parts.Level",
    ),
    "package": (
        {
            "lab/__init__.py": "from .level import Level",
            "lab/level.py": "from . import numbers\n" + CLASS.format("return [numbers.N]"),
            "lab/numbers.py": "N = NUMBER",
        },
        "lab.Level",
    ),
    "plain folder": (
        {"tools/level.py": "from tools import n\n" + CLASS.format("return [n.N]"), "tools/n.py": "N = NUMBER"},
        "tools.level.Level",
    ),
}


def study(folder, number, layout="one file"):
    """Each edit keeps the size and the time of the files, which is all that a .pyc file is checked by."""
    files, name = LAYOUTS[layout]
    for file, text in files.items():
        path = Path(folder, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("NUMBER", str(number)))
        os.utime(path, (1e9, 1e9))
    return save(TINY | {"extractor": name}, f"{folder}/recipe.yaml")


def level(recipe, jobs=1):
    (value,) = np.unique(
        np.load(ser_bench.extract(recipe, "out.npz", force=True, jobs=jobs, cache="cache"))["features"]
    )
    return value


@pytest.mark.parametrize("layout", LAYOUTS)
def test_modules_of_one_name_and_edited_modules(here, layout):
    recipes = [study(folder, number, layout) for number, folder in enumerate([".", "a", "b"])]
    assert [level(recipe) for recipe in recipes] == [0, 1, 2]
    assert level(study("b", 3, layout)) == 3
    assert level(study("a", 4, layout)) == 4
    assert [level(recipe) for recipe in recipes] == [0, 4, 3]


def test_workers_that_are_reused_follow_too(here):
    assert [level(study(folder, n, "late import"), jobs=2) for n, folder in enumerate("aaba")] == [0, 1, 2, 3]


def test_recipes_of_one_command_get_their_own(here):
    recipe = feature_recipe(*planted(60, 5, strength=1), selectors=["parts.First"])
    recipe |= {key: recipe[key] | {"path": "../features.csv"} for key in ("dataset", "extractor")}
    for folder, count in (("a", 1), ("b", 3)):
        Path(folder).mkdir()
        Path(folder, "parts.py").write_text(
            f"class First:\n    def fit(self, X, y): return self\n    def transform(self, X): return X[:, :{count}]\n"
        )
        save(recipe, f"{folder}/r.yaml")
    together = json.loads(serbench("run", "a/r.yaml", "b/r.yaml", "--json", "--jobs", 1).stdout)
    runs = [ser_bench.open_run(result["folder"]) for result in together]
    for run, count in zip(runs, (1, 3)):
        expected = ser_bench.run(
            feature_recipe(planted(60, 5, strength=1)[0][:, :count], np.arange(60) % 3, selectors=[])
        )
        assert stored_predictions(run) == stored_predictions(expected)


def test_a_recipe_does_not_borrow_another_recipes_module(here):
    assert level(study("a", 1, "sibling")) == 1
    recipe = study("b", 2, "sibling")
    for file, message in (("shared.py", "No module named 'shared'"), ("parts.py", "No module named 'parts'")):
        Path("b", file).unlink()
        with pytest.raises(InputError, match=message):
            level(recipe)


def test_a_module_that_the_program_imported_and_reloads_itself(here, monkeypatch):
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    study(".", 1)
    Path("parts.py").rename("mine.py")
    recipe = TINY | {"extractor": "mine.Level"}
    mine = importlib.import_module("mine")
    for number, reloads in ((2, False), (3, True), (4, False)):
        study(".", number)
        Path("parts.py").replace("mine.py")
        if reloads:
            importlib.reload(mine)
        assert level(recipe) == number == mine.N


def test_an_edit_after_the_recipe_was_read_is_never_cached(here):
    loaded = load(study("a", 1))
    level(study("b", 2))
    study("a", 3)
    with pytest.raises(InputError, match="edited during the run"):
        ser_bench.run(loaded, cache="cache", jobs=1)
    assert level(study("a", 1)) == 1


def test_a_stored_run_finds_the_code_of_its_recipe_in_the_same_program(here):
    assert ser_bench.verify(ser_bench.run(study("a", 1), jobs=1).folder, jobs=1).passed


NOTEBOOK = """
import numpy as np, ser_bench
def show():
    path = ser_bench.extract(RECIPE, "out.npz", force=True)
    print(int(np.load(path)["features"][0, 0]))
for number in (1, 2):
    exec(f"class Level:\\n    def extract(self, samples, rate): return [{number}]")
    show()
table = np.array([3])
def helper(): return table[0]
class Level:
    def extract(self, samples, rate): return [helper()]
show()
table[0] = 4
show()
def helper(): return 5
show()
model = ser_bench.train(RECIPE)
clips = ser_bench.options.Options.of({}).cache / "demo"
assert ser_bench.predict(model, clips, ["__main__.Level"])
def helper(): return 6
try:
    ser_bench.predict(model, clips, ["__main__.Level"])
except ser_bench.InputError as error:
    print("refused" if "other code" in str(error) else error)
"""


def test_classes_of_a_script_or_notebook(here, monkeypatch):
    monkeypatch.setenv("SERBENCH_CACHE", str(here / "cache"))
    Path("script.py").write_text(f"RECIPE = {TINY | {'extractor': '__main__.Level'}}\n{NOTEBOOK}")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "2", "3", "4", "5", "refused"], done.stderr
