"""Results as tables of text, worded once for the terminal, the report and exports."""

from collections.abc import Sequence
from typing import Any

from ser_bench.recipe.grid import show
from ser_bench.results.stored import score_of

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


def best_cell(cells: Sequence[dict[str, Any]]) -> int | None:
    """The place of the highest score, unless the cells differ in corpus or protocol and so cannot be ranked."""
    if len({(cell["corpus"], cell["protocol"]["description"], cell["chance"]["uar"]) for cell in cells}) > 1:
        return None
    metric = sweep_metric(cells)
    return max(range(len(cells)), key=lambda place: score_of(cells[place], metric)[0])


def study(summary: dict[str, Any]) -> Table:
    cells, best = summary["cells"], summary.get("best_on_test_data")
    axes = list(dict.fromkeys(path for cell in cells for path in cell["values"]))
    shown = ["one_vs_rest", "accuracy"] if sweep_metric(cells) == "one_vs_rest" else ["accuracy", "uar"]
    rows = [
        [show(cell["values"].get(axis, "")) for axis in axes]
        + [with_interval(*score_of(cell, name)) for name in shown]
        + [
            "best, chosen on test data"
            if place == best
            else ""
            if best is not None
            else cell["protocol"]["description"]
        ]
        for place, cell in enumerate(cells)
    ]
    blank = [""] * (len(axes) - 1)
    metric, claim = claimed_metric(cells[0], summary["paper"])
    if claim is not None:
        rows.insert(
            0,
            ["the paper's claim", *blank, *(percent(claim) if name == metric else "" for name in shown), ""],
        )
    rows.append(["chance", *blank, *(percent(chance(cells[0], name)) for name in shown), ""])
    return [
        *axes,
        *(f"{TITLES[name]}, %" for name in shown),
        "Note" if best is not None else "Protocol",
    ], rows


def study_csv(summary: dict[str, Any]) -> Table:
    rows = []
    for place, cell in enumerate(summary["cells"]):
        row = dict(cell["values"])
        for name in TITLES.keys() & cell.keys():
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), (round(value, 5) for value in score_of(cell, name))))
            row |= {f"{name}_chance": round(level, 5)} if (level := chance(cell, name)) else {}
        note = "best, chosen on test data" if place == summary.get("best_on_test_data") else ""
        rows.append(row | {"features": cell["features"], "protocol": cell["protocol"]["description"], "note": note})
        rows[-1]["folder"] = cell["folder"]
    axes = [path for cell in summary["cells"] for path in cell["values"]]
    scores = [
        column for name in TITLES for end in ("", "_low", "_high", "_chance") if (column := name + end) in rows[0]
    ]
    return flat(rows, [*axes, *scores])


def comparison(rows: Sequence[dict[str, Any]]) -> Table:
    header = ["Rank", "Run", f"{TITLES[rows[0]['metric']]}, % (95% interval)", "Gap", "p (Holm)"]
    return header, [
        [
            row["rank"],
            row["name"],
            with_interval(row["score"], row["low"], row["high"]),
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
