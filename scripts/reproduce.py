"""Run every paper's recipes, sweeps and EmoDB audit, and name what had to be skipped.

Corpora are looked for under SERBENCH_DATA; none is downloaded. Other options go to serbench.
"""

import argparse
import fnmatch
import subprocess
import sys

from ser_bench import InputError
from ser_bench.corpora.public import PublicCorpus
from ser_bench.options import Options
from ser_bench.recipe.load import load, shipped

PAPERS = ("pca_ica", "dwt_lpc", "ttest_fitness", "filter_wrapper", "vgg_nca")


def complete(corpus: PublicCorpus, options: Options) -> bool:
    """A few sample files would give a table that only looks like the paper's."""
    return len(corpus.find(options)) >= 0.99 * corpus.published


def obstacle(name: str, options: Options) -> str | None:
    try:
        recipe = load(name)
    except InputError:
        return "needs the deep extra"
    datasets = {spec.name: spec for each in (recipe, *(cell for _, cell in recipe.cells)) for spec in each.datasets}
    absent = [corpus for corpus, spec in datasets.items() if not complete(spec.build(), options)]
    return f"needs all of {', '.join(absent)}" if absent else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*", help="a pattern for the recipes' names, such as 'emodb_dwt*'")
    parser.add_argument("--data", help="in place of SERBENCH_DATA")
    parser.add_argument("--list", action="store_true", help="only say what would run")
    arguments, passed_on = parser.parse_known_args()
    options, outcomes = Options.of({"data": arguments.data}), {}
    for name in fnmatch.filter(shipped(), arguments.only):
        if not any(paper in name for paper in PAPERS):
            continue
        reason = obstacle(name, options)
        for job in ("run", "audit") if name.removeprefix("emodb_") in PAPERS else ("run",):
            if reason or arguments.list:
                outcomes[f"{job} {name}"] = f"skipped: {reason}" if reason else "would run"
            else:
                command = [sys.executable, "-m", "ser_bench", job, name, "--data", str(options.data), *passed_on]
                outcomes[f"{job} {name}"] = "FAILED" if subprocess.run(command).returncode else "done"
    print(*(f"{job:45} {outcome}" for job, outcome in outcomes.items()), sep="\n")
    return int("FAILED" in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
