"""The manual's examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from helpers import ROOT, SMALL, read_table, write_table
from ser_bench.recipe.load import load

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_recipes_are_valid_and_links_resolve(page, here):
    for kind, text in blocks(page):
        if kind == "yaml":
            assert load(SMALL | yaml.safe_load(text)).extractors
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", ["python.md"])
def test_python_examples(page, here):
    examples = [text for kind, text in blocks(ROOT / "docs" / page) if kind == "python"]
    assert examples
    for text in examples:
        exec(compile(text, page, "exec"), {"__name__": "__main__"})


@pytest.mark.skipif(os.name != "posix", reason="runs shell commands")
def test_the_tutorial(here, small_clips):
    for folder, speakers in (("study", ("s01", "s02", "s03")), ("other", ("s04",))):
        clips = [clip for clip in small_clips if clip.speaker in speakers]
        Path(folder).mkdir()
        for clip in clips:
            Path(folder, clip.file).write_bytes(clip.path.read_bytes())
        write_table([[clip.file, clip.label, clip.speaker] for clip in clips], f"{folder}/labels.csv")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, text in blocks(ROOT / "docs" / "tutorial.md"):
        if kind == "sh":
            done = subprocess.run(["sh", "-ec", text], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        elif kind:
            Path(text.split()[1]).write_text(text)
    assert len(read_table("labelled.csv")) == 15 and "tabular" in Path("table.tex").read_text()
    assert 'failures="0"' in Path("verify.xml").read_text()
