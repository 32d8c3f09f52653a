"""How much memory this process may use: the machine's, a container's or a batch job's, whichever is least."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_PROCESS_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Memory:
    """In bytes."""

    limit: int
    free: int  # now, counting the file cache that would make way


def memory() -> Memory:
    machine = psutil.virtual_memory()
    bounds = [Memory(machine.total, machine.available), *_control_groups(), *_address_space()]
    return Memory(min(bound.limit for bound in bounds), max(min(bound.free for bound in bounds), 0))


def in_gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def _control_groups() -> Iterator[Memory]:
    """Docker, Kubernetes and Slurm set their limit on the process's group, or on one above it."""
    lines = _PROCESS_GROUPS.read_text().splitlines() if _PROCESS_GROUPS.exists() else []
    for _, controllers, group in (line.split(":", 2) for line in lines):
        if not controllers:  # version 2
            root, limit_file, used_key = _GROUPS, "memory.max", "anon"
        elif "memory" in controllers.split(","):
            root, limit_file, used_key = _GROUPS / "memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (root / path for path in (own, *own.parents)):
            with suppress(OSError, ValueError):  # not mounted here, or "max"
                limit = int((folder / limit_file).read_text())
                figures = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                yield Memory(limit, limit - int(figures.get(used_key, 0)))


def _address_space() -> Iterator[Memory]:
    """`ulimit -v`, which Grid Engine and PBS use."""
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            yield Memory(limit, limit - process.memory_info().vms)
