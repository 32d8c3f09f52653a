"""Comparing the figures of two JSON documents, however they are nested."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

ROUNDING = 1e-9  # sums in another order, or another version of SciPy


@dataclass(frozen=True)
class Difference:
    name: str  # as per_class.anger.recall
    stored: Any
    expected: Any

    @property
    def size(self) -> float:
        """Infinite, unless both are numbers."""
        numbers = all(type(value) in (int, float) for value in (self.stored, self.expected))
        return abs(self.stored - self.expected) if numbers else float("inf")


def differences(stored: Mapping[str, Any], expected: Mapping[str, Any]) -> list[Difference]:
    """Over the top-level keys that both have, since one version stores keys that another does not."""
    return [found for key in expected if key in stored for found in _within(key, stored[key], expected[key])]


def shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return f"{len(value)} entries"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, str):
        return f'"{value}"'
    return "absent" if value is None else str(value).lower()


def _within(name: str, stored: Any, expected: Any) -> Iterator[Difference]:
    if isinstance(stored, dict) and isinstance(expected, dict):
        for key in expected | stored:
            yield from _within(f"{name}.{key}", stored.get(key), expected.get(key))
    elif isinstance(stored, list) and isinstance(expected, list) and len(stored) == len(expected):
        for place, pair in enumerate(zip(stored, expected)):
            yield from _within(f"{name}[{place}]", *pair)
    elif stored != expected and (difference := Difference(name, stored, expected)).size > ROUNDING:
        yield difference
