"""What a search asks of a normaliser."""

from collections.abc import Sequence

import numpy as np

from varkit.arrays import Array, distinct, lengths, picked
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold
from varkit.engine.matching.word_index import UNLISTED
from varkit.models.normaliser import NormaliserModel
from varkit.normaliser.readings import CHOICES
from varkit.search.finds import QueryWord
from varkit.search.lemma_table import has_headword

LIKELY = 0.5


class NormaliserReader:
    def __init__(self, model: NormaliserModel) -> None:
        self.trained, self.known, self.words = model.trained, model.trained.known, model.trained.vocabulary.index
        self.joins = {join.words: join for join in self.trained.conventions.joins if join.probability >= LIKELY}

    def is_headword(self, typed: str) -> bool:
        return " " not in typed and fold(typed) in self.words.numbers

    def understand(self, typed: str, read_as: str) -> QueryWord:
        form = fold(typed)
        is_listed, is_known = form in self.words.numbers, self.knows([form])[0]
        is_modern = is_listed and (not is_known or self.words.numbers[form] in self.known.norms)
        if is_modern and read_as != "spelling" and self._usual([form]) == [form]:
            return QueryWord(form, (form,), "a modern word")
        ranked = self.trained.read_forms([form])[0].ranked
        other, probability = next((reading for reading in ranked if reading[0] != form), ("", 0.0))
        if read_as != "headword" and probability > LIKELY and (read_as == "spelling" or not is_modern):
            return QueryWord(form, (other,), f"a spelling of the modern word “{other}” ({probability:.0%} sure)")
        account = "a modern word" if is_listed else "a word that the model does not know"
        return QueryWord(form, (form,), account + f". For “{other}”, give --as spelling" * (probability > LIKELY))

    def spellings(self, word: QueryWord) -> dict[str, tuple[float, float]]:
        known, (headword,) = self.known, word.headwords
        wanted = [n for n, own in enumerate(self.words.words) if headword in own and has_headword(own, [headword], " ")]
        counts = np.bincount(known.owners, known.counts * np.isin(known.norms, wanted))
        found = np.flatnonzero(counts)
        figures = zip(counts[found].tolist(), (counts[found] / known.totals[found]).tolist(), strict=True)
        decided = {form: (1.0, 1.0) for form, own in self.trained.matcher.decisions.items() if own == headword}
        return {headword: (1.0, 1.0)} | dict(zip(picked(known.forms.words, found), figures, strict=True)) | decided

    def knows(self, forms: Sequence[str]) -> Array:
        return self.known.forms.find(forms) != UNLISTED

    def has_decided(self, forms: Sequence[str]) -> Array:
        return np.zeros(len(forms), bool)  # a normaliser's decisions hold in any context

    def may_join(self, forms: Sequence[str], left: Array, right: Array) -> Array:
        used, places = distinct(np.append(left, right))
        words = self._usual(picked(forms, used))
        pairs = zip(*(picked(words, side) for side in places.reshape(2, -1)), strict=True)
        return np.array([f"{a} {b}" in self.joins for a, b in pairs], bool)

    def separate(self, stretches: Sequence[str]) -> Array:
        """Tokens are one word where the model's list of joins has them: *our selues*."""
        rows = []
        for number, split in enumerate(map(Split.of_text, stretches)):
            if len(split.words) == 1:
                rows.append((number, 0, len(stretches[number])))
                continue
            ends = (np.cumsum(lengths(split.words)) + np.cumsum(lengths(split.gaps[:-1]))).tolist()
            words, first = self._usual(list(map(fold, split.words))), 0
            while first < len(words):
                size = next((n for n in (3, 2) if " ".join(words[first : first + n]) in self.joins), 1)
                last = min(first + size, len(words)) - 1
                rows.append((number, ends[first] - len(split.words[first]), ends[last]))
                first = last + 1
        return np.array(rows, np.int64).reshape(-1, 3)

    def _usual(self, forms: list[str]) -> list[str]:
        """Each form's commonest reading in the pairs, or else itself."""
        rows, entries = self.known.entries(self.known.forms.find(forms))
        order = np.argsort(self.known.counts[entries], kind="stable")
        usual = dict(zip(rows[order].tolist(), self.known.norms[entries[order]].tolist(), strict=True))
        return [self.words.words[usual[n]] if n in usual else form for n, form in enumerate(forms)]

    def read_alone(self, word: QueryWord, forms: Sequence[str]) -> Array:
        # Most forms that hold a short word's letters are words of their own, and a search for their readings is slow.
        spellings, probabilities = self.spellings(word), np.zeros(len(forms))
        asked = np.flatnonzero(~self.knows(forms) | np.array([form in spellings for form in forms], bool))
        ranked = (reading.ranked for reading in self.trained.read_forms(picked(forms, asked)))
        probabilities[asked] = [sum(p for own, p in one if has_headword(own, word.headwords, " ")) for one in ranked]
        return probabilities

    def read_in_context(self, word: QueryWord, before: list[str], forms: list[str], after: list[str]) -> Array:
        # As one text, since a few words cannot show whether their spelling is old.
        words, gaps, middles = list[str](), [""], []
        for left, form, right in zip(map(Split.of_text, before), forms, map(Split.of_text, after), strict=True):
            middles.append(len(words) + len(left.words))
            words += [*left.words, form, *right.words]
            gaps += [*left.gaps[1:], *right.gaps[:-1], "\n"]
        passage = Passage([Split(words, gaps)])
        readings = self.trained.read(passage)
        places = np.searchsorted(passage.tokens, middles).clip(max=len(passage) - 1)
        choices = picked(readings.choices, (readings.types[places, None] * CHOICES + np.arange(CHOICES)).ravel())
        right_ones = np.array([has_headword(choice, word.headwords, " ") for choice in choices]).reshape(-1, CHOICES)
        return (readings.probabilities[places] * right_ones).sum(axis=1)
