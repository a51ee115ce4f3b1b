"""Finding a word without a model, among forms that look alike and stand between the same words."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.tokens import fold
from varkit.engine.variants.word_classes import is_figure
from varkit.learn.softmax import logistic
from varkit.search.finds import Finds, Word
from varkit.search.prefilter import Prefilter
from varkit.search.text import Text

MAX_ALIKE = 1500
COMMONEST = 1500  # forms, which show the corpus's habits of spelling and serve as contexts
STEPS = 3
MIN_PROBABILITY = 0.05
SEED_PROBABILITY = 0.5
DOUBT_APART = 2  # two words must stand apart so many times more than they are joined
PIECE_WEIGHT = 0.25  # a piece that is common on its own speaks against a join


@dataclass(frozen=True)
class BySpelling:
    text: Text

    def is_headword(self, typed: str) -> bool:
        return False

    def understand(self, typed: str, read_as: str) -> Word:
        return Word(fold(typed), (), "a spelling. Its variants are guessed from their letters and contexts: check them")

    def find(self, word: Word) -> Finds:
        return self.like({word.typed: 1.0}, "the query", ())

    def like(self, seeds: Mapping[str, float], reason: str, known: Container[str]) -> Finds:
        """`seeds` are spellings with their chances. Any other form that is `known` is another word."""
        text = self.text
        found = self.variants(seeds, known)
        found |= {form: (probability, reason) for form, probability in seeds.items()}
        present = [form for form in found if form in text.numbers]
        numbers = np.array([text.numbers[form] for form in present], np.int64)
        probabilities, reasons = np.zeros(len(text.forms)), np.empty(len(text.forms), object)
        probabilities[numbers], reasons[numbers] = (
            [found[form][0] for form in present],
            [found[form][1] for form in present],
        )
        tokens = text.tokens_of(numbers)
        own = text.ids[tokens]
        whole = Finds(text.starts[tokens], text.ends[tokens], probabilities[own], reasons[own])
        likely = {form: probability for form, (probability, _) in found.items() if probability >= SEED_PROBABILITY}
        prefilter = Prefilter(text, likely)
        return Finds.together([whole, self._apart(prefilter, likely), self._joined(prefilter, likely, known)])

    def variants(self, seeds: Mapping[str, float], known: Container[str]) -> dict[str, tuple[float, str]]:
        """A form's chance is that of its best chain of links to a seed."""
        forms, pairs, links = self._links(
            {form: probability for form, probability in seeds.items() if probability >= MIN_PROBABILITY}
        )
        sources, targets = np.concatenate([pairs, pairs[:, ::-1]]).T
        links, probabilities = np.tile(links, 2), np.array([seeds.get(form, 0.0) for form in forms])
        is_settled = np.array([form in seeds or form in known for form in forms], bool)
        # A link counts for less if the form has a better one to a word that is known to be another.
        rivals = np.zeros(len(forms))
        np.maximum.at(rivals, targets, links * (is_settled & (probabilities < MIN_PROBABILITY))[sources])
        links = links * ~is_settled[targets] * np.where(rivals[targets] > links, 1 - rivals[targets], 1)
        origins = np.full(len(forms), -1)
        for _ in range(STEPS):
            offered = probabilities[sources] * links
            better = np.flatnonzero(offered > np.maximum(probabilities[targets], MIN_PROBABILITY))
            better = better[np.argsort(offered[better], kind="stable")]  # the best is assigned last
            probabilities[targets[better]], origins[targets[better]] = offered[better], sources[better]
        return {forms[n]: (float(probabilities[n]), f"like {forms[origins[n]]}") for n in np.flatnonzero(origins >= 0)}

    def _links(self, seeds: Mapping[str, float]) -> tuple[list[str], Array, Array]:
        """Some forms, pairs of their numbers, and the chance that each pair is one word."""
        from varkit.corpus.stream import WordStream  # these need SciPy, which a search with a model does not
        from varkit.engine.variants.grouping import candidate_pairs, pair_odds

        text = self.text
        words = {form: probability for form, probability in seeds.items() if not is_figure(form)}
        present = np.array([text.numbers[form] for form in words if form in text.numbers], np.int64)
        commonest = np.argsort(-text.counts, kind="stable")[:COMMONEST]
        taken = distinct(np.concatenate([present, Prefilter(text, words).alike()[:MAX_ALIKE], commonest]))[0]
        taken = taken[text.counts[taken] > 0]
        taken = taken[np.argsort(-text.counts[taken], kind="stable")]
        forms = picked(text.forms, taken)
        forms += sorted(words.keys() - set(forms))
        # All other forms become one, and a seed that the corpus lacks is one token between those.
        numbers, other = np.full(len(text.forms), len(forms)), len(forms)
        numbers[taken] = np.arange(len(taken))
        lacking = [number for own in range(len(taken), len(forms)) for number in (other, own)]
        stream = WordStream.of_ids([*forms, "-"], np.append(numbers[text.ids], [*lacking, other]))
        pairs = candidate_pairs(stream.types, [n for n, form in enumerate(forms) if not is_figure(form)])
        return forms, pairs, logistic(pair_odds(stream, pairs)) if len(pairs) else np.zeros(0)

    def _apart(self, prefilter: Prefilter, likely: Mapping[str, float]) -> Finds:
        """Tokens that together are a spelling, which is the likelier the more often it is written whole."""
        text, (firsts, lasts) = self.text, prefilter.apart()
        starts, ends = text.starts[firsts], text.ends[lasts]
        wholes = ["".join(picked(text.forms, text.ids[a : b + 1])) for a, b in zip(firsts, lasts, strict=True)]
        together = np.array([text.counts[text.numbers[whole]] if whole in text.numbers else 0 for whole in wholes])
        rarest = np.minimum(text.counts[text.ids[firsts]], text.counts[text.ids[lasts]])
        probabilities = (
            np.array([likely.get(whole, 0) for whole in wholes])
            * (together + 1)
            / (together + 1 + PIECE_WEIGHT * rarest)
        )
        return Finds.of(starts, ends, probabilities, "written apart").only(probabilities >= MIN_PROBABILITY)

    def _joined(self, prefilter: Prefilter, likely: Mapping[str, float], known: Container[str]) -> Finds:
        """The word in *vander*, which is the likelier the more often *van der* is written apart."""
        text, numbers = self.text, self.text.numbers
        cuts = [
            (number, cut, numbers[form[:cut]], numbers[form[cut:]])
            for number in prefilter.holding().tolist()
            for form in [text.forms[number]]
            if form not in likely and form not in known
            for cut in range(2, len(form) - 1)
            if (form[:cut] in likely or form[cut:] in likely) and form[:cut] in numbers and form[cut:] in numbers
        ]
        wholes, places, left, right = np.array(cuts, np.int64).reshape(-1, 4).T
        firsts = text.tokens_of(left)
        firsts = firsts[text.adjoin(firsts)]
        neighbours, wanted = np.sort(text.ids[firsts] << 32 | text.ids[firsts + 1]), left << 32 | right
        apart = np.searchsorted(neighbours, wanted, side="right") - np.searchsorted(neighbours, wanted)
        sides = np.array([[likely.get(text.forms[n], 0) for n in side] for side in (left, right)]).reshape(2, -1)
        probabilities = sides.max(axis=0) * apart / (apart + text.counts[wholes] + DOUBT_APART)
        best = np.zeros(len(text.forms), np.int64)
        order = np.argsort(probabilities, kind="stable")
        best[wholes[order]] = order
        tokens = text.tokens_of(wholes[probabilities >= MIN_PROBABILITY])
        own, starts, ends = best[text.ids[tokens]], text.starts[tokens], text.ends[tokens]
        cut = starts + np.array(list(map(_place, text.between(starts, ends), places[own].tolist())), np.int64)
        is_first = (sides[0] >= sides[1])[own]
        starts, ends = np.where(is_first, starts, cut), np.where(is_first, cut, ends)
        return Finds.of(starts, ends, probabilities[own], "written joined")


def _place(written: str, letters: int) -> int:
    """Where the first letters of its folded form end, in a word that may be decomposed or hold brackets."""
    if written.isalpha():
        return letters
    return max(size for size in range(len(written)) if len(fold(written[:size])) <= letters)
