"""Commands load only the libraries that they use, and what was put off still works."""

import subprocess
import sys

import pytest

from helpers import SMALL

HEAVY = "{'pandas', 'scipy.stats', 'skops', 'numba', 'opensmile'}"


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_help_loads_no_numerical_library():
    code = "import sys, ser_bench.cli; print(sorted({'numpy', 'sklearn', 'pydantic', 'joblib'} & sys.modules.keys()))"
    assert python(code) == "[]"


@pytest.mark.parametrize("call", ["check(R)", "run(R)", "predict(ser_bench.train(R), CLIP)"])
def test_a_small_job_loads_no_heavy_library(here, small_clips, call):
    recipe = SMALL | {"extractor": {"name": "opensmile", "set": "IS09"}}
    code = f"import sys, ser_bench; R, CLIP = {recipe}, {str(small_clips[0].path)!r}; ser_bench.{call}"
    assert python(f"{code}; print(sorted({HEAVY} & sys.modules.keys()))") == "[]"


def test_scikit_learn_works_as_usual_afterwards():
    code = """
import numpy as np
from sklearn import covariance, model_selection, preprocessing, svm

X, y = np.random.default_rng(0).gamma(2, size=(60, 3)), np.arange(60) % 2
search = model_selection.GridSearchCV(svm.SVC(), {"C": [0.1, 1, 10]}).fit(X, y)
frame = preprocessing.QuantileTransformer(n_quantiles=9, output_distribution="normal").set_output(transform="pandas")
print(search.cv_results_["rank_test_score"], frame.fit_transform(X).head())
print(covariance.MinCovDet(random_state=0).fit(X).location_)
import scipy.stats, pandas
print(scipy.stats.rankdata.__name__, scipy.stats.__file__, pandas.__file__)
"""
    assert python("import ser_bench.selectors" + code) == python(code)
