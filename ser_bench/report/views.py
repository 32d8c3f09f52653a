"""Results as tables of text, worded once for the terminal, the report and exports."""

from collections.abc import Sequence
from typing import Any

from ser_bench.errors import some
from ser_bench.results.stored import score_of
from ser_bench.tables.show import show

Table = tuple[list[str], list[list[Any]]]
TITLES = {
    "accuracy": "Accuracy",
    "uar": "UAR",
    "macro_f1": "Macro F1",
    "one_vs_rest": "One-against-rest accuracy",
}


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"


def with_interval(score: float, low: float, high: float) -> str:
    return f"{percent(score)} ({percent(low)} to {percent(high)})"


def claimed_metric(metrics: dict[str, Any], paper: dict[str, Any]) -> tuple[str, float | None]:
    """The score that a paper's claim is about, and the claim."""
    if "one_vs_rest" in metrics:
        return "one_vs_rest", paper["accuracy"]
    return ("uar", paper["uar"]) if paper["accuracy"] is None else ("accuracy", paper["accuracy"])


def chance(metrics: dict[str, Any], name: str) -> float | None:
    return metrics[name]["majority"] if name == "one_vs_rest" else metrics["chance"].get(name)


def tested_clips(metrics: dict[str, Any]) -> str:
    """How many clips and speakers a score rests on."""
    protocol, clips, speakers = metrics["protocol"], metrics["n_clips"], metrics["n_speakers"]
    if protocol["tested_clips"] == clips:
        return f"{clips:,} clips" + f", {speakers} speakers" * bool(speakers)
    whose = f", from {protocol['tested_speakers']} of {speakers} speakers" * bool(speakers)
    return f"{protocol['tested_clips']:,} clips tested (of {clips:,}){whose}"


def test_sets(metrics: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The scores on each corpus, or on each test set of a partition. Pooled, they can lie below all of these."""
    protocol = metrics["protocol"]
    if protocol["split"] != "corpus" and len(metrics["per_fold"]) == protocol["n_folds"]:
        return {}
    return {fold["fold"]: {name: fold[name] for name in ("n", "accuracy", "uar")} for fold in metrics["per_fold"]}


def headline(metrics: dict[str, Any]) -> Table:
    paper = metrics["paper"]
    claims = dict([("uar", paper["uar"]), claimed_metric(metrics, paper)])
    rows = [
        [
            title,
            with_interval(*score_of(metrics, name)),
            percent(chance(metrics, name)),
            percent(claims.get(name)),
        ]
        for name, title in TITLES.items()
        if name in metrics
    ]
    width = 4 if any(row[3] for row in rows) else 3
    header = [
        "Score, %",
        f"Measured (95% interval over {metrics['confidence_intervals']['unit']}s)",
        "Chance",
        "Paper's claim",
    ]
    return header[:width], [row[:width] for row in rows]


def per_class(metrics: dict[str, Any]) -> Table:
    names = ("precision", "recall", "specificity", "f1", "auc")
    rows = [
        [label, own["support"], *(percent(own[name]) for name in names)] for label, own in metrics["per_class"].items()
    ]
    return ["Label", "Clips", "Precision", "Recall", "Specificity", "F1", "AUC"], rows


def detectors(metrics: dict[str, Any]) -> Table:
    names = ("accuracy", "majority", "tpr", "fnr", "auc")
    rows = [
        [label, *(percent(own[name]) for name in names)] for label, own in metrics["one_vs_rest"]["per_class"].items()
    ]
    return ["Against the rest", "Accuracy", "Majority baseline", "TPR", "FNR", "AUC"], rows


def by_group(title: str, groups: dict[str, dict[str, Any]]) -> Table:
    rows = [
        [name or "unknown", own["n"], percent(own["accuracy"]), percent(own["uar"])]
        for name, own in sorted(groups.items())
    ]
    return [title, "Clips", "Accuracy, %", "UAR, %"], rows


def funnel(metrics: dict[str, Any]) -> Table:
    rows = []
    for step in metrics["features"]:
        spread = f" ({step['min']:,} to {step['max']:,})" if step["min"] < step["max"] else ""
        rows.append(
            [
                f"branch {step['branch']}: " * bool(step["branch"]) + step["step"],
                f"{step['mean']:,.0f}{spread}",
            ]
        )
    return ["Step", "Features"], rows


def sweep_metric(cells: Sequence[dict[str, Any]]) -> str:
    return "one_vs_rest" if all("one_vs_rest" in cell for cell in cells) else "uar"


def study_title(summary: dict[str, Any]) -> str:
    corpora = dict.fromkeys(cell["corpus"] for cell in summary["cells"])
    return f"{summary['name']}: {summary['kind']} on {some(corpora)}"


def common_protocol(cells: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    return cells[0]["protocol"] if len({cell["protocol"]["description"] for cell in cells}) == 1 else None


def study(summary: dict[str, Any]) -> Table:
    """A row for each cell. Chance and the paper's claim get rows of their own only where they hold for all."""
    cells = summary["cells"]
    axes = list(dict.fromkeys(path for cell in cells for path in cell["values"]))
    shown = ["one_vs_rest", "accuracy"] if sweep_metric(cells) == "one_vs_rest" else ["accuracy", "uar"]
    columns = {axis: [show(cell["values"].get(axis, "")) for cell in cells] for axis in axes}
    columns |= {f"{TITLES[name]}, %": [with_interval(*score_of(cell, name)) for cell in cells] for name in shown}
    for name in dict.fromkeys(name for cell in cells for name in cell.get("tested_on", ())):
        columns[f"UAR on {name}, %"] = [percent(cell.get("tested_on", {}).get(name, {}).get("uar")) for cell in cells]
    chances = [tuple(percent(chance(cell, name)) for name in shown) for cell in cells]
    if len(set(chances)) > 1:
        columns["Chance, %"] = [" and ".join(levels) for levels in chances]
    if not common_protocol(cells):
        columns["Protocol"] = [cell["protocol"]["description"] for cell in cells]
    if (best := summary.get("best_on_test_data")) is not None:
        columns["Note"] = ["best, chosen on test data" * (place == best) for place in range(len(cells))]
    rows = [list(row) for row in zip(*columns.values())]

    def level(title: str, scores: Sequence[str]) -> list[str]:
        row = [title, *[""] * (len(axes) - 1), *scores]
        return row + [""] * (len(columns) - len(row))

    metric, claim = claimed_metric(cells[0], summary["paper"])
    if claim is not None and len({cell["corpus"] for cell in cells}) == 1:
        rows.insert(0, level("the paper's claim", [percent(claim) if name == metric else "" for name in shown]))
    if len(set(chances)) == 1:
        rows.append(level("chance", chances[0]))
    return list(columns), rows


def study_csv(summary: dict[str, Any]) -> Table:
    rows = []
    for place, cell in enumerate(summary["cells"]):
        row = dict(cell["values"])
        for name in TITLES.keys() & cell.keys():
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), (round(value, 5) for value in score_of(cell, name))))
            row |= {f"{name}_chance": round(level, 5)} if (level := chance(cell, name)) else {}
        row |= {f"uar_on_{name}": round(own["uar"], 5) for name, own in cell.get("tested_on", {}).items()}
        note = "best, chosen on test data" if place == summary.get("best_on_test_data") else ""
        rows.append(row | {"features": cell["features"], "protocol": cell["protocol"]["description"], "note": note})
        rows[-1]["folder"] = cell["folder"]
    axes = [path for cell in summary["cells"] for path in cell["values"]]
    scores = [
        column for name in TITLES for end in ("", "_low", "_high", "_chance") if (column := name + end) in rows[0]
    ]
    return flat(rows, [*axes, *scores])


def comparison(rows: Sequence[dict[str, Any]]) -> Table:
    sets = list(dict.fromkeys(name for row in rows for name in row.get("tested_on", ())))
    header = ["Rank", "Run", f"{TITLES[rows[0]['metric']]}, % (95% interval)", *(f"On {name}" for name in sets)]
    return [*header, "Gap", "p (Holm)"], [
        [
            row["rank"],
            row["name"],
            with_interval(row["score"], row["low"], row["high"]),
            *(percent(row.get("tested_on", {}).get(name)) for name in sets),
            percent(row["gap"] or None),
            _p(row["p"]),
        ]
        for row in rows
    ]


def flat(rows: Sequence[dict[str, Any]], first: Sequence[str] = ()) -> Table:
    """Dicts as a table with a column for every key."""
    header = list(dict.fromkeys([*first, *(key for row in rows for key in row)]))
    cells = [[row.get(key, "") for key in header] for row in rows]
    return header, [[show(cell) if isinstance(cell, dict | list | bool) else cell for cell in row] for row in cells]


def _p(value: float | None) -> str:
    return "" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
