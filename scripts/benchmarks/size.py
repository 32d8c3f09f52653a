"""Corpora of the field's real size: time, peak memory and the cache, on synthetic clips."""

import csv
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import soundfile
import yaml

from benchmarks.synthetic import CLASSES, loudness
from benchmarks.timing import Bench, header, row, show

RATE = 16_000
CLIP_SAMPLES = 1_600
CLIPS_IN_FILE = 500
FRAME_BASED = ("mfcc", "lpc", "dwt_lpc", "formants", "wavelet_entropy", "sd_stats", "spectral", "opensmile")
RIDGE = {"selectors": ["standardize"], "classifier": "ridge"}
Recipe = dict[str, Any]


@dataclass(frozen=True)
class Job:
    name: str
    dataset: Callable[[], Recipe]
    recipe: Recipe
    command: str = "run"
    by_name_only: bool = False  # it takes 20 GB of disk


def main(bench: Bench) -> None:
    checkouts = {"this": Path(__file__).parents[2]}
    if bench.against:
        checkouts[bench.against.name] = bench.against
    header("Job", "Checkout", "Time", "Peak memory", "Cache files", "Cache on disk", "Outcome")
    shutil.copy(Path(__file__).with_name("synthetic.py"), bench.scratch)
    for job in jobs(bench):
        asked_for = bench.wants(job.name) and (not job.by_name_only or bench.only.startswith("250"))
        if asked_for:
            recipe = {"name": "size", "dataset": job.dataset()} | job.recipe
            (bench.scratch / "size.yaml").write_text(yaml.safe_dump(recipe))
            time.sleep(2)  # the scan does not cache files that were written just now
            for name, checkout in checkouts.items():
                row(job.name + scale_note(bench), name, *measure(bench, job.command, checkout))


def jobs(bench: Bench) -> list[Job]:
    def corpus(clips: int, speakers: int = 100) -> Callable[[], Recipe]:
        return lambda: segments(bench.scratch, round(clips * bench.scale), speakers)

    def planted(features: int) -> Recipe:
        return {"extractor": {"name": "synthetic.Planted", "features": features}}

    def hour() -> Recipe:
        return long_clip(bench.scratch, round(3600 * bench.scale))

    mfcc = {"extractor": "mfcc"}
    mfcc40 = {"extractor": {"name": "mfcc", "coefficients": 40}}
    sweep = {"evaluation": {"folds": "all"}, "sweep": {"classifier.alpha": [1, 100]}}
    speakers = max(round(1000 * bench.scale), 5)
    nca = {"selectors": ["standardize", "nca"]}
    return [
        Job("100,000 clips by 4,000 features", corpus(100_000), RIDGE | planted(4000)),
        Job("50,000 clips of `mfcc`", corpus(50_000), RIDGE | mfcc),
        Job("50,000 clips of `mfcc`, 40 coefficients", corpus(50_000), RIDGE | mfcc40),
        Job("a 2-cell sweep, 1,000 speakers, 50,000 clips", corpus(50_000, speakers), RIDGE | mfcc | sweep),
        *(Job(f"`{name}` on 1 hour at 48 kHz", hour, {"extractor": name}, "extract") for name in FRAME_BASED),
        Job("`nca` on 50,000 clips", corpus(50_000), RIDGE | mfcc | nca),
        Job(
            "250,000 clips by 20,000 features",
            corpus(250_000),
            RIDGE | planted(20_000) | {"evaluation": {"folds": 5}},
            by_name_only=True,
        ),
    ]


def scale_note(bench: Bench) -> str:
    return "" if bench.scale == 1 else f", scaled by {bench.scale:g}"


def segments(folder: Path, clips: int, speakers: int) -> Recipe:
    """A table of short segments of noise files. Each is as loud as its label says."""
    random = np.random.default_rng(0)
    rows = []
    for first in range(0, clips, CLIPS_IN_FILE):
        numbers = np.arange(first, min(first + CLIPS_IN_FILE, clips))
        labels = random.integers(CLASSES, size=len(numbers))
        noise = random.normal(size=(len(numbers), CLIP_SAMPLES)) * loudness(labels)[:, None]
        file = f"noise{first}.wav"
        soundfile.write(folder / file, noise.ravel(), RATE)
        for place, (number, label) in enumerate(zip(numbers, labels)):
            start, end = place * CLIP_SAMPLES / RATE, (place + 1) * CLIP_SAMPLES / RATE
            rows.append([file, start, end, f"class{label}", f"s{number * speakers // clips}"])
    return table(folder, ["file", "start", "end", "label", "speaker"], rows)


def long_clip(folder: Path, seconds: int) -> Recipe:
    random = np.random.default_rng(0)
    with soundfile.SoundFile(folder / "long.wav", "w", 48_000, 1) as file:
        for _ in range(seconds):
            file.write(random.normal(0, 0.1, 48_000))
    return table(folder, ["file", "label"], [["long.wav", "neutral"]])


def table(folder: Path, columns: list[str], rows: list[list[Any]]) -> Recipe:
    with open(folder / "clips.csv", "w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    return {"name": "table", "path": "clips.csv"}


def measure(bench: Bench, command: str, checkout: Path) -> list[str]:
    """The cells for one command, with 2 jobs and an empty cache."""
    work = bench.scratch / "work"
    work.mkdir()
    arguments = [command, "size.yaml", "--jobs", "2", "--cache", work / "cache", "--out", work / "results"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    start = time.perf_counter()
    with open(work / "errors.txt", "w") as errors:
        process = psutil.Popen(
            [sys.executable, "-m", "ser_bench", *arguments],
            cwd=bench.scratch,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        peak, status = watch(process, bench.limit)
    seconds = time.perf_counter() - start

    paths = list((work / "cache").rglob("*"))
    files = sum(path.is_file() for path in paths)
    on_disk = sum(512 * path.stat().st_blocks for path in paths)  # as `du` counts
    result = outcome(status, work / "errors.txt")
    shutil.rmtree(work)
    return [show(seconds), f"{peak / 1e9:.2f} GB", f"{files:,}", f"{on_disk / 1e6:,.1f} MB", result]


def watch(process: psutil.Popen, limit: float) -> tuple[int, int | None]:
    """The most resident memory that the process and its workers held together, and its status if it ended in time."""
    deadline = time.monotonic() + limit
    peak = 0
    try:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        return peak, process.poll()
    finally:
        if process.poll() is None:
            process.kill()  # its workers end with it
            process.wait()


def outcome(status: int | None, errors: Path) -> str:
    if status is None:
        return "unfinished"
    if status == 0:
        return "finished"
    last_words = errors.read_text().rpartition("error: ")[2]
    return f"status {status}: {' '.join(last_words.split())[-300:]}"
