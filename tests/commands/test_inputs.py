"""--force replaces an earlier output, and never an input."""

import os
from pathlib import Path

import pytest

import ser_bench
from encoders import TINY, tiny_encoder
from helpers import deep, save, write_table
from ser_bench import InputError

INPUTS = ["recipe.yaml", "labels.csv", "own.py", "beside.py", "columns.csv", "audio/s01_anger_00.wav"]
LEFT_OUT = "audio/s01_fear_00.wav"


@pytest.fixture
def recipe(recordings):
    Path("own.py").write_text(
        "import beside\nclass Same:\n    def __init__(self, file): pass\n"
        "    def fit(self, X, y): return self\n    def transform(self, X): return X\n"
    )
    Path("beside.py").write_text("# nothing yet\n")
    Path("columns.csv").write_text("a\n")
    more = {"selectors": [{"name": "own.Same", "file": "columns.csv"}], "labels": {"drop": ["fear"]}}
    return save(write_table(recordings) | more)


def assert_kept(command, recipe, output, file):
    before = Path(file).read_bytes()
    with pytest.raises(InputError, match="is an input"):
        command(recipe, output, force=True)
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize("file", [*INPUTS, LEFT_OUT])
def test_an_input_is_kept_under_any_name(recipe, file):
    assert_kept(ser_bench.train, recipe, f"audio/../{file}", file)
    os.symlink(file, "link.csv")
    assert_kept(ser_bench.extract, recipe, "link.csv", file)


def test_a_table_behind_the_recipes_link_is_kept(recipe):
    Path("labels.csv").rename("real.csv")
    os.symlink("real.csv", "labels.csv")
    assert_kept(ser_bench.extract, recipe, "real.csv", "real.csv")


@deep
def test_weights_are_kept(here):
    tiny_encoder(here / "encoder")
    recipe = TINY | {"extractor": {"name": "speech_embedding", "model": "encoder"}}
    assert_kept(ser_bench.train, recipe, "encoder/model.safetensors", "encoder/model.safetensors")


def test_an_earlier_output_among_the_inputs_is_replaced(recipe):
    Path("audio/features.csv").write_text("old")
    assert ser_bench.extract(recipe, "audio/features.csv", force=True).read_text().startswith("file,")
