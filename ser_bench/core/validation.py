"""The input checks of every selector and classifier.

They are scikit-learn's. Plain finite arrays, which would pass them unchanged, take a shorter way.
"""

from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ser_bench.core.arrays import Array
from ser_bench.errors import InputError
from ser_bench.settings import check_settings


def training_rows(estimator: Any, X: Any) -> Array:
    """Two or more rows of float64. This checks the estimator's settings too, and sets `n_features_in_`."""
    check_settings(estimator)
    if _is_plain(estimator, X) and len(X) > 1:
        estimator.n_features_in_ = X.shape[1]
        return X
    return validate_data(estimator, X, dtype=np.float64, ensure_min_samples=2)


def labelled_rows(estimator: Any, X: Any, y: Any) -> tuple[Array, Array, Array]:
    """The training rows, the sorted classes, and each row's place among them."""
    are_arrays = type(X) is np.ndarray and type(y) is np.ndarray
    if are_arrays and y.dtype.kind in "biuU" and y.shape == X.shape[:1]:
        X = training_rows(estimator, X)
    else:
        check_settings(estimator)
        X, y = validate_data(estimator, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"{type(estimator).__name__} needs two classes or more, and got one class.")
    return X, classes, codes


def coded_validation(validation: tuple[Array, Array] | None, training_labels: Any) -> tuple[Array, Array] | None:
    """Held-out rows, with each label as its place among the sorted training classes."""
    if validation is None:
        return None
    rows, labels = validation
    return rows, np.searchsorted(np.unique(training_labels), labels)


def new_rows(estimator: Any, X: Any) -> Array:
    """Rows of float64 that a fitted estimator can take."""
    if _is_plain(estimator, X) and X.shape[1] == getattr(estimator, "n_features_in_", None):
        return X
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=np.float64, reset=False)


def _is_plain(estimator: Any, X: Any) -> bool:
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or not X.size:
        return False
    if hasattr(estimator, "feature_names_in_"):
        return False
    if get_config()["assume_finite"]:
        return True
    flat = X.ravel("K")
    with np.errstate(all="ignore"):
        sum_of_squares = flat @ flat  # finite only if every value is, and it needs no second array
    return bool(np.isfinite(sum_of_squares))
