"""One component of a recipe: its name and its settings."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ser_bench.recipe.registry import is_own, resolve, resolve_own


@dataclass(frozen=True, eq=False)
class Spec:
    """One component, with every setting that has an effect."""

    kind: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    branches: tuple[tuple["Spec", ...], ...] = ()  # of a union
    # For a user's class, so that any process finds the same code behind its name:
    folder: Path = Path()  # the recipe's
    source: str | None = None  # the digest of its files

    @property
    def cls(self) -> type:
        if is_own(self.name):
            return resolve_own(self.kind, self.name, self.folder.absolute(), self.source)[0]
        return resolve(self.kind, self.name)

    @property
    def ready_made(self) -> bool:
        """Whether it is an extractor that reads a table and needs no audio."""
        return (self.kind, self.name) == ("extractor", "table")

    @property
    def holds_gil(self) -> bool:
        """Whether it needs processes to run in parallel. Users' classes get them, as they may not be thread-safe."""
        importable = is_own(self.name) and not self.name.startswith("__main__.")  # a worker has another __main__
        return bool(getattr(self.cls, "holds_gil", importable))

    @cached_property
    def key(self) -> str:
        return json.dumps(self.plain(), sort_keys=True, default=str)

    def build(self) -> Any:
        branches = {"branches": [[s.build() for s in branch] for branch in self.branches]} if self.branches else {}
        return self.cls(**self.settings, **branches)

    def walk(self) -> list["Spec"]:
        """This component and all those inside it."""
        return [self, *(inner for branch in self.branches for step in branch for inner in step.walk())]

    def plain(self) -> dict[str, Any]:
        branches = {"branches": [[s.plain() for s in branch] for branch in self.branches]} if self.branches else {}
        return {"name": self.name, **plain_value(self.settings), **branches}


def plain_value(value: Any) -> Any:
    """A setting's value in the types that YAML and JSON know."""
    if isinstance(value, dict):
        return {key: plain_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item) for item in value]
    return str(value) if isinstance(value, Path) else value
