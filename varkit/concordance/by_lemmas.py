"""Finding a word by the corpus's own lemmas, which also show what to look for in its untagged documents."""

from collections import Counter
from itertools import chain

import numpy as np

from varkit.concordance.by_spelling import BySpelling
from varkit.concordance.finds import Finds, Word
from varkit.concordance.lemma_table import LemmaTable, has_headword
from varkit.concordance.text import Text
from varkit.corpus.tokens import fold

UNSURE = 0.3  # tokens' worth of doubt whether a form is always what the tagged documents make it


class ByLemmas:
    def __init__(self, text: Text) -> None:
        self.text, self.by_spelling = text, BySpelling(text)
        pairs: Counter[tuple[str, str]] = Counter()
        for word, count in Counter(chain.from_iterable(document.words for document in text.documents)).items():
            if word.lemma:
                pairs[fold(word.form), word.lemma] += count
        self.table = LemmaTable.of(pairs)
        self._lemmas = {lemma for _, lemma in pairs}
        self._known = set(self.table.forms)

    def is_headword(self, typed: str) -> bool:
        return self.table.is_headword(typed)

    def understand(self, typed: str, read_as: str) -> Word:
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

    def find(self, word: Word) -> Finds:
        if not word.headwords:
            return self.by_spelling.find(word)
        text, wanted = self.text, {lemma for lemma in self._lemmas if has_headword(fold(lemma), word.headwords)}
        places: list[tuple[int, int, float]] = []
        for document, offset in zip(text.documents, text.offsets.tolist(), strict=False):
            if any(own.lemma in wanted for own in document.words):
                places += [
                    (offset + span[0], offset + span[1], own.alternatives[0].probability if own.alternatives else 1)
                    for own, span in zip(document.words, document.word_spans(), strict=True)
                    if span and own.lemma in wanted
                ]
        starts, ends, chances = np.array(places).reshape(-1, 3).T
        tagged = Finds.of(starts.astype(np.int64), ends.astype(np.int64), chances, "lemma")
        is_bare = np.array([not document.has_lemmas for document in text.documents])
        if not is_bare.any():
            return tagged
        spellings = self.table.spellings(word.headwords)
        seeds = {form: count / (count / share + UNSURE) for form, (count, share) in spellings.items()}
        if word.typed not in self._known:
            seeds[word.typed] = 1 - UNSURE
        guessed = self.by_spelling.like(seeds, "known spelling", self._known)
        return Finds.together([tagged, guessed.only(is_bare[text.document_at(guessed.starts)])])
