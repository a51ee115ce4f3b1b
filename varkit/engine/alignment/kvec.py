"""K-vec (Fung and Church 1994) as Tjong Kim Sang uses it: words are translations if they occur in the same lines."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from varkit.arrays import picked
from varkit.engine.alignment.words import Words
from varkit.engine.variants.lists import Pair

SIGNIFICANT = 1.0  # a t-score; two lines in common give at most √2


def kvec(lines: Sequence[tuple[Words, Words]]) -> Counter[Pair]:
    """Each old word with the modern word of the highest t-score, and the number of lines that they share.

    As in the paper, only lines with equally many words on both sides count, and a pair that occurs once is left out.
    """
    from scipy import sparse

    equal = [line for line in lines if len(line[0]) == len(line[1])]
    sides = []
    for side in range(2):
        numbers: dict[str, int] = {}
        cells = [
            (k, numbers.setdefault(word, len(numbers)))
            for k, line in enumerate(equal)
            for word in dict.fromkeys(line[side])
        ]
        if not cells:
            return Counter()
        sides.append((list(numbers), sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))))
    (olds, old_vectors), (news, new_vectors) = sides
    both = (old_vectors.T @ new_vectors).tocoo()
    expected = old_vectors.sum(axis=0)[both.row] * new_vectors.sum(axis=0)[both.col] / len(equal)
    scores = (both.data - expected) / np.sqrt(both.data)
    fit = np.flatnonzero((both.data > 1) & (scores > SIGNIFICANT))
    ranks = np.lexsort((-scores[fit], both.row[fit]))
    best = fit[ranks][np.unique(both.row[fit][ranks], return_index=True)[1]]
    pairs = zip(picked(olds, both.row[best]), picked(news, both.col[best]), strict=True)
    return Counter(dict(zip(pairs, both.data[best].astype(int).tolist(), strict=True)))
