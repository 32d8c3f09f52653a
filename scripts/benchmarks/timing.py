"""What the benchmarks share: clocks, inputs and output."""

import functools
import json
import os
import re
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ser_bench.core.recipe import Recipe
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.merge import gather
from ser_bench.corpora.survey import usable_corpus
from ser_bench.extractors.features import features_of
from ser_bench.options import Options
from ser_bench.recipe.load import load

warnings.simplefilter("ignore")
CORPORA = ("demo", "emodb", "cremad")
Command = Sequence[Any]


def best(*functions: Callable[[], Any], patience: float = 3.0) -> list[float]:
    """The least time of each function. They take turns, up to 7 times, until `patience` seconds are spent."""
    times, start = [float("inf")] * len(functions), time.perf_counter()
    for _ in range(7):
        for place, function in enumerate(functions):
            before = time.perf_counter()
            function()
            times[place] = min(times[place], time.perf_counter() - before)
        if time.perf_counter() - start > patience:
            break
    return times


def show(seconds: float) -> str:
    return (
        f"{seconds:,.{0 if seconds >= 100 else 1 if seconds >= 10 else 2}f} s"
        if seconds >= 1
        else f"{1000 * seconds:.3g} ms"
    )


def ratio(peer: float, ours: float) -> str:
    return f"{peer / ours:,.{0 if peer / ours >= 20 else 1}f}x"


def cell(peer: float, ours: float) -> str:
    return f"{show(ours)}, {ratio(peer, ours)}"


def row(*cells: Any) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


@functools.cache
def clips_of(dataset: str) -> list[Clip]:
    recipe = load("demo", {"dataset": dataset})
    return gather(recipe.datasets, recipe.labels, Options.of({}))


@functools.cache
def matrix(dataset: str, extractor: str = "opensmile") -> tuple[np.ndarray, np.ndarray]:
    recipe, options = load("demo", {"dataset": dataset, "extractor": extractor}), Options.of({})
    features = features_of(recipe, usable_corpus([recipe], options), options)
    labels = [clip.label for clip in features.corpus.clips]
    return features.inputs.read(dtype=float), np.unique(labels, return_inverse=True)[1]


@dataclass
class Bench:
    scratch: Path
    only: str
    peers: Path
    scale: float = 1
    against: Path | None = None
    limit: float = 7200  # seconds

    def wants(self, name: str) -> bool:
        return bool(re.search(self.only, name))

    def process(self, command: Command, limit: float | None = None) -> str:
        """Its output. Past `limit` seconds, it is killed with its workers, and TimeoutExpired is raised."""
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            list(map(str, command)), cwd=self.scratch, env=environment, process_group=0, **pipes
        ) as child:
            try:
                output, errors = child.communicate(timeout=limit)
            except BaseException:
                os.killpg(child.pid, signal.SIGKILL)
                raise
        if child.returncode:
            raise RuntimeError(f"{command} failed:\n{errors[-2000:]}")
        return output

    def serbench(self, *arguments: Any) -> Callable[[], str]:
        return lambda: self.process([sys.executable, "-m", "ser_bench", *arguments])

    def cold(self, *arguments: Any) -> Callable[[], str]:
        return lambda: self.serbench(*arguments, "--cache", self.empty_cache())()

    def empty_cache(self) -> Path:
        """It holds only the demo's recordings, which the plain script is given too."""
        cache = self.scratch / f"cache{time.time_ns()}"
        cache.mkdir()
        (cache / "demo").symlink_to(clips_of("demo")[0].path.parents[1])
        return cache

    def task(self, recipe: Any, cached: bool = False) -> Path:
        """A recipe and its clips, for the plain script. With `cached` it loads features that an earlier call saved."""

        def described(each: Recipe) -> dict[str, Any]:
            return each.plain() | {"saved": f"{abs(hash(each.part('dataset', 'extractor', 'audio')))}.npy"}

        loaded, path = load(recipe), self.scratch / f"task{time.time_ns()}.json"
        clips = [[str(clip.path), clip.label, clip.speaker] for clip in clips_of(loaded.datasets[0].name)]
        cells = [described(cell) for _, cell in loaded.cells]
        path.write_text(json.dumps(described(loaded) | {"clips": clips, "cells": cells, "cached": cached}))
        return path

    def plain(self, job: str, recipe: Any, *arguments: Any, cached: bool = False) -> Callable[..., str]:
        """The plain script as a process, on the same clips."""
        script = [sys.executable, "-m", "benchmarks.plain_script", job, self.task(recipe, cached), *arguments]
        return functools.partial(self.process, script)
