"""A tagger whose corpus had no punctuation would take it for words, so it reads past it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

import numpy as np

from varkit.corpus.tokens import is_word
from varkit.tagger.analyses import ALONE, Analyses, TokenLists


def without_punctuation(analyse: Callable[[TokenLists], Analyses], texts: TokenLists) -> Analyses:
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
    blank = [""] * (len(tokens) - len(words))
    return replace(found, rows=words[found.rows], wholes=wholes).with_certain(np.flatnonzero(is_mark), blank, blank)
