"""The versions of installed libraries."""

import functools
from importlib import metadata


@functools.cache
def installed(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "absent"
