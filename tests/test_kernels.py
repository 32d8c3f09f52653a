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


# numba keeps code beside its source or under the home folder. Files in the way stop even root from making either.
READ_ONLY = """
import os
from ser_bench.runtime.kernels import kernel

os.access = lambda *arguments: False

@kernel
def double(x):
    return 2 * x

print(double(21))
"""


def test_kernels_run_with_nowhere_to_keep_them(tmp_path):
    (tmp_path / "script.py").write_text(READ_ONLY)
    (tmp_path / "__pycache__").touch()
    nowhere = str(tmp_path / "__pycache__" / "home")
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), nowhere)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")
