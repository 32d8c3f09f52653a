"""The shipped recipes that do not mostly wait on a neural network, as whole processes beside the plain script."""

from benchmarks.timing import Bench, best, cell, header, row

RECIPES = ("demo", "emodb_compare_svm", "emodb_pca_ica", "ravdess_pca_ica", "emodb_dwt_lpc")


def main(bench: Bench) -> None:
    header("Recipe", "Empty cache", "Features cached")
    for name in filter(bench.wants, RECIPES):
        bench.serbench("run", name)()
        cold = best(bench.plain("run", name), bench.cold("run", name), patience=15)
        warm = best(bench.plain("run", name, cached=True), bench.serbench("run", name), patience=10)
        row(f"`{name}`", cell(*cold), cell(*warm))
