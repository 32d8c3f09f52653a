"""Running tasks on a Dask cluster. Workers may arrive late or die, as under Slurm: tasks wait at the scheduler."""

import os
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from ser_bench.errors import InputError
from ser_bench.options import Options, Progress

Task = TypeVar("Task")
Result = TypeVar("Result")
_TASKS_AHEAD = 4096  # that are submitted and not yet received


def cluster_results(
    function: Callable[[Task], Result], tasks: Sequence[Task], address: str, progress: Progress
) -> Generator[tuple[int, Result], None, None]:
    """Each task's index and result, as they finish. Closing the generator cancels the rest."""
    with _client(address, progress) as client:
        from cloudpickle import dumps
        from distributed import as_completed

        # All travels as bytes, as the scheduler need not be able to import users' classes.
        # The function may hold the features. As a task's result it is sent once, and outlives any worker.
        shared = client.submit(pickle.loads, dumps(function), pure=False)
        futures = (client.submit(_call, shared, index, dumps(task), pure=False) for index, task in enumerate(tasks))
        finished = as_completed(list(islice(futures, _TASKS_AHEAD)))
        for future in finished:
            yield future.result()
            finished.update(list(islice(futures, 1)))


def workers_see(paths: Sequence[Path], options: Options) -> bool:
    """Whether these files are on every worker's disk, which on a cluster they need not be."""
    if not options.scheduler or not paths:
        return True
    with _client(options.scheduler, options.progress) as client:
        client.wait_for_workers(1)
        answers = client.run(_all_exist, paths, on_error="ignore")
    return bool(answers) and all(answers.values())


def _call(function: Callable[[Any], Result], index: int, task: bytes) -> tuple[int, Result]:
    return index, function(pickle.loads(task))


def _all_exist(paths: Sequence[Path]) -> bool:
    return all(map(os.path.exists, paths))


@contextmanager
def _client(address: str, progress: Progress) -> Iterator[Any]:
    if find_spec("distributed") is None:
        raise InputError('--backend dask needs Dask. In a clone of serbench, run: pip install ".[dask]"')
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one with: dask scheduler") from error
    with client:
        if not client.nthreads():
            progress.notice(f"Waiting for a worker to join {address}.")
        yield client
