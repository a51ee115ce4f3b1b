"""Finding a word with a tagger or a normaliser, in a cascade that shows it as little of the corpus as will do.

The prefilter picks forms; the model separates their words and reads each type on its own; and only the tokens that
this leaves in doubt are read in their context.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from varkit.arrays import Array, distinct, numbered, picked, spans, starts_of
from varkit.corpus.tokens import fold
from varkit.errors import counted
from varkit.progress import notes
from varkit.search.finds import QueryWord, ScoredSpans
from varkit.search.index import SearchIndex
from varkit.search.prefilter import Prefilter

MIN_SEED_SHARE = 0.1
DOUBTFUL = 0.1, 0.9
REACH = 3  # words of context on either side
# What a quick search asks of the model at most: new forms, forms to split, and tokens in context.
MAX_NEW_FORMS, MAX_SPLITS, MAX_IN_CONTEXT = 300, 500, 200
FORM_WEIGHT = 3  # pseudo-count of a form's probability out of context, as the prior for a sample of it in context


class ModelReader(Protocol):
    """What the search needs of a model. Probabilities are those of being one of the word's headwords."""

    def is_headword(self, typed: str) -> bool: ...

    def understand(self, typed: str, read_as: str) -> QueryWord: ...

    def spellings(self, word: QueryWord) -> Mapping[str, tuple[float, float]]:
        """The folded forms that it has seen for the word, each with that count and its share of the form."""

    def knows(self, forms: Sequence[str]) -> Array: ...

    def may_join(self, forms: Sequence[str], left: Array, right: Array) -> Array:
        """Whether each two of these forms are worth a look as one word."""

    def separate(self, stretches: Sequence[str]) -> Array:
        """A row for each word in these stretches of text: the stretch's number, and the word's start and end."""

    def read_alone(self, word: QueryWord, forms: Sequence[str]) -> Array: ...

    def read_in_context(self, word: QueryWord, before: list[str], forms: list[str], after: list[str]) -> Array:
        """Each of the `forms` is as it is written but for spaces, and has some text `before` and `after` it."""

    def has_decided(self, forms: Sequence[str]) -> Array:
        """Whether a user's decision about some context may hold for each form."""


@dataclass(frozen=True)
class ModelFinder:
    """A `thorough` search has no limits on what the model is asked."""

    index: SearchIndex
    reader: ModelReader
    thorough: bool = False

    def is_headword(self, typed: str) -> bool:
        return self.reader.is_headword(typed)

    def understand(self, typed: str, read_as: str) -> QueryWord:
        return self.reader.understand(typed, read_as)

    def knows(self, forms: Sequence[str]) -> Array:
        return self.reader.knows(forms)

    def find(self, word: QueryWord) -> ScoredSpans:
        index, spellings = self.index, self.reader.spellings(word)
        starts, ends, written, kinds, spacing = self._words(*self._stretches(word, spellings))
        forms, places = numbered(["".join(fold(own).split()) for own in written])
        kinds = places[kinds]
        alone = self.reader.read_alone(word, forms)
        reasons = np.array(["known spelling" if form in spellings else "new spelling" for form in forms], object)
        found = ScoredSpans(starts, ends, alone[kinds], reasons[kinds])
        decided = self.reader.has_decided(forms)[kinds]
        doubtful = (found.probabilities > DOUBTFUL[0]) & (found.probabilities < DOUBTFUL[1])
        asked = distinct(np.append(self._sample(np.flatnonzero(doubtful), kinds, alone), np.flatnonzero(decided)))[0]
        if len(asked):
            before, after = index.around(starts[asked], ends[asked], REACH)
            unspaced = ["".join(own.split()) for own in index.between(starts[asked], ends[asked])]
            read = self.reader.read_in_context(word, before, unspaced, after)
            sums, sizes = (np.bincount(kinds[asked], weights, len(forms)) for weights in (read, None))
            found.probabilities[doubtful] = ((sums + FORM_WEIGHT * alone) / (sizes + FORM_WEIGHT))[kinds[doubtful]]
            found.probabilities[asked] = read
            found.reasons[asked] += ", in context"
            doubtful[asked] = False
        if doubtful.any():
            found.reasons[doubtful] += ", context not read"
            self._note_shortcut(f"judged {counted(int(doubtful.sum()), 'doubtful word')} by spelling, without context")
        spaced = np.flatnonzero(spacing)
        found.reasons[spaced] += np.array(["", ", written joined", ", written apart"], object)[spacing[spaced]]
        return ScoredSpans.merge([found.select(found.probabilities > 0)])

    def _stretches(self, word: QueryWord, spellings: Mapping[str, tuple[float, float]]) -> tuple[Array, Array]:
        """The first and last tokens of the stretches of text that may hold the word."""
        index = self.index
        seeds = {form: count for form, (count, share) in spellings.items() if share >= MIN_SEED_SHARE}
        seeds = dict.fromkeys((word.typed, *word.headwords), max(seeds.values(), default=1)) | seeds
        prefilter = Prefilter(index, seeds)
        similar = prefilter.similar()
        new = similar[~self.reader.knows(picked(index.forms, similar))]
        known, containing = index.numbers_of([*spellings, word.typed]), prefilter.containing()
        containing = containing[~np.isin(containing, known)]
        if not self.thorough and (left_out := len(new[MAX_NEW_FORMS:]) + len(containing[MAX_SPLITS:])):
            self._note_shortcut(f"passed over {counted(left_out, 'unlikely form')}")
            new, containing = new[:MAX_NEW_FORMS], containing[:MAX_SPLITS]
        tokens = index.tokens_of(np.concatenate([known, new, containing]))
        # A token is joined to the next where the two may be the word, or may be another word that hides it.
        joins = np.zeros(len(index) + 1, bool)
        firsts, lasts = prefilter.split_runs()
        joins[spans(firsts, lasts - firsts)[1]] = True
        gaps = np.concatenate([(own := index.tokens_of(known)) - 1, own])
        gaps = gaps[index.adjoin(gaps)]
        pairs, places = distinct(index.ids[gaps] * len(index.forms) + index.ids[gaps + 1])
        joins[gaps[self.reader.may_join(index.forms, *np.divmod(pairs, len(index.forms)))[places]]] = True
        taken = joins | np.roll(joins, 1)
        taken[tokens] = True
        return np.flatnonzero(taken & ~np.roll(joins, 1)), np.flatnonzero(taken & ~joins)

    def _words(self, firsts: Array, lasts: Array) -> tuple[Array, Array, list[str], Array, Array]:
        """Where the words in the stretches start and end; the distinct ones, and the number of each among those;
        and whether it is a token (0), a part of one (1) or several (2)."""
        index, begins = self.index, self.index.starts[firsts]
        stretches, kinds = index.stretches(firsts, lasts)
        rows, starts, ends = self.reader.separate(stretches).T
        written = [stretches[row][start:end] for row, start, end in zip(rows, starts, ends, strict=True)]
        sizes = np.bincount(rows, minlength=len(stretches))
        owners, words = spans((np.cumsum(sizes) - sizes)[kinds], sizes[kinds])
        starts, ends = begins[owners] + starts[words], begins[owners] + ends[words]
        first, last = np.searchsorted(index.starts, starts, side="right") - 1, np.searchsorted(index.ends, ends)
        last = last.clip(max=len(index) - 1)
        is_part = (index.starts[first] != starts) | (index.ends[last] != ends)
        return starts, ends, written, words, np.where(last > first, 2, is_part)

    def _sample(self, doubtful: Array, kinds: Array, alone: Array) -> Array:
        """All the tokens of the rarer forms, and of the others some that are spread over the corpus."""
        if self.thorough or len(doubtful) <= MAX_IN_CONTEXT:
            return doubtful
        ordered = doubtful[np.argsort(kinds[doubtful], kind="stable")]
        own = kinds[ordered]
        firsts = starts_of(own)
        sizes = np.diff(firsts, append=len(own))
        owners, places = spans(0 * firsts, sizes)
        # A low-discrepancy sequence: multiples of the golden ratio put any number of a form's tokens far apart.
        priorities = (places * 0.6180339887 % 1) * sizes[owners] / (alone * (1 - alone))[own]
        return ordered[np.argsort(priorities, kind="stable")[:MAX_IN_CONTEXT]]

    def _note_shortcut(self, what: str) -> None:
        notes.info(f"To be quick, the search {what}. --thorough reads them all.")
