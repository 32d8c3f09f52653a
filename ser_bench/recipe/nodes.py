"""YAML as a tree that remembers where each value was written.

Scalars stay text until a setting gives them a type, so `1e-5` can be a number and speaker `03` a name.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from ser_bench import limits
from ser_bench.errors import InputError

_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Node:
    value: Any  # a scalar, a list of nodes, or a dict of nodes
    where: str  # "file:line", or the option that set it
    bare: bool = False  # a scalar without quotes
    origin: str = "file"  # or "set", or "grid" for a value from sweep or tune

    def plain(self, guess_types: bool = False) -> Any:
        """The value without positions. `guess_types` reads bare scalars as YAML 1.2 does."""
        if isinstance(self.value, dict):
            return {key: node.plain(guess_types) for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain(guess_types) for node in self.value]
        if guess_types and self.bare and self.value is not None:
            return _guessed(self.value)
        return self.value

    def error(self, message: str) -> InputError:
        return InputError(f"{self.where}: {message}")


def _guessed(text: str) -> bool | int | float | str:
    if not _NUMBER.fullmatch(text):
        return {"true": True, "false": False}.get(text.lower(), text)
    is_whole = text.lstrip("+-").isdigit()
    return int(text) if is_whole else float(text)


def from_python(value: Any, where: str) -> Node:
    if isinstance(value, Mapping):
        return Node({str(key): from_python(item, where) for key, item in value.items()}, where)
    if isinstance(value, list | tuple | range):
        return Node([from_python(item, where) for item in value], where)
    return Node(value, where)


def from_yaml(text: str, source: str, numbered: bool = True) -> Node:
    try:
        return _Composer(text.replace("\xa0", " "), source, numbered).document()
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark and numbered else ""
        hint = " Write paths with / or in single quotes." if "escape" in str(error.problem) else ""
        hint += " Indent with spaces, not tabs." if re.search(r"(?m)^ *\t", text) else ""
        raise InputError(f"{source}{line}: not valid YAML: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}.") from error


class _Composer:
    """Builds nodes from PyYAML's events, which lets it stop as soon as a limit is passed."""

    def __init__(self, text: str, source: str, numbered: bool) -> None:
        if "\t" in text:
            text = re.sub(r"(?m)[ \t]+(?=\r?$)", "", text)  # YAML allows no tab on a line that looks empty
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self.events: Iterator[Any] = yaml.parse(text, Loader=loader)
        self.source = source
        self.numbered = numbered
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.values = self.deepest = 0

    def document(self) -> Node:
        found = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                found.append(self.node(next(self.events), 0))
        found = [node for node in found if node.value is not None]
        if len(found) > 1:
            raise found[1].error("a second YAML document starts here. Keep one recipe a file.")
        return found[0] if found else Node(None, self.source)

    def node(self, event: Any, depth: int) -> Node:
        where = f"{self.source}:{event.start_mark.line + 1}" if self.numbered else self.source
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"{where}: the alias *{event.anchor} has no finished anchor before it.")
            node, values, height = self.anchors[str(event.anchor)]
            self.count(where, values, depth + height)
            return node
        if event.tag not in (None, "!"):
            raise InputError(f"{where}: recipes take no YAML tags. Remove {event.tag}, or use quotes.")
        values_before = self.values
        deepest_before = self.deepest
        self.deepest = 0
        self.count(where, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null", "Null", "NULL")
            node = Node(None if empty else event.value, where, bare=not event.style)
        else:
            items = self.items(event, depth)
            node = Node(self.mapping(items) if isinstance(event, yaml.MappingStartEvent) else items, where)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - values_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return node

    def items(self, start: Any, depth: int) -> list[Node]:
        items = []
        tight = []  # whole numbers that follow another after a comma with no space
        previous = None
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            items.append(self.node(event, depth + 1))
            digits = str(getattr(event, "value", "")).isdigit()
            if digits and previous is not None and event.start_mark.index == previous.end_mark.index + 1:
                tight.append((items[-1], f"{previous.value},{event.value}"))
            previous = event if digits else None
        # In brackets a comma always separates, so "[0,5, 1,5]" would silently become four values.
        evenly = isinstance(start, yaml.SequenceStartEvent) and len(tight) == len(items) - 1
        for node, text in tight:
            if not evenly or text.startswith("0,0"):
                raise node.error(f'"{text}" is ambiguous. Write a decimal point, or a space after the comma.')
        return items

    def mapping(self, items: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in zip(items[::2], items[1::2]):
            if not isinstance(key.value, str):
                raise key.error("a key must be plain text.")
            if key.value == "<<" and isinstance(value.value, dict):
                merged |= value.value
            elif key.value in own:
                raise key.error(f'"{key.value}" is set twice (first at {own[key.value].where}). Remove one.')
            else:
                own[key.value] = Node(value.value, key.where, value.bare)
        return merged | own

    def count(self, where: str, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > limits.RECIPE_DEPTH:
            raise InputError(f"{where}: nested deeper than the limit of {limits.RECIPE_DEPTH} levels.")
        if self.values > limits.RECIPE_VALUES:
            raise InputError(f"{where}: past the limit of {limits.RECIPE_VALUES:,} values, with aliases expanded.")
