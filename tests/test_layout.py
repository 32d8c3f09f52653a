"""The rules that keep data flowing one way."""

import ast
import graphlib
import re
from collections import defaultdict

from helpers import ROOT
from ser_bench.core.registry import REGISTRY

LAYERS = [
    ["__main__"],
    ["cli"],
    ["commands"],
    ["report"],
    ["results"],
    ["models"],
    ["evaluation"],
    ["tasks", "selectors", "classifiers", "extractors", "corpora"],
    ["networks"],
    ["recipe"],
    ["audio", "dsp", "tables", "store"],
    ["core"],
    ["runtime"],
    ["options", "settings"],
    ["errors", "limits"],
]
DEPTH = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in (ROOT / "ser_bench").rglob("*.py")
}


def imported_by(module):
    """Also inside functions, and for type checking."""
    names = set()
    for node in ast.walk(ast.parse(SOURCES[module])):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = {f"{node.module}.{alias.name}" for alias in node.names}
            names |= {name if name in SOURCES else node.module for name in inner}
    return names


def folder_of(module):
    return module.split(".")[1]


def folder_imports():
    """The package's own `__init__` imports no module but `errors`, and is no layer."""
    graph = defaultdict(set)
    for module in SOURCES.keys() - {"ser_bench"}:
        used = {folder_of(name) for name in imported_by(module) if name.startswith("ser_bench.")}
        graph[folder_of(module)] |= used - {folder_of(module)}
    return graph


def test_there_are_no_cycles_between_modules():
    graph = {module: imported_by(module) & SOURCES.keys() for module in SOURCES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


def test_there_are_no_cycles_between_folders():
    assert set(graphlib.TopologicalSorter(folder_imports()).static_order()) == DEPTH.keys()


def test_imports_point_down():
    upward = [
        (own, used) for own, all_used in folder_imports().items() for used in all_used if DEPTH[used] < DEPTH[own]
    ]
    assert upward == []


def test_only_commands_and_stored_files_read_recipes():
    assert {own for own, used in folder_imports().items() if "recipe" in used} <= {
        "cli",
        "commands",
        "results",
        "models",
    }


def test_estimators_know_nothing_of_audio_or_files():
    graph = folder_imports()
    assert not (graph["selectors"] | graph["classifiers"]) & {"audio", "corpora", "extractors", "store", "tables"}


def test_only_networks_import_torch_and_only_the_command_line_prints():
    for module in SOURCES.keys() - {"ser_bench"}:
        libraries = {name.split(".")[0] for name in imported_by(module)}
        assert folder_of(module) == "networks" or "torch" not in libraries, module
        assert folder_of(module) == "cli" or not (
            libraries & {"rich", "typer"} or re.search(r"\bprint\(", SOURCES[module])
        )


def test_the_engine_knows_no_component_or_task_by_name():
    names = {name for kind in ("dataset", "selector", "classifier", "task") for name in REGISTRY[kind]}
    names -= {"table", "multiclass"}  # an everyday word, and the default
    for module in SOURCES.keys() - {"ser_bench", "ser_bench.core.registry"}:
        if folder_of(module) in ("core", "evaluation", "results", "report", "recipe"):
            constants = {node.value for node in ast.walk(ast.parse(SOURCES[module])) if isinstance(node, ast.Constant)}
            assert not constants & names, module
