"""Finding a word by the corpus's own lemmas, which also show what to look for in its untagged documents."""

import numpy as np

from varkit.corpus.tokens import fold, fold_all
from varkit.search.annotation import CorpusLemmas
from varkit.search.by_spelling import SpellingFinder
from varkit.search.finds import QueryWord, ScoredSpans
from varkit.search.index import SearchIndex
from varkit.search.lemma_table import LemmaTable, has_headword

SMOOTHING = 0.3  # pseudo-count of a form's tokens that have another lemma than in the tagged documents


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
