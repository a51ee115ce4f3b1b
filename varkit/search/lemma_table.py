"""Which lemma a user means, who may type it plainly or give one of its spellings."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from varkit.arrays import Array, numbered, picked
from varkit.corpus.tokens import fold
from varkit.engine.variants.keys import without_accents
from varkit.errors import some
from varkit.search.finds import QueryWord

EXACT = 10  # times as much as one that is typed plainly: the weight of a lemma that is typed exactly
RARE = 5  # tokens, at which a lemma counts half: a rare one that is spelled like another's form is often a slip
MOST_LEFT_OUT = 5  # characters
WORTH_NAMING = 0.02  # of the chosen lemma's weight
_HOMOGRAPH = re.compile(r"(?<=[^\W\d_⁰¹²³⁴-⁹])(?:[ _^#.-]?[0-9⁰¹²³⁴-⁹]{1,2}|[ _^#-](?:i{1,3}|iv))$")
_BRACKETED = re.compile(r"\(.*?\)")
_RAISED = re.compile("[ⁱᵉᵒᵘᵃⁿ]")


def has_headword(reading: str, headwords: Collection[str], joiner: str = "+") -> bool:
    """A clitic has several: *int* is `in+het`."""
    return reading in headwords or (joiner in reading and any(part in headwords for part in reading.split(joiner)))


@dataclass(frozen=True)
class LemmaTable:
    """Folded forms and lemmas, and the `counts` of their pairs. `written` gives a lemma as its corpus has it."""

    forms: Sequence[str]
    lemmas: Sequence[str]
    pair_forms: Array
    pair_lemmas: Array
    counts: Array
    written: Mapping[str, str]

    @classmethod
    def of(cls, counts: Mapping[tuple[str, str], int]) -> "LemmaTable":
        """From folded forms, each with a lemma as it is written."""
        forms, pair_forms = numbered([form for form, _ in counts])
        folded = {lemma: fold(lemma) for _, lemma in counts}
        lemmas, pair_lemmas = numbered([folded[lemma] for _, lemma in counts])
        written = {own: lemma for lemma, own in folded.items()}
        return cls(forms, lemmas, pair_forms, pair_lemmas, np.array(list(counts.values()), float), written)

    def spellings(self, headwords: Collection[str]) -> dict[str, tuple[float, float]]:
        """Each form of these lemmas with its count, and the share of its tokens that this is."""
        compound = (n for n in self._compounds if has_headword(self.lemmas[n], headwords))
        wanted = [*(self._numbers[word] for word in headwords if word in self._numbers), *compound]
        own = np.bincount(self.pair_forms, self.counts * np.isin(self.pair_lemmas, wanted))
        found, totals = np.flatnonzero(own), np.bincount(self.pair_forms, self.counts)
        figures = zip(own[found].tolist(), (own[found] / totals[found]).tolist(), strict=True)
        return dict(zip(picked(self.forms, found), figures, strict=True))

    def is_headword(self, typed: str) -> bool:
        return fold(typed) in self._tokens or (not typed.isalpha() and bool(self._typed_as(fold(typed))))

    def understand(self, typed: str, read_as: str) -> QueryWord | None:
        """A lemma's weight is that of its tokens with this spelling, and of all its tokens if this is its name."""
        form = fold(typed)
        spelled = self._lemmas_of(form) if read_as != "headword" else {}
        named = self._named(form) if read_as != "spelling" else {}
        weights = {lemma: spelled.get(lemma, 0) + named.get(lemma, 0) for lemma in spelled | named if lemma.strip("-?")}
        ranked = sorted(weights, key=lambda lemma: (-weights[lemma], lemma))
        if not ranked:
            return None
        best = form if read_as == "headword" and form in weights else ranked[0]
        is_lemma = best in named
        bare = _HOMOGRAPH.sub("", best)
        # Who types no number wants all the homographs.
        numberless = is_lemma and not _HOMOGRAPH.search(form)
        chosen = [lemma for lemma in ranked if _HOMOGRAPH.sub("", lemma) == bare] if numberless else [best]
        account = f"{'' if is_lemma else 'a spelling of '}the lemma {' and '.join(self._shown(chosen))}"
        least = WORTH_NAMING * weights[best] / (EXACT if best == form else 1)
        if others := [lemma for lemma in ranked if lemma not in chosen and (weights[lemma] >= least or lemma == form)]:
            account += f". It may also be {some(self._shown(others))}: type that lemma, with --as headword"
        return QueryWord(form, tuple(chosen), account)

    def _named(self, form: str) -> dict[str, float]:
        """The lemmas that may be typed so, with their weights. The parts of *hê,sê,et* share theirs."""
        shares = {lemma: 1 / (lemma.count(",") + 1) for lemma in self._typed_as(form)}
        shares |= {form: EXACT} if form in self._tokens else {}
        return {
            lemma: share * self._tokens[lemma] ** 2 / (self._tokens[lemma] + RARE) for lemma, share in shares.items()
        }

    def _shown(self, lemmas: Iterable[str]) -> list[str]:
        return [f"“{self.written.get(lemma, lemma)}”" for lemma in lemmas]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {lemma: number for number, lemma in enumerate(self.lemmas)}

    @cached_property
    def _compounds(self) -> list[int]:
        return [number for number, lemma in enumerate(self.lemmas) if "+" in lemma]

    @cached_property
    def _tokens(self) -> dict[str, float]:
        """Of each lemma, also as a clitic."""
        counts = np.bincount(self.pair_lemmas, self.counts, len(self.lemmas)).tolist()
        tokens = dict(zip(self.lemmas, counts, strict=True))
        for number in self._compounds:
            for part in filter(None, self.lemmas[number].split("+")):
                tokens[part] = tokens.get(part, 0) + counts[number]
        return tokens

    def _lemmas_of(self, form: str) -> dict[str, float]:
        pairs = np.flatnonzero(self.pair_forms == (self.forms.index(form) if form in self.forms else -1))
        counts = np.bincount(self.pair_lemmas[pairs], self.counts[pairs])
        return {self.lemmas[number]: float(counts[number]) for number in self.pair_lemmas[pairs].tolist()}

    @cached_property
    def _unaccented(self) -> list[str]:
        return without_accents(self._tokens)

    def _typed_as(self, form: str) -> list[str]:
        """Not a fuzzy look-up: the lemmas that `_ways_to_type` makes this of. It must be a subsequence of those."""
        (letters,) = without_accents([form])
        shared = cdist([letters], self._unaccented, scorer=LCSseq.similarity)[0]
        containing = np.flatnonzero(shared == len(letters))
        lemmas = zip(picked(list(self._tokens), containing), picked(self._unaccented, containing), strict=True)
        return [
            lemma
            for lemma, plain in lemmas
            if len(plain) <= len(letters) + MOST_LEFT_OUT or "," in plain
            if form in _ways_to_type(self.written.get(lemma, lemma))
        ]


def _ways_to_type(lemma: str) -> set[str]:
    """With or without its number, accents, raised letters and letters in brackets; or one of *dê,dê,dat*."""
    ways = {fold(lemma), fold(_BRACKETED.sub("", lemma))}
    ways |= {_HOMOGRAPH.sub("", way) for way in ways}
    if not lemma.isascii():
        ways |= {_RAISED.sub("", way) for way in ways}
        ways |= set(without_accents(ways))
    return ways | {part for way in ways if "," in way for part in way.split(",")}
