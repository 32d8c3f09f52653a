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
from helpers import SMALL, feature_recipe, planted, save, serbench, stored_predictions
from ser_bench import InputError
from ser_bench.recipe.load import load

CLASS = "class Level:\n    def extract(self, samples, rate):\n        {}\n"
SRC = "import os, sys\nSRC = os.path.dirname(__file__) + '/src'\nsys.path.append(SRC)\n"
BY_NAME = "from importlib import import_module\n"
BY_PATH = """
import importlib.util, os
spec = importlib.util.spec_from_file_location("far", os.path.dirname(__file__) + "/far/n.py")
far = importlib.util.module_from_spec(spec)
exec(open(spec.origin).read(), vars(far))
"""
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
    "src folder": (
        {"parts.py": SRC + "from shared import N\n" + CLASS.format("return [N]"), "src/shared.py": "N = NUMBER"},
        "parts.Level",
    ),
    "late src folder": (
        {
            "parts.py": "import os, sys\n"
            + CLASS.format("sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n")
            + "        import deep; return [deep.N]",
            "lib/deep.py": "N = NUMBER",
        },
        "parts.Level",
    ),
    "importlib": (
        {"parts.py": BY_NAME + CLASS.format("return [import_module('shared').N]"), "shared.py": "N = NUMBER"},
        "parts.Level",
    ),
    "computed name": (
        {
            "parts.py": BY_NAME + CLASS.format("return [import_module(f'kinds.{chr(97)}').N]"),
            "kinds/a.py": "N = NUMBER",
        },
        "parts.Level",
    ),
    "by path": ({"parts.py": BY_PATH + CLASS.format("return [far.N]"), "far/n.py": "N = NUMBER"}, "parts.Level"),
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


@pytest.mark.parametrize("layout", ["late import", "src folder"])
def test_workers_that_are_reused_follow_too(here, layout):
    assert [level(study(folder, n, layout), jobs=2) for n, folder in enumerate("aaba")] == [0, 1, 2, 3]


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


SETTINGS = """
import argparse, time, numpy as np
BANDS, WINDOW, OPTIONS, ARGUMENTS = 2 * 8, np.ones(3), {"gain": [1]}, argparse.Namespace(gain=1)
STARTED, UNUSED, FLOOR, CALLS, MEMO, NETWORK = time.time_ns(), 0, 0, 0, {}, None
def pooled(): return 1
def configure(floor):
    global FLOOR
    FLOOR = floor
def remember(memo): memo[len(memo)] = STARTED
class Level:
    holds_gil, gain, built = False, 1, 0
    def __init__(self): type(self).built += 1
    def extract(self, samples, rate):
        global CALLS, NETWORK
        CALLS, NETWORK = CALLS + 1, NETWORK or "loaded"
        remember(MEMO)
        return [BANDS * WINDOW[0] * OPTIONS["gain"][0] * ARGUMENTS.gain * self.gain * pooled() + FLOOR]
"""
CHANGES = ["BANDS = 1", "WINDOW[0] = 2", "OPTIONS['gain'][0] = 2", "ARGUMENTS.gain = 2", "Level.gain = 2"]
CHANGES += ["Level.fixed_rate = 8000", "pooled = lambda: 2", "configure(1)"]


@pytest.fixture
def tuned(here, monkeypatch):
    """A module that the program has imported, and a recipe with its class."""
    monkeypatch.syspath_prepend(here)
    name = f"tuned_{here.name}"
    Path(f"{name}.py").write_text(SETTINGS)
    return importlib.import_module(name), TINY | {"extractor": f"{name}.Level"}


@pytest.mark.parametrize("has_run", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_value_that_is_set_in_memory_is_refused(tuned, change, has_run):
    module, recipe = tuned
    if has_run:
        assert level(recipe) == 16
    exec(change, vars(module))
    for jobs in (1, 2):
        with pytest.raises(InputError, match="another value than"):
            level(recipe, jobs)
    importlib.reload(module)
    assert level(recipe) == 16


def test_an_edit_is_not_taken_for_a_value_set_in_memory(tuned):
    module, recipe = tuned
    Path(module.__file__).write_text(SETTINGS.replace("return 1", "return 3").replace("2 * 8", "1"))
    Path(module.__cached__).unlink(missing_ok=True)
    assert level(recipe) == 3


def test_what_a_module_changes_itself_or_never_reads_is_no_fault(tuned):
    module, recipe = tuned
    for _ in range(3):
        module.Level().extract(None, 0)
        module.UNUSED += 1
        assert level(recipe) == 16


def test_a_model_checks_a_helper_in_another_folder(here, small_clips):
    model = ser_bench.train(study("a", 1, "src folder"), "a/model.serbench", jobs=1)
    command = "predict", model, small_clips[0].path, "--trust", "parts.Level", "--jobs", 1
    assert serbench(*command).returncode == 0
    study("a", 2, "src folder")
    with pytest.raises(InputError, match=r"other code than is now in .*shared\.py"):
        ser_bench.predict(model, small_clips[0].path, ["parts.Level"], jobs=1)


def test_a_class_may_reuse_its_output_array(here):
    Path("parts.py").write_text(
        "import numpy as np\n"
        "OUT = np.zeros(4000, 'float32')\n"
        "class Fresh:\n"
        "    def extract(self, samples, rate): return np.float32([samples[:2000].std(), samples[2000:].std()])\n"
        "    def apply(self, samples, rate, random): return samples[:4000] - samples[:4000].mean() / 2\n"
        "class Reusing(Fresh):\n"
        "    def extract(self, samples, rate):\n"
        "        OUT[:2] = 0\n"
        "        OUT[:2] = super().extract(samples, rate)\n"
        "        return OUT[:2]\n"
        "    def apply(self, samples, rate, random):\n"
        "        OUT[:] = super().apply(samples, rate, random)\n"
        "        return OUT\n"
    )
    recipes = [SMALL | {"extractor": name, "augment": [name]} for name in ("parts.Fresh", "parts.Reusing")]
    fresh, reusing = (ser_bench.run(recipe, jobs=1).predictions.scores for recipe in recipes)
    assert np.array_equal(fresh, reusing)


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

GAIN = 1
class Scale:
    def fit(self, X, y): return self
    def transform(self, X):
        import late
        return X * GAIN * late.N
open("late.py", "w").write("N = 1")
model = ser_bench.train(RECIPE | {"extractor": "mfcc", "selectors": ["__main__.Scale"]}, "scale.serbench")
import late
for GAIN, late.N in ((50, 1), (1, 50), (1, 1)):
    try:
        print(bool(ser_bench.predict(model, clips, ["__main__.Scale"])))
    except ser_bench.InputError as error:
        print("refused" if "other code" in str(error) else error)
"""


def test_classes_of_a_script_or_notebook(here, monkeypatch):
    monkeypatch.setenv("SERBENCH_CACHE", str(here / "cache"))
    Path("script.py").write_text(f"RECIPE = {TINY | {'extractor': '__main__.Level'}}\n{NOTEBOOK}")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "2", "3", "4", "5", "refused", "refused", "refused", "True"], done.stderr
