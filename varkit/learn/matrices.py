"""Operations on sparse matrices of (texts, features)."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import TypeVar

import numpy as np
from scipy import sparse

from varkit.arrays import Array, Floats, Indices
from varkit.corpus.stream import count_matrix

# A feature in this share of the pairs of texts is cheaper to multiply as a dense column.
DENSE_PAIR_SHARE = 3e-4
DENSE_CELLS_AT_ONCE = 1 << 23
KERNEL_ROWS_AT_ONCE = 768
PRODUCT_ROWS_AT_ONCE = 256
MAX_THREADS = 4
WORDS_FOR_THREADS = 20_000  # with fewer, handing the work over takes longer than doing it

Item = TypeVar("Item")
Result = TypeVar("Result")


def with_values(matrix: sparse.csr_array, values: Floats) -> sparse.csr_array:
    made = copy(matrix)  # the constructor's checks take longer than the arithmetic for a few texts
    made.data = values.astype(np.float32, copy=False)
    return made


def half_precision(values: Floats) -> Floats:
    """Rounded, which halves the model file and changes no verdict."""
    return values.astype(np.float16).astype(np.float32)


def row_norms(matrix: sparse.csr_array, weights: Floats | None = None) -> Floats:
    """Euclidean lengths, of the rows times `weights` if given. An empty row has length 1."""
    squares = np.ones(matrix.shape[1], np.float32) if weights is None else weights**2
    norms: Floats = np.sqrt(with_values(matrix, matrix.data**2) @ squares)
    return np.where(norms > 0, norms, 1)


def scale_rows(matrix: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    return with_values(matrix, matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr)))


def scale_columns(matrix: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    return with_values(matrix, matrix.data * factors[matrix.indices])


def document_frequency(matrix: sparse.csr_array) -> Indices:
    """For each feature, the number of texts that have it."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def sublinear_tf(counts: sparse.csr_array) -> sparse.csr_array:
    """Counts below one, from damped homographs and spelling choices, stay as they are."""
    return with_values(counts, np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1)))


def inverse_document_frequency(counts: sparse.csr_array) -> Floats:
    return np.log(counts.shape[0] / np.maximum(document_frequency(counts), 1)) + 1


def tf_idf(counts: sparse.csr_array, idf: Floats, weight: float = 1) -> sparse.csr_array:
    """Sublinear TF-IDF, with each row scaled to the squared length `weight`."""
    weighted = scale_columns(sublinear_tf(counts), idf)
    return scale_rows(weighted, np.sqrt(weight) / row_norms(weighted))


def one_hot(groups: Indices, count: int) -> sparse.csr_array:
    """(texts, groups). A text in group -1 has an empty row."""
    rows = np.flatnonzero(groups >= 0)
    return count_matrix(rows, groups[rows], (len(groups), count))


def one_hot_labels(labels: Sequence[str | None], names: list[str] | None = None) -> tuple[list[str], sparse.csr_array]:
    """The labels in order, unless `names` gives them, and their `one_hot`."""
    names = sorted(set(filter(None, labels))) if names is None else names
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return names, one_hot(np.array([numbers.get(label, -1) for label in labels]), len(names))


def group_maxima(values: Floats, groups: Indices, count: int, empty: float) -> Floats:
    """For each row, the highest value among each group's columns."""
    order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
    present, starts = np.unique(groups[order], return_index=True)
    maxima = np.full((len(values), count), empty, values.dtype)
    maxima[:, present] = np.maximum.reduceat(values[:, order], starts, axis=1)
    return maxima


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], words: float = math.inf) -> list[Result]:
    """SciPy's sparse loops use one core each, but let other threads run. `words` are those of the texts at work."""
    if len(items) < 2 or words < WORDS_FOR_THREADS:
        return list(map(work, items))
    with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, items))


def products(left: sparse.csc_array, right: sparse.csc_array) -> Floats:
    """`left @ right.T`, dense. Common features go through BLAS, which is many times faster for them."""
    common, rare = _common_and_rare(left, right)
    by_text, by_feature = left[:, rare].tocsr(), right[:, rare].T
    result = np.empty((left.shape[0], right.shape[0]), np.result_type(left.dtype, right.dtype, np.float32))

    def fill(start: int) -> None:
        rows = slice(start, start + PRODUCT_ROWS_AT_ONCE)
        result[rows] = (by_text[rows] @ by_feature).toarray()

    in_threads(fill, range(0, len(result), PRODUCT_ROWS_AT_ONCE))
    for columns in common:
        result += left[:, columns].toarray() @ right[:, columns].toarray().T
    return result


def lower_kernel(texts: sparse.csc_array) -> Floats:
    """The Gram matrix `products(texts, texts)` at half the cost: only the diagonal and what lies below it are right."""
    from scipy.linalg.blas import ssyrk

    common, rare = _common_and_rare(texts, texts)
    by_feature = texts[:, rare]
    by_text = by_feature.tocsr()
    kernel = np.zeros((texts.shape[0],) * 2, np.float32)

    def fill(start: int) -> None:
        end = start + KERNEL_ROWS_AT_ONCE
        kernel[start:end, :end] = (by_text[start:end] @ by_feature[:end].T).toarray()

    in_threads(fill, range(0, len(kernel), KERNEL_ROWS_AT_ONCE)[::-1])
    for columns in common:
        kernel = ssyrk(1, texts[:, columns].toarray(order="F"), 1, kernel.T, overwrite_c=True).T
    return kernel


def _common_and_rare(left: sparse.csc_array, right: sparse.csc_array) -> tuple[list[Indices], Indices]:
    pairs = np.diff(left.indptr).astype(np.int64) * np.diff(right.indptr)
    # A dense column costs its whole height, however few the rows on the other side.
    is_common = pairs > DENSE_PAIR_SHARE * left.shape[0] * right.shape[0] + (left.shape[0] + right.shape[0]) / 4
    common = np.flatnonzero(is_common)
    width = max(1, DENSE_CELLS_AT_ONCE // max(left.shape[0], right.shape[0]))
    return [common[n : n + width] for n in range(0, len(common), width)], np.flatnonzero(~is_common & (pairs > 0))


def laplacian_kernel(years: Indices, others: Indices, bandwidth: float) -> Floats:
    """(years, others): exp(−|difference| / bandwidth)."""
    return np.exp(-np.minimum(np.abs(years[:, None] - others) / bandwidth, 30)).astype(np.float32)


def row_sums(rows: Array, values: Array, count: int) -> Array:
    """The total of the values in each of `count` rows. Many times as fast as `np.add.at`."""
    marks = (np.ones(len(rows), np.float32), rows, np.arange(len(rows) + 1))
    return sparse.csc_array(marks, shape=(count, len(rows))) @ values
