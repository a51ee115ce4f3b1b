"""A tagger as the search's `ModelReader`: the probability that a form has a lemma, alone and in context."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from varkit.arrays import Array, distinct, lengths, picked
from varkit.corpus.split import Split
from varkit.engine.matching.word_index import UNLISTED
from varkit.models.tagger import TaggerModel
from varkit.search.finds import QueryWord
from varkit.search.lemma_table import LemmaTable, has_headword
from varkit.tagger.batch import TaggedBatch
from varkit.tagger.candidates.lemmas import SOURCES
from varkit.tagger.candidates.lexicon import folded, folded_lemma
from varkit.tagger.candidates.proposer import likely_lemmas
from varkit.tagger.model import TrainedTagger
from varkit.tagger.overrides import REACH
from varkit.tagger.separation.pieces import written_pieces

LIKELY = 0.4
QUICK_SOURCES = tuple(source for source in SOURCES if source != "made")


class TaggerReader:
    def __init__(self, model: TaggerModel, tagger: TrainedTagger) -> None:
        self.model, self.proposer, self.lexicon = model, tagger.proposer, tagger.proposer.lexicon
        written = {folded_lemma(lemma): lemma for lemma in set(self.lexicon.written.values())}
        self.table = LemmaTable(self.lexicon.forms.words, self.lexicon.lemmas.words, *self.lexicon.pairs[:3], written)

    def is_headword(self, typed: str) -> bool:
        return self.table.is_headword(typed)

    def understand(self, typed: str, read_as: str) -> QueryWord:
        if word := self.table.understand(typed, read_as):
            return word
        form = folded(typed)
        _, lemmas, probabilities = self._lemmas([form], SOURCES)
        best = lemmas[probabilities.argmax()]
        if read_as != "headword" and probabilities.max() >= LIKELY and best in self.lexicon.lemmas.numbers:
            lemma = self.table.written.get(best, best)
            return QueryWord(form, (best,), f"a new spelling of the lemma “{lemma}” ({probabilities.max():.0%} sure)")
        made = [lemma for lemma in lemmas if lemma not in self.lexicon.lemmas.numbers]
        headwords = tuple(dict.fromkeys([form, *made]))
        return QueryWord(form, headwords, "a word that the model has not learned: expect misses")

    def spellings(self, word: QueryWord) -> dict[str, tuple[float, float]]:
        decided = {form: (1.0, 1.0) for form, lemma in self._decided if has_headword(lemma, word.headwords)}
        return decided | self.table.spellings(word.headwords)

    def knows(self, forms: Sequence[str]) -> Array:
        return self.lexicon.forms.find(forms) != UNLISTED

    def has_decided(self, forms: Sequence[str]) -> Array:
        decided = {form for form, _ in self._decided}
        return np.array([form in decided for form in forms], bool)

    @cached_property
    def _decided(self) -> set[tuple[str, str]]:
        return {(words.split("\t")[REACH], folded_lemma(lemma)) for words, (_, lemma) in self.model.decisions.items()}

    def may_join(self, forms: Sequence[str], left: Array, right: Array) -> Array:
        if self.model.separator is None:
            return np.zeros(len(left), bool)
        return self.knows([a + b for a, b in zip(picked(forms, left), picked(forms, right), strict=True)])

    def separate(self, stretches: Sequence[str]) -> Array:
        splits, separator = list(map(Split.of_raw, stretches)), self.model.separator
        pieces = separator.first_estimate(splits) if separator else written_pieces(splits)
        batch = TaggedBatch(stretches, splits, pieces)
        return np.column_stack([batch.pieces.texts[batch.firsts], batch.spans[:, :2]])

    def read_alone(self, word: QueryWord, forms: Sequence[str]) -> Array:
        spellings, counts = self.spellings(word), self.lexicon.form_counts[self.lexicon.forms.find(forms)]
        own = np.array([spellings.get(form, (0, 0))[0] for form in forms], float)
        probabilities = np.minimum(own / (counts + 0.2), 1)
        asked = np.flatnonzero(counts == 0)
        rows, lemmas, shares = self._lemmas([folded(form) for form in picked(forms, asked)], self._sources(word))
        probabilities[asked] = np.bincount(rows, shares * self._match_word(word, lemmas), len(asked))
        if word.typed in forms and not counts[forms.index(word.typed)]:
            probabilities[forms.index(word.typed)] = 1
        return probabilities

    def read_in_context(self, word: QueryWord, before: list[str], forms: list[str], after: list[str]) -> Array:
        lefts, rights = ([Split.of_raw(text).words for text in side] for side in (before, after))
        texts = [[*left, form, *right] for left, form, right in zip(lefts, forms, rights, strict=True)]
        middles = np.cumsum(lengths(texts)) - lengths(rights) - 1
        found = self.model.analyse(texts, sources=self._sources(word))
        kept = np.flatnonzero(np.isin(found.rows, middles))
        rows, probabilities = np.searchsorted(middles, found.rows[kept]), found.probabilities[kept]
        used, places = distinct(found.lemmas[kept])
        right = self._match_word(word, [folded_lemma(lemma) for lemma in picked(found.lemma_names, used)])[places]
        # What the readings lack of 1 is mostly the probability of another tag, which does not matter here.
        return np.bincount(rows, probabilities * right) / np.bincount(rows, probabilities)

    def _sources(self, word: QueryWord) -> tuple[str, ...]:
        """Making up lemmas is slow to start, and adds nothing for a lemma that the tagger has learned."""
        return SOURCES if word.headwords[0] not in self.lexicon.lemmas.numbers else QUICK_SOURCES

    def _lemmas(self, forms: Sequence[str], sources: Sequence[str]) -> tuple[Array, list[str], Array]:
        """The likely lemmas of forms out of context: the form's number, the lemma and its probability."""
        rows, lemmas, probabilities = [np.zeros(0, np.int64)], list[str](), [np.zeros(0)]
        for batch, proposed in self.proposer.sources.lemmas.propose_batches(forms, sources):
            likely, shares, _ = likely_lemmas(proposed, self.proposer.lemma_ranker)
            rows.append(batch[likely.rows])
            probabilities.append(shares)
            lemmas += likely.words
        return np.concatenate(rows), lemmas, np.concatenate(probabilities)

    def _match_word(self, word: QueryWord, lemmas: Sequence[str]) -> Array:
        right = np.array([has_headword(lemma, word.headwords) for lemma in lemmas], bool)
        if word.headwords[0] in self.lexicon.lemmas.numbers:
            return right
        # The lemmas that a tagger makes up for one word differ in their spelling.
        keys_of = self.lexicon.key_rules.keys
        keys = set(keys_of(word.headwords))
        is_new = self.lexicon.lemmas.find(lemmas) == UNLISTED
        return right | (is_new & np.array([key in keys for key in keys_of(lemmas)], bool))
