"""Training examples: a passage, and the modern word for each of its words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array, numbered, picked
from varkit.corpus.document import Document, Word
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold, is_word
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.variants.lists import Pair

MIN_UNCHANGED = 0.03


@dataclass(frozen=True)
class TrainingWords:
    """`answers` number each word's modern form among `norms`, as written; `usable` words have one."""

    passage: Passage
    norms: list[str]
    folded_norms: list[str]
    answers: Array
    usable: Array

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "TrainingWords":
        passage = Passage([Split.of(document) for document in documents])
        norms, answers = numbered(picked([word.norm for d in documents for word in d.words], passage.tokens))
        folded = list(map(fold, norms))
        good_forms = np.array(list(map(is_matchable, passage.folded)), bool)
        good_norms = np.array([is_word(norm) and is_matchable(norm) for norm in folded], bool)
        return cls(passage, norms, folded, answers, good_forms[passage.ids] & good_norms[answers])

    @property
    def lacks_unchanged_words(self) -> bool:
        """As a dictionary of variants does, from which a model would learn to change everything."""
        pairs = self.pairs()
        return sum(count for (form, norm), count in pairs.items() if form == norm) < MIN_UNCHANGED * pairs.total()

    def with_unchanged_words(self) -> "TrainingWords":
        """Each word on a line of its own, and after it its modern form, spelled so."""
        forms, lines = set(self.passage.folded), []
        old, new = picked(self.passage.written, self.passage.ids), picked(self.norms, self.answers)
        for form, norm in zip(old, new, strict=True):
            lines.append([Word(form, norm=norm)])
            lines += [[Word(word, norm=word)] for word in norm.split() if fold(word) not in forms]
        return TrainingWords.of([Document.of_lines("pairs", lines)])

    def pairs(self, among: Array | bool = True) -> Counter[Pair]:
        taken = self.usable & among
        keys, counts = np.unique(self.passage.ids[taken] << 32 | self.answers[taken], return_counts=True)
        forms, norms = picked(self.passage.folded, keys >> 32), picked(self.folded_norms, keys & 0xFFFFFFFF)
        pairs: Counter[Pair] = Counter()
        for form, norm, count in zip(forms, norms, counts.tolist(), strict=True):
            pairs[form, norm] += count
        return pairs
