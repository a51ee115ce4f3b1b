import numpy as np
import pytest
from scipy import sparse

from varkit.learn.matrices import lower_kernel, products
from varkit.learn.ridge import kernel_ridge


def random_matrix(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    present = random.random((rows, columns)) < np.linspace(0.05, 0.9, columns)
    return sparse.csr_array((random.random((rows, columns)) * present).astype(np.float32))


def test_kernels():
    X, other = random_matrix(900, 50), random_matrix(7, 50, seed=1)
    assert np.allclose(products(other.tocsc(), X.tocsc()), (other @ X.T).toarray(), atol=1e-4)
    assert np.allclose(np.tril(lower_kernel(X.tocsc())), np.tril((X @ X.T).toarray()), atol=1e-4)


def test_a_regression_has_an_intercept_and_knows_its_errors_on_texts_left_out():
    X, targets = random_matrix(60, 200).toarray(), random_matrix(60, 2, seed=1).toarray()
    kernel = X @ X.T / 40
    whole, shifted = kernel_ridge(np.tril(kernel), targets, leave_out=True), kernel_ridge(np.tril(kernel), targets + 5)
    assert shifted.offsets == pytest.approx(whole.offsets + 5, abs=1e-3)
    without = kernel_ridge(np.tril(kernel[1:, 1:]), targets[1:])
    error = targets[0] - kernel[0, 1:] @ without.duals - without.offsets
    assert whole.left_out[0] == pytest.approx(error, abs=0.02)
