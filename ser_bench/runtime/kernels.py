"""The one way that hot loops are compiled."""

import os
import sys
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import platformdirs

from ser_bench.runtime.files import can_write, scratch_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run in parallel."""
    return cast(Function, update_wrapper(_Kernel(function), function))


@cache
def give_numba_a_cache() -> None:
    """Call before anything is compiled, by serbench or by librosa: numba raises if it has nowhere to keep the code.

    It tries NUMBA_CACHE_DIR, the folder of the source, and the user's cache. In a container all can be read-only.
    """
    installs = [Path(__file__).parent, Path(np.__file__).parent]  # serbench can be a clone, apart from its libraries
    if all(os.access(folder, os.W_OK) for folder in installs):
        return
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    if (chosen and can_write(Path(chosen))) or can_write(platformdirs.user_cache_path("numba")):
        return
    os.environ["NUMBA_CACHE_DIR"] = str(scratch_folder() / "numba")  # worker processes inherit it
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()


def import_librosa() -> Any:
    """librosa compiles its own loops with numba as it is imported."""
    give_numba_a_cache()
    import librosa

    return librosa


class _Kernel:
    """Imports numba only when it is called, so that validating a recipe or reading cached features does not."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    @cached_property
    def compiled(self) -> Any:
        # A call between kernels goes to the callee as first compiled, but from the cache to a copy that was optimised
        # again, and the two round differently. Inlined, the first run gives the bits of every later one.
        options = {"cache": True, "nogil": True, "fastmath": True, "forceinline": True, "error_model": "numpy"}
        return _import_numba().njit(**options)(self.function)


@cache
def _import_numba() -> Any:
    give_numba_a_cache()
    import numba
    from numba.extending import typeof_impl

    # When one kernel calls another, numba is to see the compiled function.
    typeof_impl.register(_Kernel, lambda callee, _: numba.typeof(callee.compiled))
    return numba
