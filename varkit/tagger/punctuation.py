"""A tagger whose corpus had no punctuation would take it for words, so it reads past it."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from varkit.corpus.tokens import is_word
from varkit.tagger.analyses import ALONE, Analyses

Texts = Sequence[Sequence[str]]


def without_punctuation(analyse: Callable[[Texts], Analyses], texts: Texts) -> Analyses:
    """Punctuation gets an empty tag and lemma."""
    tokens = list(chain.from_iterable(texts))
    marks = {token for token in set(tokens) if not is_word(token)}
    if not marks:
        return analyse(texts)
    found = analyse([[token for token in text if token not in marks] for text in texts])
    is_mark = np.array([token in marks for token in tokens])
    words, wholes = np.flatnonzero(~is_mark), np.full(len(tokens), ALONE)
    if found.wholes is not None:
        wholes[words] = np.where(found.wholes == ALONE, ALONE, words[found.wholes])
    added = np.flatnonzero(is_mark)
    rows, ones = np.append(words[found.rows], added), np.ones_like(added)
    tags = np.append(found.tags, ones * len(found.tag_names))
    lemmas, probabilities = np.append(found.lemmas, ones * len(found.lemma_names)), np.append(found.probabilities, ones)
    return Analyses(
        [*found.tag_names, ""], [*found.lemma_names, ""], rows, tags, lemmas, probabilities, wholes
    ).ranked()
