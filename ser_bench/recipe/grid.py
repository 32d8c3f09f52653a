"""The combinations that a `sweep` or a `tune` lists."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from ser_bench.recipe.components import as_list
from ser_bench.recipe.nodes import Node
from ser_bench.recipe.paths import with_value


def size(grids: Node | None, slot: str) -> int:
    """The number of combinations, found without making them."""
    total = 0
    for grid in as_list(grids):
        if not isinstance(grid.value, dict) or not grid.value:
            raise grid.error(f"{slot} takes settings with their values, as classifier.C: [1, 10].")
        for path, values in grid.value.items():
            if not isinstance(values.value, list) or not values.value:
                raise values.error(f"{slot}: {path} needs a list of values, as [1, 10].")
        total += math.prod(len(values.value) for values in grid.value.values())
    return total


def combinations(root: Node, grids: Node | None) -> Iterator[tuple[dict[str, Any], Node]]:
    """Each combination's values, and the recipe with them in place. A list of grids is walked in turn."""
    for grid in as_list(grids):
        axes = [node.value for node in grid.value.values()]
        for values in product(*axes):
            chosen = dict(zip(grid.value, values))
            changed = root
            # Whole components go first, so that a setting lands in the component that is swept.
            for path in sorted(chosen, key=lambda path: path.count(".")):
                changed = with_value(changed, path, replace(chosen[path], origin="grid"))
            plain = {path: value.plain(guess_types=True) for path, value in chosen.items()}
            yield plain, changed
