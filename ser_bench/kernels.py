"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL so that threads run in parallel."""
    return numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function)
