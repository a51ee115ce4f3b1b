"""Training examples: a passage, and the modern word for each of its words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.corpus.document import Document
from varkit.corpus.tokens import fold, is_word
from varkit.engine.arrays import Array, picked
from varkit.engine.known_variants import Pair
from varkit.engine.matching import is_matchable
from varkit.normaliser.passage import Passage, Split, numbered


@dataclass(frozen=True)
class Examples:
    """`answers` number each word's modern form among `norms`, as written; `usable` words have one."""

    passage: Passage
    norms: list[str]
    folded_norms: list[str]
    answers: Array
    usable: Array

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Examples":
        passage = Passage([Split.of(document) for document in documents])
        norms, answers = numbered(picked([word.norm for d in documents for word in d.words], passage.tokens))
        folded = list(map(fold, norms))
        good_forms = np.array(list(map(is_matchable, passage.folded)), bool)
        good_norms = np.array([is_word(norm) and is_matchable(norm) for norm in folded], bool)
        return cls(passage, norms, folded, answers, good_forms[passage.ids] & good_norms[answers])

    def pairs(self, among: Array | bool = True) -> Counter[Pair]:
        taken = self.usable & among
        keys, counts = np.unique(self.passage.ids[taken] << 32 | self.answers[taken], return_counts=True)
        forms, norms = picked(self.passage.folded, keys >> 32), picked(self.folded_norms, keys & 0xFFFFFFFF)
        pairs: Counter[Pair] = Counter()
        for form, norm, count in zip(forms, norms, counts.tolist(), strict=True):
            pairs[form, norm] += count
        return pairs
