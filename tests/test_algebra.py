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


@pytest.mark.parametrize("size", [20, 50, 111, 300])
def test_equal_eigenvalues_are_all_found(size):
    one_hot = np.eye(size)
    values, vectors = largest_eigenpairs(centred_gram(one_hot, one_hot.mean(axis=0)), 3)
    assert values == pytest.approx([1, 1, 1]) and np.allclose(vectors @ vectors.T, np.eye(3))
