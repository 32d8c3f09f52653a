"""The one way that hot loops are compiled."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run in parallel."""
    return cast(Function, update_wrapper(_Kernel(function), function))


class _Kernel:
    """Imports numba only when it is called, so that validating a recipe or reading cached features does not."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    @cached_property
    def compiled(self) -> Any:
        import numba

        # A call between kernels goes to the callee as first compiled, but from the cache to a copy that was optimised
        # again, and the two round differently. Inlined, the first run gives the bits of every later one.
        options = {"cache": True, "nogil": True, "fastmath": True, "forceinline": True, "error_model": "numpy"}
        return numba.njit(**options)(self.function)

    @property
    def _numba_type_(self) -> Any:
        """What numba asks for when another kernel calls this one."""
        return self.compiled._numba_type_
