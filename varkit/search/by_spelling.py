"""Finding a word without a model: literally, or among forms that look alike and stand between the same words."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.tokens import fold
from varkit.learn.softmax import logistic
from varkit.search.finds import QueryWord, ScoredSpans
from varkit.search.index import SearchIndex
from varkit.search.prefilter import Prefilter

MAX_SIMILAR = 1500
COMMONEST = 1500  # forms, which show the corpus's habits of spelling and serve as contexts
STEPS = 3
MIN_PROBABILITY = 0.05
SEED_PROBABILITY = 0.5
JOIN_SMOOTHING = 2  # pseudo-count: two words must stand apart so many times more than they are joined
PIECE_WEIGHT = 0.25  # a piece that is common on its own speaks against a join


@dataclass(frozen=True)
class LiteralFinder:
    """Finds the letters that were typed, in any case, and no variants."""

    index: SearchIndex

    def is_headword(self, typed: str) -> bool:
        return False

    def understand(self, typed: str, read_as: str) -> QueryWord:
        return QueryWord(fold(typed), (), "just that spelling")

    def knows(self, forms: Sequence[str]) -> Array:
        return np.zeros(len(forms), bool)

    def find(self, word: QueryWord) -> ScoredSpans:
        return ScoredSpans.of_forms(self.index, {word.typed: (1.0, "the query")})


class SpellingFinder(LiteralFinder):
    def understand(self, typed: str, read_as: str) -> QueryWord:
        return QueryWord(
            fold(typed), (), "a spelling. Its variants are guessed from their letters and contexts: check them"
        )

    def find(self, word: QueryWord) -> ScoredSpans:
        return self.find_variants({word.typed: 1.0}, "the query", ())

    def find_variants(self, seeds: Mapping[str, float], reason: str, known: Container[str]) -> ScoredSpans:
        """`seeds` are spellings with their probabilities. Any other form that is `known` is another word."""
        found = self.variants(seeds, known) | {form: (probability, reason) for form, probability in seeds.items()}
        likely = {form: probability for form, (probability, _) in found.items() if probability >= SEED_PROBABILITY}
        prefilter = Prefilter(self.index, likely)
        split, joined = self._find_split(prefilter, likely), self._find_joined(prefilter, likely, known)
        return ScoredSpans.merge([ScoredSpans.of_forms(self.index, found), split, joined])

    def variants(self, seeds: Mapping[str, float], known: Container[str]) -> dict[str, tuple[float, str]]:
        """Max-product propagation: a form's probability is that of its best path of links from a seed."""
        forms, pairs, links = self._links(seeds)
        sources, targets = np.concatenate([pairs, pairs[:, ::-1]]).T
        links, probabilities = np.tile(links, 2), np.array([seeds.get(form, 0.0) for form in forms])
        is_settled = np.array([form in seeds or form in known for form in forms], bool)
        # A link counts for less if the form has a better one to a word that is known to be another.
        best_other = np.zeros(len(forms))
        np.maximum.at(best_other, targets, links * (is_settled & (probabilities < MIN_PROBABILITY))[sources])
        links = links * ~is_settled[targets] * np.where(best_other[targets] > links, 1 - best_other[targets], 1)
        origins = np.full(len(forms), -1)
        for _ in range(STEPS):
            offered = probabilities[sources] * links
            better = np.flatnonzero(offered > np.maximum(probabilities[targets], MIN_PROBABILITY))
            better = better[np.argsort(offered[better], kind="stable")]  # the best is assigned last
            probabilities[targets[better]], origins[targets[better]] = offered[better], sources[better]
        return {forms[n]: (float(probabilities[n]), f"like {forms[origins[n]]}") for n in np.flatnonzero(origins >= 0)}

    def _links(self, seeds: Mapping[str, float]) -> tuple[list[str], Array, Array]:
        """Some forms, (pairs, 2) of their numbers, and the probability that each pair is one word."""
        from varkit.corpus.stream import WordStream  # these need SciPy, which a search with a model does not
        from varkit.engine.variants.grouping import candidate_pairs, pair_log_odds
        from varkit.engine.variants.word_classes import is_figure

        index = self.index
        words = {form: own for form, own in seeds.items() if own >= MIN_PROBABILITY and not is_figure(form)}
        present, similar = index.numbers_of(words), Prefilter(index, words).similar()[:MAX_SIMILAR]
        commonest = np.argsort(-index.counts, kind="stable")[:COMMONEST]
        taken = distinct(np.concatenate([present, similar, commonest]))[0]
        taken = taken[np.argsort(-index.counts[taken], kind="stable")]
        forms = picked(index.forms, taken)
        forms += sorted(words.keys() - set(forms))
        # All other forms become one, and a seed that the corpus lacks is one token between those.
        numbers, other = np.full(len(index.forms), len(forms)), len(forms)
        numbers[taken] = np.arange(len(taken))
        lacking = [number for own in range(len(taken), len(forms)) for number in (other, own)]
        stream = WordStream.of_ids([*forms, "-"], np.append(numbers[index.ids], [*lacking, other]))
        pairs = candidate_pairs(stream.types, [n for n, form in enumerate(forms) if not is_figure(form)])
        return forms, pairs, logistic(pair_log_odds(stream, pairs)) if len(pairs) else np.zeros(0)

    def _find_split(self, prefilter: Prefilter, likely: Mapping[str, float]) -> ScoredSpans:
        """Tokens that together are a spelling, which is the likelier the more often it is written whole."""
        index, (firsts, lasts) = self.index, prefilter.split_runs()
        starts, ends = index.starts[firsts], index.ends[lasts]
        wholes = ["".join(picked(index.forms, index.ids[a : b + 1])) for a, b in zip(firsts, lasts, strict=True)]
        together = np.array([index.counts[index.numbers[whole]] if whole in index.numbers else 0 for whole in wholes])
        rarest = np.minimum(index.counts[index.ids[firsts]], index.counts[index.ids[lasts]])
        priors = np.array([likely.get(whole, 0) for whole in wholes])
        probabilities = priors * (together + 1) / (together + 1 + PIECE_WEIGHT * rarest)
        return ScoredSpans.of(starts, ends, probabilities, "written apart").select(probabilities >= MIN_PROBABILITY)

    def _find_joined(self, prefilter: Prefilter, likely: Mapping[str, float], known: Container[str]) -> ScoredSpans:
        """The word in *vander*, which is the likelier the more often *van der* is written apart."""
        index, numbers = self.index, self.index.numbers
        cuts = [
            (number, cut, numbers[form[:cut]], numbers[form[cut:]])
            for number in prefilter.containing().tolist()
            for form in [index.forms[number]]
            if form not in likely and form not in known
            for cut in range(2, len(form) - 1)
            if (form[:cut] in likely or form[cut:] in likely) and form[:cut] in numbers and form[cut:] in numbers
        ]
        wholes, places, left, right = np.array(cuts, np.int64).reshape(-1, 4).T
        firsts = index.tokens_of(left)
        firsts = firsts[index.adjoin(firsts)]
        neighbours, wanted = np.sort(index.ids[firsts] << 32 | index.ids[firsts + 1]), left << 32 | right
        apart = np.searchsorted(neighbours, wanted, side="right") - np.searchsorted(neighbours, wanted)
        sides = np.array([[likely.get(index.forms[n], 0) for n in side] for side in (left, right)]).reshape(2, -1)
        probabilities = sides.max(axis=0) * apart / (apart + index.counts[wholes] + JOIN_SMOOTHING)
        best = np.zeros(len(index.forms), np.int64)
        order = np.argsort(probabilities, kind="stable")
        best[wholes[order]] = order
        tokens = index.tokens_of(wholes[probabilities >= MIN_PROBABILITY])
        own, starts, ends = best[index.ids[tokens]], index.starts[tokens], index.ends[tokens]
        cut = starts + np.array(list(map(_place, index.between(starts, ends), places[own].tolist())), np.int64)
        is_first = (sides[0] >= sides[1])[own]
        starts, ends = np.where(is_first, starts, cut), np.where(is_first, cut, ends)
        return ScoredSpans.of(starts, ends, probabilities[own], "written joined")


def _place(written: str, letters: int) -> int:
    """Where the first letters of its folded form end, in a word that may be decomposed or hold brackets."""
    if written.isalpha():
        return letters
    return max(size for size in range(len(written)) if len(fold(written[:size])) <= letters)
