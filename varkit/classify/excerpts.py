"""The parts of held-out texts on which probabilities are calibrated."""

import numpy as np

from varkit.arrays import Indices
from varkit.classify.domain import MIN_WORDS
from varkit.corpus.stream import WordStream

DATING_CLAUSE_WORDS = 40


def excerpts(stream: WordStream, rows: Indices) -> WordStream:
    """Texts as unknown ones come: without the dating clause at their end, and then again as a mere fragment."""
    lengths = stream.lengths[rows]
    body = lengths - np.minimum(DATING_CLAUSE_WORDS, lengths // 8)
    random = np.random.default_rng(0)
    least = np.clip(body, 1, MIN_WORDS)
    fragment = np.minimum(least * np.maximum(body / 2 / least, 1) ** random.random(len(rows)), body).astype(np.intp)
    starts = np.append(np.zeros_like(body), random.integers(0, body - fragment + 1))
    return stream.select(np.tile(rows, 2), starts, np.append(body, fragment))
