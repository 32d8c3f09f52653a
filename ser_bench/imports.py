"""Importing scikit-learn and skops without the libraries that they load and serbench seldom calls."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

# scikit-learn imports these at its start, which is over half of its import time, and a third of a small run.
# With each go the names that it takes from the module while it is imported.
_DEFERRED = {"pandas": (), "scipy.stats": ("chi2", "gmean", "rankdata", "spearmanr")}


class _Forward:
    """A function or object that is looked up when it is used."""

    def __init__(self, find: Callable[[], Any]) -> None:
        self._find = find

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._find()(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._find(), name)


class _StandIn(ModuleType):
    """A module that is imported when it is used."""

    def __getattr__(self, name: str) -> Any:
        if name in ("__path__", "__file__"):  # asked of every module by `import` and `inspect`
            raise AttributeError(name)
        if name in _DEFERRED[self.__name__]:
            return _Forward(lambda: self.real(name))
        return self.real(name)

    def real(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def import_scikit_learn() -> None:
    """Import scikit-learn with the deferred modules put off until it uses them. No stand-in stays in sys.modules."""
    if "sklearn" in sys.modules:
        return
    stand_ins = [_StandIn(name) for name in _DEFERRED if name not in sys.modules]
    sys.modules.update({module.__name__: module for module in stand_ins})
    try:
        with suppress(ImportError):  # a later version may need more of them; its next import is then the usual one
            import_module("sklearn.feature_selection")  # which brings in the other parts that every run needs
    finally:
        for module in stand_ins:
            module.withdraw()


def import_skops() -> Any:
    """skops imports all of scikit-learn, whose torch adapter would spend a second loading torch for nothing."""
    adapter = "sklearn.externals.array_api_compat.torch"
    hidden = adapter not in sys.modules
    if hidden:
        sys.modules[adapter] = None  # type: ignore[assignment]
    try:
        return import_module("skops.io")
    finally:
        if hidden:
            del sys.modules[adapter]
