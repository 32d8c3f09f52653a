"""Paths in a model file. A model is shared, so it does not say where things lay on the machine that trained it.

A path is stored as `<token>/relative`. The part after the token leads from the model's folder. The token finds
the whole path again in the training machine's cache, wherever the model is copied to on that machine.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from ser_bench.store.entries import Store, fingerprint

_STORED = re.compile(r"<([0-9a-f]{32})>[/\\](.+)")


@dataclass(frozen=True)
class Places:
    model: Path
    cache: Path
    given: Sequence[Path] = ()  # where the user says that things are now

    def hide(self, value: Any) -> Any:
        """`value` with each absolute path in its stored form."""
        return _each_text(value, self._hidden)

    def restore(self, value: Any) -> Any:
        """`value` with each stored path turned into the first place that exists."""
        return _each_text(value, self._restored)

    def candidates(self, stored: str) -> list[Path]:
        """Where a stored path may be now, the likeliest first."""
        match = _STORED.fullmatch(stored)
        relative = match[2] if match else stored
        near = Path(os.path.abspath(self.model.parent / relative))
        remembered = self.recall(match[1]) if match else []
        return [near, *remembered, self.model.absolute().parent / near.name, Path.cwd() / near.name]

    def remember(self, path: Path) -> str:
        token = fingerprint(path)
        self._memory.offer(token, os.fsencode(path))
        return token

    def recall(self, token: str) -> list[Path]:
        entry = self._memory.get(token) if token.isalnum() else None
        return [Path(os.fsdecode(entry))] if entry else []

    @property
    def _memory(self) -> Store:
        return Store(self.cache / "features" / fingerprint("places"))

    def _hidden(self, text: str) -> str:
        path = Path(text)
        if not path.is_absolute() or not path.name:
            return text
        is_in_root = path.parent == Path(path.anchor)
        if not os.path.exists(path if is_in_root else path.parent):
            return text  # such as a pattern that starts with a slash
        folder = Path(os.path.abspath(self.model.parent))
        shared = next((parent.parts for parent in path.parents if folder.is_relative_to(parent)), ())
        # From a folder that shares only the root or /home, the relative path would spell out the absolute one.
        relative = Path(os.path.relpath(path, folder)).as_posix() if len(shared) > 2 else path.name
        return f"<{self.remember(path)}>/{relative}"

    def _restored(self, text: str) -> str:
        if not _STORED.fullmatch(text):
            return text
        candidates = self.candidates(text)
        named = [path for path in self.given if path.name == candidates[0].name]
        for path in (*named, *candidates):
            if path.exists():
                return str(path)
        return str(candidates[0])


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is str:
        return change(value)
    if isinstance(value, PurePath):
        return type(value)(change(str(value)))
    if type(value) is dict:
        return {_each_text(key, change): _each_text(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_each_text(item, change) for item in value)
    return value
