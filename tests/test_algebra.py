import numpy as np
import pytest

from ser_bench.core.algebra import centred_gram, largest_eigenpairs


@pytest.mark.parametrize("seed", range(12))
def test_gram_matrices_and_eigenpairs_match_the_svd(seed):
    random = np.random.default_rng(seed)
    shape = random.permutation([random.integers(10, 80), random.integers(80, 2500)])
    X = random.normal(1e4, 1, shape)
    X[:, 1] = X[:, 0]
    gram, count = centred_gram(X, X.mean(axis=0)), random.integers(1, min(shape) // 3)
    before = gram.copy()
    values, vectors = largest_eigenpairs(gram, count)
    assert np.allclose(values, np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:count] ** 2)
    assert np.allclose(vectors @ gram, values[:, None] * vectors) and np.allclose(vectors @ vectors.T, np.eye(count))
    assert np.array_equal(gram, before)
