"""Copy results folders into results/reference/, keeping only the small text files that `verify` needs."""

import os
import shutil
import sys
from pathlib import Path

from ser_bench.results.stored import Run, open_run

REFERENCE = Path(__file__).parents[1] / "results" / "reference"
OF_A_RUN = ("recipe.yaml", "provenance.json", "metrics.json", "predictions.csv", "clips.csv", "feature_counts.csv")

for given in sys.argv[1:]:
    stored = open_run(given)
    if isinstance(stored, Run):
        name, files = stored.metrics["name"], OF_A_RUN
    else:
        name = stored.name + "_audit" * (stored.kind == "audit")
        files = ("recipe.yaml", "provenance.json", "study.json", f"{stored.kind}.csv")
    (REFERENCE / name).mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(stored.folder / file, REFERENCE / name / file)
    if data := os.environ.get("SERBENCH_DATA"):  # notices may name a clip by its whole path
        provenance = REFERENCE / name / "provenance.json"
        text = provenance.read_text("utf-8")
        provenance.write_text(text.replace(f"{Path(data).absolute()}/", ""), "utf-8")
    print(name)
