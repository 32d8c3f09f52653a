"""Time and peak memory of whole processes, at one size and at ten times that size."""

import csv
import json
import sys
from typing import Any

import soundfile

from benchmarks.extractors import SETTINGS, long_recording
from benchmarks.timing import Bench, clips_of, header, row, show
from ser_bench.core.registry import REGISTRY

# A small parent, because a child's peak starts from the memory of the process that made it.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)
"""


def measure(bench: Bench, *arguments: Any) -> str:
    command = [sys.executable, "-c", METER, sys.executable, "-m", "ser_bench", *arguments]
    seconds, gigabytes = map(float, bench.process(command).split())
    return f"{show(seconds)}, {gigabytes:.2f} GB"


def table(bench: Bench, name: str, rows: list[list[Any]]) -> tuple[str, str]:
    with open(bench.scratch / name, "w", newline="") as file:
        csv.writer(file).writerows([["file", "label", "speaker"], *rows])
    return "--set", f"dataset={{name: table, path: {name}}}"


def main(bench: Bench) -> None:
    header("Job", "Small", "Ten times the size")
    clips = [[clip.path, clip.label, clip.speaker] for clip in clips_of("cremad")]
    corpora = table(bench, "tenth.csv", clips[::10]), table(bench, "whole.csv", clips)
    for job, recipe in (("check", "demo"), ("run", "demo"), ("run", "emodb_dwt_lpc"), ("run", "emodb_pca_ica")):
        if bench.wants(f"{job} {recipe}"):
            bench.serbench("extract", recipe, *corpora[1], "--force", "-o", "features.npz")()
            row(f"`{job} {recipe}`, 745 and 7,442 clips", *(measure(bench, job, recipe, *own) for own in corpora))
    long = long_recording(bench)
    soundfile.write(bench.scratch / "minute.wav", *soundfile.read(long, 60 * 16000))
    recordings = table(bench, "minute.csv", [["minute.wav", "a", ""]]), table(bench, "long.csv", [[long, "a", ""]])
    for name in (name for name in REGISTRY["extractor"] if name != "table" and bench.wants(name)):
        job = "extract", "demo", "--force", "--set", f"extractor={json.dumps({'name': name} | SETTINGS.get(name, {}))}"
        row(
            f"`{name}`, 1 and 10 minutes",
            *(measure(bench, *job, *own, "--cache", bench.empty_cache()) for own in recordings),
        )
