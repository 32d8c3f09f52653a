"""Write docs/components.md from the code, and the manual's result tables from results/reference/.

A table stands between `<!-- KIND NAME... -->` and `<!-- end -->`. With --check, nothing is written.
"""

import re
import sys
from pathlib import Path

from ser_bench.recipe.describe import catalogue, settings_table
from ser_bench.report import views
from ser_bench.results.stored import open_run, score_of
from ser_bench.tables.show import show
from ser_bench.tables.write import markdown_text

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
AUDIT_COLUMNS = ("as published", "fitted inside the folds", "unseen speakers", "shuffled labels", "no selection")


def audits(*names: str) -> str:
    rows = []
    for name in names:
        study = open_run(REFERENCE / f"{name}_audit")
        cells = dict(zip(study.labels, study.cells))
        metric, claim = views.claimed_metric(study.cells[0], study.summary["paper"])
        metric = "accuracy" if metric == "uar" else metric
        scores = [
            views.percent(score_of(cells[row], metric)[0]) + " leaky" * cells[row]["protocol"]["leaky"]
            if row in cells
            else ""
            for row in AUDIT_COLUMNS
        ]
        title = name + " (each emotion against the rest)" * (metric == "one_vs_rest")
        rows.append([title, views.percent(claim), *scores, views.percent(views.chance(study.cells[0], metric))])
    return markdown_text(["Recipe", "Claimed", *map(str.capitalize, AUDIT_COLUMNS), "Chance"], rows)


def runs(*names: str) -> str:
    rows = []
    for name in names:
        metrics = open_run(REFERENCE / name).metrics
        scores = [views.with_interval(*score_of(metrics, metric)) for metric in ("accuracy", "uar")]
        counts = f"{metrics['n_clips']:,}", f"{metrics['features'][-1]['mean']:,.0f}"
        rows.append(
            [name, *counts, views.percent(metrics["paper"]["accuracy"]), *scores, metrics["protocol"]["description"]]
        )
    header = ["Recipe", "Clips", "Features", "Claimed", "Accuracy, %", "UAR, %", "Protocol"]
    return _without_empty_columns(header, rows)


def study(name: str) -> str:
    return _without_empty_columns(*views.study(open_run(REFERENCE / name).summary))


def grid(name: str) -> str:
    """A two-axis sweep, with its first axis down and its second across."""
    cells = open_run(REFERENCE / name).cells
    metric = "one_vs_rest" if "one_vs_rest" in cells[0] else "accuracy"
    down, across = cells[0]["values"]
    scores = {tuple(show(cell["values"][axis]) for axis in (down, across)): score_of(cell, metric)[0] for cell in cells}
    rows, columns = (list(dict.fromkeys(key[side] for key in scores)) for side in (0, 1))
    return markdown_text([down, *columns], [[r, *(views.percent(scores.get((r, c))) for c in columns)] for r in rows])


def detectors(name: str) -> str:
    return markdown_text(*views.detectors(open_run(REFERENCE / name).metrics))


def _without_empty_columns(header: list[str], rows: list[list[str]]) -> str:
    kept = [place for place in range(len(header)) if any(row[place] for row in rows)]
    return markdown_text([header[place] for place in kept], [[row[place] for place in kept] for row in rows])


def components() -> str:
    text = "# Components\n\nWritten from the code by `scripts/write_docs.py`. `serbench list NAME` shows the same.\n"
    for kind, named in catalogue().items():
        text += f"\n## {kind.capitalize()}s\n"
        for name, entry in named.items():
            text += f"\n### `{name}`\n\n" + f"{entry['summary']} {' '.join(entry['details'].split())}".strip() + "\n"
            if entry["settings"]:
                header, rows = settings_table(entry)
                text += f"\n| {' | '.join(header)} |\n|---|---|---|\n"
                text += "".join(f"| `{key}` | {default} | {meaning} |\n" for key, default, meaning in rows)
    return text


def filled(text: str) -> str:
    tables = {table.__name__: table for table in (audits, runs, study, grid, detectors)}

    def fill(match: re.Match[str]) -> str:
        return f"{match[1]}\n{tables[match[2]](*match[3].split())}\n<!-- end -->"

    return re.sub(rf"(<!-- ({'|'.join(tables)}) ([^>]*) -->\n).*?<!-- end -->", fill, text, flags=re.DOTALL)


if __name__ == "__main__":
    pages = {page: filled(page.read_text("utf-8")) for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))}
    pages[ROOT / "docs" / "components.md"] = components()
    stale = [page for page, text in pages.items() if not page.exists() or page.read_text("utf-8") != text]
    if "--check" in sys.argv and stale:
        sys.exit(f"Run scripts/write_docs.py. Out of date: {', '.join(page.name for page in stale)}")
    for page in stale:
        page.write_text(pages[page], "utf-8")
