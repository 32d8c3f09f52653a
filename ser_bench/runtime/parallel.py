"""Spreading tasks over joblib's threads or processes, or a Dask cluster.

Every task runs its numerical libraries on one thread. That keeps the load within `--jobs`, and keeps
the order of floating-point sums, and so every prediction, the same for any number of workers.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache, partial
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from ser_bench.options import Options
from ser_bench.runtime.cluster import cluster_results

Task = TypeVar("Task")
Result = TypeVar("Result")
_TASKS_AHEAD = 128  # for each worker


def spread(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    options: Options,
    stage: str,
    *,
    sizes: Sequence[int] | None = None,
    processes: bool = False,
) -> list[Result]:
    """`function` of each task, in order. Progress counts `sizes`, by default one a task.

    Threads are the default: they start at once and share memory. Ask for `processes` when the
    function spends its time in the interpreter, or may not be thread-safe.
    """
    results: dict[int, Result] = {}
    stream(function, tasks, results.__setitem__, options, stage, sizes=sizes, processes=processes)
    return [results[index] for index in range(len(tasks))]


def stream(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    receive: Callable[[int, Result], None],
    options: Options,
    stage: str,
    *,
    sizes: Sequence[int] | None = None,
    processes: bool = False,
) -> None:
    """As `spread`, but each task's index and result go to `receive` as they arrive, and none is held.

    Only the calling thread runs `receive`, so nothing is received once this has returned or raised.
    """
    if not tasks:
        return
    sizes = sizes or [1] * len(tasks)
    done, total = 0, sum(sizes)
    options.progress.update(stage, done, total)
    if options.scheduler:
        results = cluster_results(partial(_call, function, pools=None), tasks, options.scheduler, options.progress)
    else:
        results = _local_results(function, tasks, min(options.jobs, len(tasks)), processes)
    with closing(results):
        for index, result in results:
            receive(index, result)
            done += sizes[index]
            options.progress.update(stage, done, total)


def _local_results(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int, processes: bool
) -> Generator[tuple[int, Result], None, None]:
    """Each task's index and result, as they finish. Closing the generator stops the workers."""
    with _workers(jobs, processes) as pools:
        # joblib does not wait for its results to be taken. Without rounds they would pile up behind a slow disk.
        round_size = _TASKS_AHEAD * jobs
        for start in range(0, len(tasks), round_size):
            indices = range(len(tasks))[start : start + round_size]
            calls = (delayed(_numbered)(index, function, tasks[index], pools) for index in indices)
            arrivals = Parallel(return_as="generator_unordered", batch_size=1)(calls)
            for arrival in arrivals:
                try:
                    yield arrival
                except GeneratorExit:
                    with suppress(CancelledError):
                        arrivals.throw(CancelledError())  # joblib then stops at once, as after a worker's error
                    raise


@contextmanager
def _workers(jobs: int, processes: bool) -> Iterator[ThreadpoolController | None]:
    """Choose joblib's backend. Gives the libraries' thread pools if the workers are threads of this process."""
    if processes and jobs > 1:
        # joblib reuses workers until these arguments change, as they must when users' modules lie elsewhere.
        start = {"initializer": _exit_with_parent, "initargs": (os.getpid(), os.getcwd(), *sys.path)}
        with parallel_config("loky", n_jobs=jobs, inner_max_num_threads=1, **start):
            yield None
    else:
        with single_threaded() as pools, parallel_config("threading", n_jobs=jobs):
            yield pools


def in_threads(function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> list[Result]:
    """`function` of each task, on the cores that a running task has to spare."""
    if jobs < 2 or len(tasks) < 2:
        return [function(task) for task in tasks]
    pools = _loaded_pools()
    calls = (delayed(_call)(function, task, pools) for task in tasks)
    return Parallel(n_jobs=jobs, backend="threading")(calls)


@contextmanager
def single_threaded() -> Iterator[ThreadpoolController]:
    """Hold the loaded numerical libraries to one thread."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        pools = _loaded_pools()
        stack.enter_context(pools.limit(limits=1))
        yield pools


def _loaded_pools() -> ThreadpoolController:
    """The search takes milliseconds, so it is repeated only after an import, which may have brought a new library."""
    return _pools_with(len(sys.modules))


@lru_cache(maxsize=1)
def _pools_with(modules: int) -> ThreadpoolController:
    return ThreadpoolController()


def _numbered(
    index: int, function: Callable[[Task], Result], task: Task, pools: ThreadpoolController | None
) -> tuple[int, Result]:
    return index, _call(function, task, pools)


def _call(function: Callable[[Task], Result], task: Task, pools: ThreadpoolController | None) -> Result:
    if pools is None:  # in a worker process, which may have loaded more libraries since its last task
        _loaded_pools().limit(limits=1)
    else:  # OpenMP's limit belongs to the calling thread
        pools.select(user_api="openmp").limit(limits=1)
    return function(task)


def _exit_with_parent(parent: int, *_: str) -> None:
    """A killed parent cannot stop its workers, so each one watches for its death."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
