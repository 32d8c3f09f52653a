"""The audit's plot and training curves."""

import textwrap
from collections import defaultdict
from typing import Any

from ser_bench.core.metrics import Cell, Claim, StudySummary
from ser_bench.evaluation.summary import task_of_study
from ser_bench.report.drawing import new_figure, png
from ser_bench.report.lettering import legible
from ser_bench.report.views import claimed_score

BLUE, RED, GREY = "#1f5fa8", "#c2452d", "#8a93a0"
_DPI = 110
_LABEL_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}


def audit_chart(summary: StudySummary) -> bytes:
    cells = summary["cells"]
    marks = "; uses the test speakers' unlabelled audio" * cells[0]["protocol"]["uses_test_audio"]
    title = f"{summary['name']} on {cells[0]['corpus']}{marks}"
    with new_figure([title], figsize=(8, 1.7 + 0.5 * len(cells)), dpi=_DPI, layout="constrained") as figure:
        _plot_audit(figure.subplots(), cells, summary["paper"])
        figure.suptitle(textwrap.fill(legible(title), 80))
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        return png(figure)


def _plot_audit(axes: Any, cells: list[Cell], paper: Claim) -> None:
    metric, claim = claimed_score(task_of_study(cells), paper)
    labels = []
    for place, cell in enumerate(cells):
        estimate = metric.read(cell)
        score, low, high = 100 * estimate.value, 100 * estimate.low, 100 * estimate.high
        leaky, control = cell["protocol"]["leaky"], cell["protocol"]["shuffle_labels"]
        spread = [[max(score - low, 0)], [max(high - score, 0)]]
        axes.errorbar(score, place, xerr=spread, fmt="o", capsize=3, color=RED if leaky else GREY if control else BLUE)
        axes.annotate(
            f"{score:.1f}", (score, place), (0, 7), textcoords="offset points", ha="center", fontsize=9, bbox=_LABEL_BOX
        )
        labels.append(cell["values"]["row"] + " (leaky)" * leaky)
    for name, level, style in (("chance", metric.read(cells[0]).chance, ":"), ("the paper's claim", claim, "--")):
        if level is not None:
            axes.axvline(100 * level, color="black", linestyle=style, linewidth=1, label=f"{name}: {100 * level:.1f}")
    axes.set(yticks=range(len(cells)), yticklabels=labels, ylim=(len(cells) - 0.5, -0.8), xlim=(0, 101))
    axes.set_xlabel(f"{metric.title}, %, with 95% intervals")
    axes.spines[["top", "right"]].set_visible(False)


def training_chart(curves: list[dict[str, Any]]) -> bytes:
    fits: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for epoch in curves:
        fits[epoch["step"]][epoch["fold"]].append(epoch)
    with new_figure(fits, figsize=(9, 3.2 * len(fits)), dpi=_DPI, layout="constrained") as figure:
        for row, (step, folds) in zip(figure.subplots(len(fits), 2, squeeze=False), fits.items()):
            for axes, name in zip(row, ("loss", "accuracy")):
                _plot_curves(axes, name, list(folds.values()))
                axes.set(xlabel="epoch", ylabel=name, title=legible(step))
        return png(figure)


def _plot_curves(axes: Any, name: str, folds: list[list[dict[str, Any]]]) -> None:
    for place, epochs in enumerate(folds):
        for key, part, colour in ((name, "training", BLUE), (f"validation_{name}", "validation", RED)):
            if key in epochs[0]:
                points = [epoch["epoch"] for epoch in epochs], [epoch.get(key) for epoch in epochs]
                axes.plot(*points, color=colour, linewidth=1, label=None if place else part)
    axes.legend(frameon=False)
