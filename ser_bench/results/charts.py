"""The audit's plot and training curves, drawn with matplotlib."""

import io
import textwrap
import warnings
from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure

from ser_bench.results.stored import score_of
from ser_bench.results.views import TITLES, chance, claimed_metric

BLUE, RED, GREY = "#1f5fa8", "#c2452d", "#8a93a0"
_LABEL_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}


def audit_chart(summary: dict[str, Any]) -> bytes:
    cells = summary["cells"]
    metric, claim = claimed_metric(cells[0], summary["paper"])
    figure = Figure((8, 1.7 + 0.5 * len(cells)), layout="constrained")
    axes = figure.subplots()
    labels = []
    for place, cell in enumerate(cells):
        score, low, high = (100 * value for value in score_of(cell, metric))
        leaky, control = cell["protocol"]["leaky"], cell["protocol"]["shuffle_labels"]
        spread = [[max(score - low, 0)], [max(high - score, 0)]]
        axes.errorbar(score, place, xerr=spread, fmt="o", capsize=3, color=RED if leaky else GREY if control else BLUE)
        axes.annotate(
            f"{score:.1f}", (score, place), (0, 7), textcoords="offset points", ha="center", fontsize=9, bbox=_LABEL_BOX
        )
        labels.append(cell["values"]["row"] + " (leaky)" * leaky)
    for name, level, style in (("chance", chance(cells[0], metric), ":"), ("the paper's claim", claim, "--")):
        if level is not None:
            axes.axvline(100 * level, color="black", linestyle=style, linewidth=1, label=f"{name}: {100 * level:.1f}")
    axes.set(yticks=range(len(cells)), yticklabels=labels, ylim=(len(cells) - 0.5, -0.8), xlim=(0, 101))
    axes.set_xlabel(f"{TITLES[metric]}, %, with 95% intervals")
    axes.spines[["top", "right"]].set_visible(False)
    marks = "; uses the test speakers' unlabelled audio" * cells[0]["protocol"]["uses_test_audio"]
    figure.suptitle(textwrap.fill(f"{summary['name']} on {cells[0]['corpus']}{marks}", 80), parse_math=False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return _png(figure)


def training_chart(curves: list[dict[str, Any]]) -> bytes:
    fits: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for epoch in curves:
        fits[epoch["step"]][epoch["fold"]].append(epoch)
    figure = Figure((9, 3.2 * len(fits)), layout="constrained")
    for row, (step, folds) in zip(figure.subplots(len(fits), 2, squeeze=False), fits.items()):
        for axes, name in zip(row, ("loss", "accuracy")):
            for place, epochs in enumerate(folds.values()):
                for key, part, colour in (
                    (name, "training", BLUE),
                    (f"validation_{name}", "validation", RED),
                ):
                    if key in epochs[0]:
                        points = [epoch["epoch"] for epoch in epochs], [epoch.get(key) for epoch in epochs]
                        axes.plot(*points, color=colour, linewidth=1, label=None if place else part)
            axes.set(xlabel="epoch", ylabel=name, title=step)
            axes.legend(frameon=False)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about glyphs that the font lacks
        figure.savefig(file, format="png", dpi=110)
    return file.getvalue()
