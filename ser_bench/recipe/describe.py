"""The JSON Schema and the component catalogue, both read from the components' definitions."""

import inspect
import json
from typing import Any

from ser_bench.core.registry import REGISTRY, resolve
from ser_bench.core.sections import Audio, Evaluation, Labels, Paper
from ser_bench.core.traits import traits_of
from ser_bench.recipe.load import REQUIRED_KEYS
from ser_bench.settings import REQUIRED, Setting, settings_of

SECTIONS: dict[str, type] = {"labels": Labels, "audio": Audio, "evaluation": Evaluation, "paper": Paper}


def catalogue() -> dict[str, dict[str, dict[str, Any]]]:
    """For each kind and name: a summary, a longer description and the settings."""
    classes = {kind: {name: resolve(kind, name) for name in names} for kind, names in REGISTRY.items()}
    return {
        kind: {name: _entry(cls) for name, cls in named.items()}
        for kind, named in (classes | {"section": SECTIONS}).items()
    }


def schema() -> dict[str, Any]:
    def one_or_list(item: dict[str, Any]) -> dict[str, Any]:
        return {"anyOf": [item, {"type": "array", "items": item}]}

    refs = {kind: {"$ref": f"#/$defs/{kind}"} for kind in REGISTRY}
    grids = one_or_list({"type": "object", "additionalProperties": {"type": "array", "minItems": 1}})
    properties = {name: _object(cls) for name, cls in SECTIONS.items()}
    properties["labels"] = {"anyOf": [properties["labels"], properties["labels"]["properties"]["keep"]]}
    properties |= {
        "name": {"type": "string"},
        "dataset": one_or_list(refs["dataset"]),
        "augment": one_or_list(one_or_list(refs["augmentation"])),
        "extractor": one_or_list(refs["extractor"]),
        "selectors": one_or_list(refs["selector"]),
        "classifier": refs["classifier"],
        "tune": grids,
        "sweep": grids,
    }
    own = {"type": "string", "pattern": r"^\w+(\.\w+)+$"}
    definitions = {}
    for kind, names in REGISTRY.items():
        choices = [
            {"enum": list(names)},
            own,
            {"type": "object", "properties": {"name": own}, "required": ["name"]},
        ]
        for name in names:
            choice = _object(resolve(kind, name))
            choice["properties"]["name"] = {"const": name}
            choice["required"].append("name")
            if traits_of(resolve(kind, name)).has_branches:
                choice["properties"]["branches"] = {"type": "array", "items": one_or_list(refs["selector"])}
            choices.append(choice)
        definitions[kind] = {"anyOf": choices}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "serbench recipe",
        "type": "object",
        "properties": properties,
        "required": list(REQUIRED_KEYS),
        "additionalProperties": False,
        "$defs": definitions,
    }


def _entry(cls: type) -> dict[str, Any]:
    summary, _, details = (inspect.getdoc(cls) or "").partition("\n\n")
    settings = {name: _setting(declared) for name, declared in settings_of(cls).items()}
    return {"summary": " ".join(summary.split()), "details": details, "settings": settings}


def _setting(declared: Setting) -> dict[str, Any]:
    when = [
        f" Only with `{name}` {', '.join(str(v).lower() for v in values)}." for name, values in declared.only_if.items()
    ]
    default = {} if declared.default is REQUIRED else {"default": json.loads(json.dumps(declared.default))}
    return declared.adapter.json_schema() | {"description": declared.doc + "".join(when)} | default


def _object(cls: type) -> dict[str, Any]:
    entry = _entry(cls)
    return {
        "type": "object",
        "description": entry["summary"],
        "properties": entry["settings"],
        "required": [name for name, described in entry["settings"].items() if "default" not in described],
        "additionalProperties": False,
    }


def settings_table(entry: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """A catalogue entry's settings, for people."""
    rows = []
    for name, described in entry["settings"].items():
        choices = f" One of: {', '.join(described['enum'])}." if "enum" in described else ""
        default = json.dumps(described["default"]).strip('"') if "default" in described else "(required)"
        rows.append([name, default, described["description"] + choices])
    return ["Setting", "Default", "Meaning"], rows
