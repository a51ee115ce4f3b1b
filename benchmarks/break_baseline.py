"""The baseline for breaks, from varkit[peers]."""

from collections import Counter

import numpy as np

BLOCK, FREQUENT_WORDS, PENALTY = 100, 100, 1.5


def baseline(words):
    """PELT on the z-scores of frequent words in blocks. The penalty is set by rule of thumb, and not tuned."""
    import ruptures

    words = [word.lower().strip(".,;:!?") for word in words]
    frequent = [word for word, _ in Counter(words).most_common(FREQUENT_WORDS)]
    blocks = [Counter(words[start : start + BLOCK]) for start in range(0, len(words) - BLOCK + 1, BLOCK)]
    rates = np.sqrt([[block[word] for word in frequent] for block in blocks])
    scores = (rates - rates.mean(axis=0)) / (rates.std(axis=0) + 1e-9)
    penalty = PENALTY * FREQUENT_WORDS + FREQUENT_WORDS / 5 * np.log(len(blocks))
    return [end * BLOCK + 1 for end in ruptures.KernelCPD(min_size=2).fit(scores).predict(pen=penalty)[:-1]]
