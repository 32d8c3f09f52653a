"""Commands load only the libraries that they use, and leave those as they are."""

import subprocess
import sys

import pytest

from helpers import SMALL

HEAVY = "{'torch', 'skops', 'numba', 'opensmile'}"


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


def test_reading_results_loads_no_scikit_learn(small_run):
    code = f"import sys, ser_bench; ser_bench.open_run({str(small_run.folder)!r}).metrics"
    assert python(f"{code}; print('sklearn' in sys.modules)") == "False"


def test_scikit_learn_gets_the_real_scipy():
    code = """
import ser_bench.selectors, ser_bench.classifiers
import scipy.stats, sklearn.metrics, sklearn.model_selection, sys
modules = [module for name, module in sys.modules.items() if name.startswith("sklearn.")]
print({vars(module)["rankdata"] is scipy.stats.rankdata for module in modules if "rankdata" in vars(module)})
"""
    assert python(code) == "{True}"
