"""Spreading tasks over threads, processes or a Dask cluster, through joblib.

Every task runs its numerical libraries on one thread. That keeps the load within `--jobs`, and keeps
the order of floating-point sums, and so every prediction, the same for any number of workers.
"""

import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController

from ser_bench.errors import InputError
from ser_bench.options import Options, Progress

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
    with _workers(options, min(options.jobs, len(tasks)), processes) as pools:
        # joblib does not wait for its results to be taken. Without rounds they would pile up behind a slow disk.
        round_size = _TASKS_AHEAD * effective_n_jobs(None)
        for start in range(0, len(tasks), round_size):
            indices = range(len(tasks))[start : start + round_size]
            calls = (delayed(_call)(function, tasks[index], index, pools) for index in indices)
            arrivals = Parallel(return_as="generator_unordered", batch_size=1)(calls)
            for index, result in arrivals:
                try:
                    receive(index, result)
                    done += sizes[index]
                    options.progress.update(stage, done, total)
                except BaseException as error:
                    arrivals.throw(error)  # joblib then stops its workers at once, as after an error of theirs


def workers_see(paths: Sequence[Path], options: Options) -> bool:
    """Whether these files are on every worker's disk, which on a cluster they need not be."""
    if not options.scheduler or not paths:
        return True
    with _cluster(options.scheduler, options.progress) as client:
        client.wait_for_workers(1)
        answers = client.run(_all_exist, paths, on_error="ignore")
    return bool(answers) and all(answers.values())


def _all_exist(paths: Sequence[Path]) -> bool:
    return all(map(os.path.exists, paths))


@contextmanager
def _workers(options: Options, jobs: int, processes: bool) -> Iterator[ThreadpoolController | None]:
    """Choose joblib's backend. Gives the libraries' thread pools if the workers are threads of this process."""
    if options.scheduler:
        with _cluster(options.scheduler, options.progress):
            yield None
    elif processes and jobs > 1:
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
    calls = (delayed(_call)(function, task, index, pools) for index, task in enumerate(tasks))
    return [result for _, result in Parallel(n_jobs=jobs, backend="threading")(calls)]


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


@functools.lru_cache(maxsize=1)
def _pools_with(modules: int) -> ThreadpoolController:
    return ThreadpoolController()


def _call(function: Callable[[Any], Any], task: Any, index: int, pools: ThreadpoolController | None) -> Any:
    if pools is None:  # in a worker process, which may have loaded more libraries since its last task
        _loaded_pools().limit(limits=1)
    else:  # OpenMP's limit belongs to the calling thread
        pools.select(user_api="openmp").limit(limits=1)
    return index, function(task)


def _exit_with_parent(parent: int, *_: str) -> None:
    """A killed parent cannot stop its workers, so each one watches for its death."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, progress: Progress) -> Iterator[Any]:
    if find_spec("distributed") is None:
        raise InputError('--backend dask needs Dask. In a clone of serbench, run: pip install ".[dask]"')
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one with: dask scheduler") from error
    with client, parallel_config("dask", n_jobs=-1) as config:
        # joblib counts the workers once, and would run everything here if it found only one. Slurm's workers
        # arrive late and some die, so the tasks wait at the scheduler for however many there are.
        cores = sum(client.nthreads().values())
        if not cores:
            progress.notice(f"Waiting for a worker to join {address}.")
        config["backend"].effective_n_jobs = lambda n_jobs: max(cores, 16)
        yield client
