"""Finding also the forms that differ from the query, or from a hit, only as two editors' texts do."""

import numpy as np

from varkit.arrays import numbered, picked
from varkit.engine.variants.transcription import Transcription
from varkit.search.finds import Finder, QueryWord, ScoredSpans
from varkit.search.index import SearchIndex

SAME_WORD = 0.9  # not 1, since an accent may be all that tells two words apart


class TranscriptionFinder:
    def __init__(self, index: SearchIndex, finder: Finder, transcription: Transcription) -> None:
        self.index, self.finder, self.transcription = index, finder, transcription
        self.is_headword, self.understand, self.knows = finder.is_headword, finder.understand, finder.knows
        self._plain, self._plain_ids = numbered(transcription.plain(index.forms))

    def find(self, word: QueryWord) -> ScoredSpans:
        index, found = self.index, self.finder.find(word)
        is_known = self.is_headword(word.typed) or self.knows([word.typed])[0]
        shares = self._shares(found)
        # By plain form: its likeliest spelling, which is assigned last.
        best = {self._plain_ids[n]: (shares[n], index.forms[n]) for n in sorted(shares, key=shares.__getitem__)}
        (plain,) = self.transcription.plain([word.typed])
        if plain in self._plain and not (is_known and word.typed in index.numbers):
            best[self._plain.index(plain)] = 1.0, word.typed
        twins = np.flatnonzero(np.isin(self._plain_ids, list(best)))
        if is_known:  # a model or a lemma that tells *schön* from *schon* outranks the table
            twins = twins[~self.knows(picked(index.forms, twins))]
        offers = [(number, *best[self._plain_ids[number]]) for number in twins.tolist()]
        forms = {
            index.forms[n]: (SAME_WORD * share, "the query" if like == index.forms[n] else f"{like} in other letters")
            for n, share, like in offers
            if SAME_WORD * share > shares.get(n, 0)
        }
        return ScoredSpans.merge([found, ScoredSpans.of_forms(index, forms)])

    def _shares(self, found: ScoredSpans) -> dict[int, float]:
        """By the number of each form that was found as a whole token: the mean probability of all its tokens."""
        index = self.index
        tokens = np.searchsorted(index.starts, found.starts).clip(max=len(index) - 1)
        whole = (index.starts[tokens] == found.starts) & (index.ends[tokens] == found.ends)
        sums = np.bincount(index.ids[tokens[whole]], found.probabilities[whole])
        return {number: sums[number] / index.counts[number] for number in np.flatnonzero(sums).tolist()}
