"""The versions of libraries and of users' code that a result depends on."""

import functools
import hashlib
import inspect
from importlib import metadata
from pathlib import Path

from ser_bench.recipe.model import Spec
from ser_bench.recipe.registry import is_own


@functools.cache
def installed(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "absent"


def code_identity(spec: Spec) -> list[object]:
    """Everything about a component that could change its output. For a user's class, that includes its file."""
    cls = spec.cls
    libraries = {name: installed(name) for name in getattr(cls, "libraries", ())}
    return [spec.key, getattr(cls, "version", 1), libraries, _source_digest(cls) if is_own(spec.name) else ""]


def _source_digest(cls: type) -> str:
    try:
        return hashlib.sha256(Path(inspect.getfile(cls)).read_bytes()).hexdigest()
    except (OSError, TypeError):  # defined in a notebook: its entries are good for this class object only
        return str(id(cls))
