"""A user's own readings that a tagger did not learn. They hold wherever the same five words stand together."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from varkit.corpus.document import Word
from varkit.tagger.analyses import Analyses, TokenLists
from varkit.tagger.candidates.lexicon import folded

REACH = 2

TagDecisions = Mapping[str, Sequence[str]]  # for the forms in a row, the tag and lemma of the middle one


def _contexts(texts: TokenLists) -> Iterator[str]:
    for text in texts:
        forms = [""] * REACH + list(map(folded, text)) + [""] * REACH
        yield from map("\t".join, zip(*(forms[n:] for n in range(2 * REACH + 1)), strict=False))


def updated_decisions(old: TagDecisions, texts: Sequence[Sequence[Word]], found: Analyses) -> dict[str, Sequence[str]]:
    """With the words that `found`, the tagger's own reading of them, has otherwise."""
    decisions, words = dict(old), [word for text in texts for word in text]
    contexts = _contexts([[word.form for word in text] for text in texts])
    for context, word, tag, lemma in zip(contexts, words, *found.chosen, strict=True):
        if context in old or (word.tag, word.lemma) != (tag, lemma):
            decisions[context] = [word.tag, word.lemma]
    return decisions


def apply_decisions(found: Analyses, texts: TokenLists, decisions: TagDecisions) -> Analyses:
    """A decision is a word's only reading."""
    met = {place: decisions[context] for place, context in enumerate(_contexts(texts)) if context in decisions}
    if not met:
        return found
    return found.with_certain(np.array(list(met)), *zip(*met.values(), strict=True))
