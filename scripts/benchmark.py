"""Time serbench beside its peers, and print Markdown tables. docs/speed.md has the method.

Corpora come from SERBENCH_DATA: EmoDB, RAVDESS for `recipes`, and CREMA-D for the groups after it.
"""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

GROUPS = ("targets", "recipes", "commands", "functions", "extractors", "estimators", "growth")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=GROUPS)
    parser.add_argument("--only", default="", help="a regular expression for the rows to run")
    parser.add_argument("--peers", type=Path, default=Path(".peers"), help="an environment with Nkululeko and ncfs")
    arguments = parser.parse_args()
    from benchmarks.timing import Bench

    for group in arguments.groups:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"\n## {group} ({os.cpu_count()} cores)\n")
            import_module(f"benchmarks.{group}").main(Bench(Path(scratch), arguments.only, arguments.peers.absolute()))
