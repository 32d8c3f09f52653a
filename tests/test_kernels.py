import os
import subprocess
import sys

# Long training on noise turns a difference in the last bit into other predictions.
CODE = """
import numpy as np
from ser_bench.selectors.pair_network import network_fitness

X, y = np.random.default_rng(0).normal(size=(600, 64)), np.arange(600) % 7
print(network_fitness(X[:100], y[:100], X[100:], y[100:], 0, 4, 1000, 0).tolist())
"""


def test_the_run_that_compiles_gives_the_bits_of_later_runs(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.check_output([sys.executable, "-c", CODE], env=environment) for _ in range(2))
    assert first == second and any(tmp_path.rglob("*.nbc"))
