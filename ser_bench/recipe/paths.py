"""Changing a recipe at a dotted path, for `--set`, `sweep` and `tune`."""

import re
from dataclasses import replace

from ser_bench.errors import suggest
from ser_bench.recipe.nodes import Node

_COMPONENTS = ("dataset", "extractor", "classifier")


def with_value(root: Node, path: str, value: Node) -> Node:
    """A copy of `root` with `value` at `path`.

    A list is entered by position (`selectors.2.alpha`, `selectors[2].alpha`) or by a component's
    name (`selectors.pca.components`), which also reaches into a union's branches.
    """
    steps = [step for step in re.split(r"[.\[\]]+", path.strip()) if step]
    if not steps:
        raise value.error("the key is empty.")
    return _put(root, steps, value, "")


def _put(node: Node, steps: list[str], value: Node, slot: str) -> Node:
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if slot in ("selectors", "augment") and not isinstance(node.value, list):
        node = Node([] if node.value is None else [node], node.where)
    if isinstance(node.value, list):
        if slot == "dataset" and not rest and not step.isdigit() and not _find(node, step):
            return replace(node, value=[_put(item, steps, value, "") for item in node.value])
        return _put_in_list(node, step, rest, value, slot)
    names_this_one = step == "0" or (rest and _name(node) == step.lower())
    if slot in _COMPONENTS and names_this_one:
        return _put(node, rest, value, "")
    if isinstance(node.value, dict):
        entries = dict(node.value)
    elif node.value is None:
        entries = {}
    else:
        short_for = "keep" if slot == "labels" else "name"
        entries = {short_for: node}
    key = next((key for key in entries if key.lower() == step.lower()), step)
    inner = entries.get(key, Node(None, value.where))
    if key.lower() == "labels" and rest and isinstance(inner.value, list):
        inner = replace(inner, value={"keep": inner})
    entries[key] = _put(inner, rest, value, key.lower())
    return Node(entries, node.where)


def _put_in_list(node: Node, step: str, rest: list[str], value: Node, slot: str) -> Node:
    if not step.isdigit():
        places = _find(node, step)
        if len(places) > 1:
            example = ".".join([slot, *places[0]])
            raise value.error(f'{slot} has {len(places)} of "{step}". Use a position, as {example}.')
        if not places:
            names = [name for name, _ in _named(node)]
            raise value.error(f'{slot} has no "{step}". {suggest(step, names)}')
        return _put(node, [*places[0], *rest], value, slot)
    if int(step) >= len(node.value):
        raise value.error(f"{slot} has {len(node.value)} entries, counted from 0, so there is no entry {step}.")
    items = list(node.value)
    items[int(step)] = _put(items[int(step)], rest, value, "")
    return replace(node, value=items)


def _name(node: Node) -> str:
    if not isinstance(node.value, dict):
        return str(node.value).lower()
    for key, item in node.value.items():
        if key.lower() == "name":
            return str(item.value).lower()
    return ""


def _named(node: Node) -> list[tuple[str, list[str]]]:
    """Each component in a list, with its path. A user's class goes by its last name."""
    found: list[tuple[str, list[str]]] = []
    if isinstance(node.value, list):
        parts = {str(place): item for place, item in enumerate(node.value)}
    else:
        last_name = _name(node).rpartition(".")[2]
        found.append((last_name, []))
        has_branches = isinstance(node.value, dict) and "branches" in node.value
        parts = {"branches": node.value["branches"]} if has_branches else {}
    for step, part in parts.items():
        for name, path in _named(part):
            found.append((name, [step, *path]))
    return found


def _find(node: Node, name: str) -> list[list[str]]:
    return [path for found, path in _named(node) if found == name.lower()]
