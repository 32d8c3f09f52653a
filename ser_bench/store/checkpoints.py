"""A long run's finished folds, kept until it and its twins (runs with the same key) have finished.

Each run leaves a staged file in the key's folder while it works. Its name shows whose it is, so that of a killed
run is told from that of a living one without a lock, which does not hold on every shared file system.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ser_bench.runtime.files import remove_abandoned, staged
from ser_bench.store.entries import Store

_FINISHED = ".finished"  # an entry that says: the others may go as soon as no run is present


@dataclass(frozen=True)
class Checkpoints:
    store: Store
    presence: Path | None  # None in a read-only cache

    def get(self, name: str) -> bytes | None:
        return self.store.get(name)

    def put(self, name: str, data: bytes) -> None:
        self.store.put(name, data)
        if self.presence:
            with suppress(OSError):
                os.utime(self.presence)  # other machines can tell only by its age that this run is alive


@contextmanager
def checkpoints(cache: Path, key: str) -> Iterator[Checkpoints]:
    """The checkpoints under `key`, a fingerprint. They outlast an error or a kill, and the last twin removes them."""
    store = Store(cache / "checkpoints" / key)
    try:
        with ExitStack() as stack:
            presence = _announce(store.folder, stack)
            _withdraw_finished(store)
            yield Checkpoints(store, presence)
    except BaseException:
        _withdraw_finished(store)
        with suppress(OSError):
            store.folder.rmdir()  # only if it is empty
        raise
    store.offer(_FINISHED, b"")
    _remove_unless_in_use(store)
    # A run that was killed on another machine seems present for a day. What it held up is removed here.
    for finished in store.folder.parent.glob(f"*/{_FINISHED}"):
        _remove_unless_in_use(Store(finished.parent))


def _announce(folder: Path, stack: ExitStack) -> Path | None:
    for _ in range(3):  # a twin that is just finishing can remove the folder between these two steps
        with suppress(OSError), ExitStack() as attempt:
            presence = attempt.enter_context(staged(folder, tidy=False))
            presence.touch()
            stack.push(attempt.pop_all())
            return presence
    return None


def _withdraw_finished(store: Store) -> None:
    with suppress(OSError):
        (store.folder / _FINISHED).unlink()


def _remove_unless_in_use(store: Store) -> None:
    with suppress(OSError):  # a twin was quicker
        remove_abandoned(store.folder)
        if not any(store.folder.glob(".incomplete-*")):
            store.clear()
