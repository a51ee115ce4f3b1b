"""Finding a word by the corpus's own lemmas, which also show what to look for in its untagged documents."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered, picked, starts_of
from varkit.corpus.tokens import fold, fold_all
from varkit.search.by_spelling import SpellingFinder
from varkit.search.finds import QueryWord, ScoredSpans
from varkit.search.index import SearchIndex
from varkit.search.lemma_table import LemmaTable, has_headword

SMOOTHING = 0.3  # pseudo-count of a form's tokens that have another lemma than in the tagged documents


class CorpusLemmas:
    """The words that an annotated corpus gives, as numbered forms and lemmas."""

    def __init__(self, index: SearchIndex) -> None:
        self.index, own = index, [document.words for document in index.documents]
        self._words, self._bounds = list(chain.from_iterable(own)), np.append([0], np.cumsum(lengths(own)))
        self._written = list(map(attrgetter("form"), self._words))
        self._forms, self._form_ids = numbered(self._written)
        self.lemmas, self._lemma_ids = numbered(list(map(attrgetter("lemma"), self._words)))

    def pairs(self) -> dict[tuple[str, str], int]:
        """How often each folded form has each lemma, as that is written."""
        keys, kinds = distinct(self._form_ids * len(self.lemmas) + self._lemma_ids)
        forms, lemmas = np.divmod(keys, len(self.lemmas))
        pairs = zip(picked(fold_all(self._forms), forms), picked(self.lemmas, lemmas), strict=True)
        counts: dict[tuple[str, str], int] = {}
        for pair, count in zip(pairs, np.bincount(kinds).tolist(), strict=True):
            if pair[1]:
                counts[pair] = counts.get(pair, 0) + count
        return counts

    def places(self, wanted: Array) -> tuple[Array, Array, Array]:
        """Where the words with the wanted lemmas start and end in the source, and their lemmas' probabilities."""
        index, words = self.index, np.flatnonzero(wanted[self._lemma_ids])
        documents = np.searchsorted(self._bounds, words, side="right") - 1
        sizes = lengths(list(map(_unspaced, self._forms)))[self._form_ids]
        before = np.append([0], np.cumsum(sizes))
        found, is_counted = np.full((2, len(words)), -1), sizes[words] > 0
        firsts = starts_of(documents).tolist()
        for rows in map(slice, firsts, [*firsts[1:], None]):
            number = documents[rows.start]
            document, (first, last) = index.documents[number], self._bounds[number : number + 2]
            # Where a text is just its words, however they are spaced, counting their letters places them.
            if _unspaced("".join(self._written[first:last])) != _unspaced(document.text):
                is_counted[rows] = False
                for row, span in enumerate(picked(list(document.word_spans()), words[rows] - first), rows.start):
                    if span:
                        found[:, row] = index.offsets[number] + span
        counted, owners = words[is_counted], documents[is_counted]
        starts = before[counted] - before[self._bounds[owners]]
        found[:, is_counted] = index.unspaced(owners, starts, starts + sizes[counted])
        written = found[0] >= 0
        readings = (word.alternatives for word in picked(self._words, words[written]))
        return found[0, written], found[1, written], np.array([own[0].probability if own else 1.0 for own in readings])


def _unspaced(text: str) -> str:
    return "".join(text.split())


class LemmaFinder:
    def __init__(self, index: SearchIndex) -> None:
        self.index, self.by_spelling = index, SpellingFinder(index)
        self.annotation = CorpusLemmas(index)
        self.table = LemmaTable.of(self.annotation.pairs())
        self._known = set(self.table.forms)

    def is_headword(self, typed: str) -> bool:
        return self.table.is_headword(typed)

    def understand(self, typed: str, read_as: str) -> QueryWord:
        if word := self.table.understand(typed, read_as):
            return word
        if read_as != "headword":
            like = self.by_spelling.variants({fold(typed): 1.0}, ())
            known = [form for form in like if form in self._known and like[form][0] >= 0.5]
            nearest = max(known, key=lambda form: like[form][0], default=None)
            if nearest and (word := self.table.understand(nearest, "spelling")):
                return word._replace(typed=fold(typed), account=f"a variant of “{nearest}”, {word.account}")
        word = self.by_spelling.understand(typed, read_as)
        return word._replace(account=f"none of the corpus's lemmas, but {word.account}")

    def knows(self, forms: Sequence[str]) -> Array:
        return np.array([form in self._known for form in forms], bool)

    def find(self, word: QueryWord) -> ScoredSpans:
        if not word.headwords:
            return self.by_spelling.find(word)
        index, lemmas = self.index, self.annotation.lemmas
        wanted = np.array([bool(lemma) and has_headword(lemma, word.headwords) for lemma in fold_all(lemmas)], bool)
        tagged = ScoredSpans.of(*self.annotation.places(wanted), "lemma")
        is_bare = np.array([not document.has_lemmas for document in index.documents])
        if not is_bare.any():
            return tagged
        spellings = self.table.spellings(word.headwords)
        seeds = {form: count / (count / share + SMOOTHING) for form, (count, share) in spellings.items()}
        if word.typed not in self._known:
            seeds[word.typed] = 1 - SMOOTHING
        guessed = self.by_spelling.find_variants(seeds, "known spelling", self._known)
        return ScoredSpans.merge([tagged, guessed.select(is_bare[index.document_at(guessed.starts)])])
