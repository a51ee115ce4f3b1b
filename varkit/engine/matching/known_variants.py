"""The known variants: how often each old form was read as each modern word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array, picked, spans
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.lists import Pair, VariantList

MIN_SHARE = 0.015


@dataclass(frozen=True)
class KnownVariants:
    """Each form has `sizes` entries of `norms`, which are numbers in the model's word list, and of `counts`."""

    forms: WordIndex
    sizes: Array
    norms: Array
    counts: Array

    @classmethod
    def of(cls, pairs: Mapping[Pair, float], words: WordIndex) -> "KnownVariants":
        ordered = sorted(pairs)
        forms = WordIndex(list(dict.fromkeys(form for form, _ in ordered)))
        sizes = np.bincount(forms.find([form for form, _ in ordered]), minlength=len(forms.words))
        counts = np.array([pairs[pair] for pair in ordered], np.float32)
        return cls(forms, sizes, words.find([norm for _, norm in ordered]), counts)

    @cached_property
    def owners(self) -> Array:
        """The form of each entry."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def totals(self) -> Array:
        """How often each form was seen, and then a zero for any that is unlisted."""
        return np.bincount(self.owners, self.counts, minlength=len(self.sizes) + 1)

    @cached_property
    def _extents(self) -> tuple[Array, Array]:
        sizes = np.append(self.sizes, [0])
        return np.cumsum(sizes) - sizes, sizes

    def entries(self, forms: Array) -> tuple[Array, Array]:
        """All the entries of these forms, after the form's position."""
        starts, sizes = self._extents
        return spans(starts[forms], sizes[forms])

    def pairs(self, words: Sequence[str]) -> dict[Pair, float]:
        named = zip(picked(self.forms.words, self.owners), picked(words, self.norms), strict=True)
        return dict(zip(named, self.counts.tolist(), strict=True))

    def lists(self, index: WordIndex, words: Sequence[str] | None = None) -> list[VariantList]:
        """Without readings so rare for their form that they may be slips. For None, of all words that have any."""
        taken = self.counts >= MIN_SHARE * self.totals[self.owners]
        if words is not None:
            taken &= np.isin(self.norms, index.find(words))
        spellings: dict[str, dict[str, int]] = {}
        forms, norms = picked(self.forms.words, self.owners[taken]), picked(index.words, self.norms[taken])
        for form, norm, count in zip(forms, norms, self.counts[taken].tolist(), strict=True):
            spellings.setdefault(norm, {})[form] = max(1, round(count))
        return [
            VariantList(word, "", spellings.get(word, {})) for word in (sorted(spellings) if words is None else words)
        ]
