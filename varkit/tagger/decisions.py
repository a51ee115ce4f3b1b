"""A user's own readings that a tagger did not learn. They hold wherever the same five words stand together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from varkit.arrays import picked
from varkit.corpus.document import Word
from varkit.tagger.analyses import Analyses
from varkit.tagger.candidates.lexicon import folded

REACH = 2

Decisions = Mapping[str, Sequence[str]]  # for the forms in a row, the tag and lemma of the middle one
Texts = Sequence[Sequence[str]]


def _contexts(texts: Texts) -> Iterator[str]:
    for text in texts:
        forms = [""] * REACH + list(map(folded, text)) + [""] * REACH
        yield from map("\t".join, zip(*(forms[n:] for n in range(2 * REACH + 1)), strict=False))


def updated(old: Decisions, texts: Sequence[Sequence[Word]], found: Analyses) -> dict[str, Sequence[str]]:
    """With the words that `found`, the tagger's own reading of them, has otherwise."""
    decisions, words = dict(old), [word for text in texts for word in text]
    tags, lemmas = picked(found.tag_names, found.tags[found.best]), picked(found.lemma_names, found.lemmas[found.best])
    contexts = _contexts([[word.form for word in text] for text in texts])
    for context, word, tag, lemma in zip(contexts, words, tags, lemmas, strict=True):
        if context in old or (word.tag, word.lemma) != (tag, lemma):
            decisions[context] = [word.tag, word.lemma]
    return decisions


def decided(found: Analyses, texts: Texts, decisions: Decisions) -> Analyses:
    """A decision is a word's only reading."""
    met = {place: decisions[context] for place, context in enumerate(_contexts(texts)) if context in decisions}
    if not met:
        return found
    kept, added = ~np.isin(found.rows, list(met)), np.arange(len(met))
    return replace(
        found,
        tag_names=[*found.tag_names, *(tag for tag, _ in met.values())],
        lemma_names=[*found.lemma_names, *(lemma for _, lemma in met.values())],
        rows=np.append(found.rows[kept], list(met)),
        tags=np.append(found.tags[kept], added + len(found.tag_names)),
        lemmas=np.append(found.lemmas[kept], added + len(found.lemma_names)),
        probabilities=np.append(found.probabilities[kept], np.ones(len(met))),
    ).ranked()
