"""Readings that are not the tagger's: a user's decisions that it did not learn, and blanks for punctuation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from varkit.corpus.document import Word
from varkit.corpus.tokens import is_word
from varkit.tagger.analyses import ALONE, Analyses, Tagger, TokenLists
from varkit.tagger.candidates.lexicon import folded

REACH = 2

TagDecisions = Mapping[str, Sequence[str]]  # for five forms in a row, the tag and lemma of the middle one


def _contexts(texts: TokenLists) -> Iterator[str]:
    for text in texts:
        forms = [""] * REACH + list(map(folded, text)) + [""] * REACH
        yield from map("\t".join, zip(*(forms[n:] for n in range(2 * REACH + 1)), strict=False))


def updated_decisions(old: TagDecisions, texts: Sequence[Sequence[Word]], tagger: Tagger) -> TagDecisions:
    """With the words that the tagger reads otherwise."""
    decisions, forms = dict(old), [[word.form for word in text] for text in texts]
    words, found = chain.from_iterable(texts), tagger.analyse(forms)
    for context, word, tag, lemma in zip(_contexts(forms), words, *found.chosen, strict=True):
        if context in old or (word.tag, word.lemma) != (tag, lemma):
            decisions[context] = [word.tag, word.lemma]
    return decisions


def apply_decisions(found: Analyses, texts: TokenLists, decisions: TagDecisions) -> Analyses:
    """A decision is a word's only reading, wherever the same five words stand together."""
    met = {place: decisions[context] for place, context in enumerate(_contexts(texts)) if context in decisions}
    if not met:
        return found
    return found.with_certain(np.array(list(met)), *zip(*met.values(), strict=True))


def without_punctuation(analyse: Callable[[TokenLists], Analyses], texts: TokenLists) -> Analyses:
    """A tagger whose corpus had no punctuation would take it for words. So it gets an empty tag and lemma."""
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
