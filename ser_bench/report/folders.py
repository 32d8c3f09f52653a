"""Whole results folders: the data files, with the figures and the page drawn from them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ser_bench.core.exhibits import Matrix
from ser_bench.core.recipe import Recipe
from ser_bench.evaluation.record import Record
from ser_bench.options import Options
from ser_bench.report.charts import audit_chart, training_chart
from ser_bench.report.heat import confusion_map, sweep_map
from ser_bench.report.page import run_page, study_page
from ser_bench.results.folder import File, publish
from ser_bench.results.run_files import run_files, yaml_text
from ser_bench.results.study_files import study_files, study_summary


def write_run(record: Record, out: Path) -> Path:
    return publish(out / record.recipe.name, _run_folder(record))


def write_study(
    kind: str, recipe: Recipe, values: Sequence[dict[str, Any]], records: Sequence[Record], options: Options
) -> Path:
    summary = study_summary(kind, recipe.name, values, records)

    def files() -> Iterator[File]:
        for done, (cell, record) in enumerate(zip(summary["cells"], records), 1):
            for name, content in _run_folder(record):
                yield f"{cell['folder']}/{name}", content
            options.progress.update("Writing", done, len(records))
        yield from study_files(summary, recipe, records[0].provenance)
        picture = audit_chart(summary) if kind == "audit" else sweep_map(summary)
        if picture:
            yield "audit.png" if kind == "audit" else "heatmap.png", picture
        yield "report.html", study_page(summary, records, picture, yaml_text(recipe))

    return publish(options.out / (recipe.name if kind == "sweep" else f"{recipe.name}_audit"), files())


def _run_folder(record: Record) -> Iterator[File]:
    yield from run_files(record)
    for exhibit in record.exhibits:
        if isinstance(exhibit, Matrix):
            picture = confusion_map(exhibit.counts, exhibit.names, record.recipe.name, record.protocol["description"])
            yield f"{exhibit.file}.png", picture
    curves = training_chart(record.curves) if record.curves else None
    if curves:
        yield "training_curves.png", curves
    yield "report.html", run_page(record, curves, yaml_text(record.recipe))
