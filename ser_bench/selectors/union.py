"""Several selector chains side by side."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ser_bench.core.arrays import Array
from ser_bench.core.traits import Traits
from ser_bench.core.validation import new_rows
from ser_bench.errors import InputError
from ser_bench.selectors import chain
from ser_bench.selectors.base import Step
from ser_bench.settings import component


@component
class Union(Step):
    """Run each of `branches`, a list of selector lists, on the same input, and join their outputs."""

    branches: Sequence[Sequence[Any]] = ()

    traits = Traits(has_branches=True)
    stored = ("branches_",)

    def fit(self, X: Any, y: Any = None, groups: Array | None = None, speakers: Array | None = None) -> Self:
        self.fit_transform(X, y, groups, speakers)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Array | None = None, speakers: Array | None = None) -> Array:
        X, _ = self._checked(X, y)
        if not self.branches:
            raise InputError("union needs branches, a list of selector lists.")
        self.branches_: list[list[Any]] = []
        outputs = []
        for branch in self.branches:
            rows, fitted = X, []
            for step in map(clone, branch):
                if rows.shape[1]:  # an emptied branch adds nothing
                    rows = chain.fit_transform(step, rows, y, groups=groups, speakers=speakers)
                    fitted.append(step)
            self.branches_.append(fitted)
            outputs.append(rows)
        return self.join(outputs)

    def transform(self, X: Any, speakers: Array | None = None) -> Array:
        X = new_rows(self, X)
        return self.join([chain.transform(branch, X, speakers) for branch in self.branches_])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        joined = []
        for place, branch in enumerate(self.branches_):
            names = getattr(self, "feature_names_in_", None) if input_features is None else input_features
            names = [f"x{i}" for i in range(self.n_features_in_)] if names is None else names
            for step in branch:
                names = step.get_feature_names_out(names)
            joined += [f"branch{place}__{name}" for name in names]
        return np.array(joined, dtype=object)

    def with_fitted(self, branches: list[list[Any]]) -> Self:
        """Take branches that were fitted elsewhere, as a fold does, where other methods may share them."""
        self.branches = self.branches_ = branches
        return self

    def join(self, outputs: Sequence[Array]) -> Array:
        return np.hstack(outputs)
