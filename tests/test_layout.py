"""The rules that keep data flowing one way."""

import ast
import graphlib

from helpers import ROOT


def imports():
    graph = {}
    for path in (ROOT / "ser_bench").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        found = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        graph[module] = {name for n in found for name in (n.module, *(f"{n.module}.{a.name}" for a in n.names))}
    return {
        module: {name for name in used if name in graph and not module.startswith(name)}
        for module, used in graph.items()
    }


def test_there_are_no_import_cycles():
    graph = imports()
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


def test_layers_import_downwards():
    for module, used in imports().items():
        own, others = module.partition(".")[2].split(".")[0], {name.split(".")[1] for name in used if "." in name}
        assert own in ("cli", "__main__") or "cli" not in others, module
        if own in ("selectors", "classifiers") and module.count(".") > 1:
            assert not others & {"audio", "corpora", "extractors", "recipe", "results", "evaluation"}, module
