"""Finding a word by the corpus's own lemmas, which also show what to look for in its untagged documents."""

import numpy as np

from varkit.corpus.tokens import fold, fold_all
from varkit.search.annotation import Annotation
from varkit.search.by_spelling import BySpelling
from varkit.search.finds import Finds, Word
from varkit.search.lemma_table import LemmaTable, has_headword
from varkit.search.text import Text

UNSURE = 0.3  # tokens' worth of doubt whether a form is always what the tagged documents make it


class ByLemmas:
    def __init__(self, text: Text) -> None:
        self.text, self.by_spelling = text, BySpelling(text)
        self.annotation = Annotation(text)
        self.table = LemmaTable.of(self.annotation.pairs())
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
        text, lemmas = self.text, self.annotation.lemmas
        wanted = np.array([bool(lemma) and has_headword(lemma, word.headwords) for lemma in fold_all(lemmas)], bool)
        tagged = Finds.of(*self.annotation.places(wanted), "lemma")
        is_bare = np.array([not document.has_lemmas for document in text.documents])
        if not is_bare.any():
            return tagged
        spellings = self.table.spellings(word.headwords)
        seeds = {form: count / (count / share + UNSURE) for form, (count, share) in spellings.items()}
        if word.typed not in self._known:
            seeds[word.typed] = 1 - UNSURE
        guessed = self.by_spelling.like(seeds, "known spelling", self._known)
        return Finds.together([tagged, guessed.only(is_bare[text.document_at(guessed.starts)])])
