"""The models' opinions of each reading side by side, for a ranker to weigh."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from varkit.engine.arrays import Array, cheapest, distinct, hashes, lengths, numbered, picked
from varkit.tagger import neighbourhoods
from varkit.tagger.analyses import Analyses
from varkit.tagger.lexicon import folded_lemma
from varkit.tagger.neighbourhoods import Neighbourhoods
from varkit.tagger.tallies import Counts, greatest, joint
from varkit.tagger.vocabulary import Scored, Vocabulary

MIN_ODDS = 0.002
# The network, the form alone, the lemma's trust, count and unknown, lemma count and unknown, a lone reading,
# the neural method's tag and lemma; then the neighbourhoods.
WEIGHTS = np.array([2.4, 0.15, 1, 0, 0, 0, 0, 0, 0, 0, *(2 * neighbourhoods.WEIGHTS)], np.float32)
OFFSET = 3.0


@dataclass
class Round:
    """One reading of some texts by the network."""

    vocabulary: Vocabulary
    texts: Sequence[Sequence[str]]

    def __post_init__(self) -> None:
        self.sizes = lengths(self.texts)
        self.written, self.words = numbered(list(chain.from_iterable(self.texts)))
        forms, vectors = self.vocabulary.look_up(self.written)
        self.forms = forms[self.words]
        self.states = self.vocabulary.network.read(vectors, self.words, self.sizes)

    @cached_property
    def scored(self) -> Scored:
        return self.vocabulary.scored(self.forms, self.states, MIN_ODDS)

    @cached_property
    def best(self) -> Array:
        """Each word's likeliest row of `scored`."""
        return cheapest(self.scored.rows, -200 * self.scored.chances, 1)

    def evidence(self, counted: Neighbourhoods, other: Analyses | None) -> Array:
        """For each row of `scored`. `other` is a further method's opinion."""
        vocabulary, (rows, readings, chances) = self.vocabulary, self.scored
        lemmas, forms = vocabulary.lemmas.rows[readings], self.forms[rows]
        own = np.stack([vocabulary.tag_hashes[vocabulary.tags.rows[readings]], vocabulary.lemma_hashes.rows[lemmas]])
        form_counts, lemma_counts = vocabulary.counts.rows[forms], vocabulary.lemma_counts.rows[lemmas]
        signs = np.zeros((len(WEIGHTS), len(rows)), np.float32)
        signs[0] = np.log(chances) / 3
        signs[1] = vocabulary.priors.rows[readings] / 3
        signs[2] = _log_odds(vocabulary.trust.rows[forms]) / 3
        signs[3], signs[4] = np.log1p(form_counts) / 4, form_counts == 0
        signs[5], signs[6] = np.log1p(lemma_counts) / 4, lemma_counts == 0
        signs[7] = _log_odds(greatest(chances, rows)) / 3
        if other is not None:
            signs[8:10] = _opinion(other, rows, own)
        signs[10:] = counted.evidence(own[:, self.best], self.sizes, rows, own).T / 2
        return signs.T

    def are_right(self, rows: Array, readings: Array, tags: Sequence[str], lemmas: Sequence[str]) -> Array:
        """Whether each reading has the tag and the lemma that are given for its word."""
        own_tags = picked(self.vocabulary.proposer.lexicon.tags, self.vocabulary.tags.rows[readings])
        found = zip(own_tags, self.vocabulary.lemma_words(readings), rows.tolist(), strict=True)
        return np.array([tag == tags[row] and lemma == folded_lemma(lemmas[row]) for tag, lemma, row in found], bool)


def _log_odds(chances: Array) -> Array:
    chances = chances.clip(0.002, 0.998)
    return np.log(chances / (1 - chances))


def _opinion(other: Analyses, rows: Array, own: Array) -> list[Array]:
    """How much of its probability the other method gives to each reading's tag, and to its lemma."""
    lemmas, places = distinct(other.lemmas)
    names = [folded_lemma(name) for name in picked(other.lemma_names, lemmas)]
    theirs = hashes(other.tag_names)[other.tags], hashes(names)[places]
    return [
        Counts.of(joint(other.rows, their), 100 * other.chances).logs(joint(rows, ours)) / 3
        for their, ours in zip(theirs, own, strict=True)
    ]
