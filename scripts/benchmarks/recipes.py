"""Every shipped recipe that needs no neural network, as a whole process beside the plain script."""

from collections.abc import Callable
from subprocess import TimeoutExpired

from benchmarks.timing import Bench, best, cell, header, row, show
from ser_bench.recipe.load import load, shipped

CORPORA = {"demo", "emodb", "ravdess"}
PATIENCE = 4  # a slow plain script is stopped when it has taken this many times as long as serbench


def measurable(name: str) -> bool:
    recipe = load(name)
    specs = [
        spec for _, each in [(None, recipe), *recipe.cells] for spec in (*each.extractors, *each.method.components)
    ]
    return recipe.datasets[0].name in CORPORA and not any(hasattr(spec.cls, "requires") for spec in specs)


def side_by_side(plain: Callable[..., str], ours: Callable[[], str]) -> str:
    (first,) = best(ours, patience=0)
    limit = max(PATIENCE * first, 30)
    try:
        return cell(*best(lambda: plain(limit), ours, patience=12))
    except TimeoutExpired:
        return f"{show(first)}, over {int(limit / first + 1e-9)}x"


def main(bench: Bench) -> None:
    header("Recipe", "Empty cache", "Features cached")
    for name in filter(measurable, filter(bench.wants, shipped())):
        bench.serbench("run", name)()
        cold = side_by_side(bench.plain("run", name), bench.cold("run", name))
        row(f"`{name}`", cold, side_by_side(bench.plain("run", name, cached=True), bench.serbench("run", name)))
