"""Each command as a whole process, beside the plain script, with eGeMAPS, an F-test and an SVM."""

import json

from benchmarks.extractors import long_recording
from benchmarks.timing import CORPORA, Bench, best, cell, clips_of, header, row, show
from ser_bench.recipe.load import load


def main(bench: Bench) -> None:
    cells: dict[str, list[str]] = {}
    for corpus in CORPORA:
        recipe, own = load("demo", {"dataset": corpus}), ("demo", "--set", f"dataset={corpus}")
        runs = [
            json.loads(bench.serbench("run", *own, "--set", f"classifier.C={c}", "--json")())["folder"] for c in (1, 3)
        ]
        clip = clips_of(corpus)[0].path
        jobs = {
            "`extract`, empty cache": (bench.plain("extract", recipe), bench.cold("extract", *own, "--force")),
            "`run`": (bench.plain("run", recipe, cached=True), bench.serbench("run", *own)),
            "`audit`": (bench.plain("audit", recipe, cached=True), bench.serbench("audit", *own)),
            "`verify`": (bench.plain("run", recipe, cached=True), bench.serbench("verify", runs[0])),
            "`check`, empty cache": (bench.plain("check", recipe), bench.cold("check", *own)),
            "`check`": (bench.plain("check", recipe), bench.serbench("check", *own)),
            "`compare`": (bench.plain("compare", recipe, *runs), bench.serbench("compare", *runs)),
            "`train`": (
                bench.plain("train", recipe, cached=True),
                bench.serbench("train", *own, "-o", "model", "--force"),
            ),
            "`predict`, one clip": (bench.plain("predict", recipe, clip), bench.cold("predict", "model", clip)),
        }
        if corpus == "emodb":
            long = long_recording(bench)
            jobs["`predict`, 10 minutes"] = bench.plain("predict", recipe, long), bench.cold("predict", "model", long)
        for name, pair in jobs.items():
            if bench.wants(f"{name} {corpus}"):
                cells.setdefault(name, [""] * 3)[CORPORA.index(corpus)] = cell(*best(*pair, patience=5))
    header("Command", "Demo", "EmoDB", "CREMA-D")
    for name, own_cells in cells.items():
        row(name, *own_cells)
    for name in filter(bench.wants, ("--help", "list", "schema", "cache")):
        row(f"`{name}`", show(best((bench.cold if name == "cache" else bench.serbench)(name))[0]), "", "")
