"""The commands as calls in a running Python, beside the plain script's code. Imports and workers are warm."""

import contextlib
import io
from functools import partial
from typing import Any

import ser_bench
from benchmarks import plain_script
from benchmarks.timing import CORPORA, Bench, best, cell, clips_of, header, row
from ser_bench.recipe.load import load


def quietly(*arguments: Any) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        plain_script.main(*map(str, arguments))


def cells_of(corpus: str, bench: Bench) -> dict[str, str]:
    def cold(function: Any, *arguments: Any) -> None:
        function(*arguments, cache=bench.empty_cache())

    recipe, clip = load("demo", {"dataset": corpus}), clips_of(corpus)[0].path
    task, uncached = bench.task(recipe, cached=True), bench.task(recipe)
    runs = [ser_bench.run(recipe, {"classifier.C": C}).folder for C in (1, 3)]
    quietly("run", task)
    jobs = {
        "`run`": (("run", task), lambda: ser_bench.run(recipe)),
        "`audit`": (("audit", task), lambda: ser_bench.audit(recipe)),
        "`verify`": (("run", task), lambda: ser_bench.verify(runs[0])),
        "`check`, empty cache": (("check", task), lambda: cold(ser_bench.check, recipe)),
        "`compare`": (("compare", task, *runs), lambda: ser_bench.compare(runs)),
        "`train`": (("train", task), lambda: ser_bench.train(recipe, "model", force=True)),
        "`predict`, one clip": (
            ("predict", uncached, clip),
            lambda: cold(ser_bench.predict, "model", clip),
        ),
    }
    return {name: cell(*best(partial(quietly, *plain), ours)) for name, (plain, ours) in jobs.items()}


def main(bench: Bench) -> None:
    with contextlib.chdir(bench.scratch):
        columns = [cells_of(corpus, bench) if bench.wants(corpus) else {} for corpus in CORPORA]
    header("Function", "Demo", "EmoDB", "CREMA-D")
    for name in max(columns, key=len):
        row(name, *(column.get(name, "") for column in columns))
