"""The models' opinions of each reading side by side, for a ranker to weigh."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered, picked, starts_of
from varkit.learn.counts import HashedCounts
from varkit.learn.hashing import hashes, joint_hash
from varkit.tagger.analyses import MAX_READINGS, Analyses
from varkit.tagger.candidates.lexicon import folded_lemma
from varkit.tagger.context import neighbourhoods
from varkit.tagger.context.neighbourhoods import Neighbourhoods, surroundings
from varkit.tagger.vocabulary import Scored, Vocabulary

MIN_ODDS = 0.005
SURE, COMMON = 0.99, 5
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
        (forms, cases), network = self.vocabulary.look_up(self.written), self.vocabulary.network
        self.forms = forms[self.words]
        vectors = self.vocabulary.vectors.rows.take(forms, axis=0) + network.layers.cases.take(cases, axis=0)
        self.states = network.read(vectors, self.words, self.sizes)

    @cached_property
    def scored(self) -> Scored:
        return self.vocabulary.scored(self.forms, self.states, MIN_ODDS, MAX_READINGS)

    @cached_property
    def best(self) -> Array:
        """Each word's likeliest row of `scored`."""
        return starts_of(self.scored.rows)

    def evidence(self, counted: Neighbourhoods, other: Analyses | None, wanted: Array | None = None) -> Array:
        """For each row of `scored`, or those `wanted`. `other` is a further method's opinion."""
        vocabulary, (rows, readings, probabilities) = self.vocabulary, self.scored
        lemmas, top = vocabulary.lemmas.rows.take(readings), probabilities.take(self.best)
        tags = vocabulary.tag_hashes.take(vocabulary.tags.rows.take(readings))
        own = np.stack([tags, vocabulary.lemma_hashes.rows.take(lemmas)])
        around = surroundings(own.take(self.best, axis=1), self.sizes)
        if wanted is not None:
            rows, readings, probabilities, lemmas, own = (a.take(wanted, axis=-1) for a in (*self.scored, lemmas, own))
        forms = self.forms.take(rows)
        form_counts, lemma_counts = vocabulary.counts.rows.take(forms), vocabulary.lemma_counts.rows.take(lemmas)
        signs = np.zeros((len(WEIGHTS), len(rows)), np.float32)
        signs[0] = np.log(probabilities) / 3
        signs[1] = vocabulary.priors.rows.take(readings) / 3
        signs[2] = _log_odds(vocabulary.trust.rows.take(forms)) / 3
        signs[3], signs[4] = np.log1p(form_counts) / 4, form_counts == 0
        signs[5], signs[6] = np.log1p(lemma_counts) / 4, lemma_counts == 0
        signs[7] = _log_odds(top).take(rows) / 3
        if other is not None:
            signs[8:10] = _opinion(other, rows, own)
        # A common form that leaves the network in no doubt needs no second opinion.
        asked = np.flatnonzero((top.take(rows) < SURE) | (form_counts < COMMON))
        signs[10:, asked] = counted.evidence(around.take(rows.take(asked), axis=1), own.take(asked, axis=1)) / 2
        return signs.T

    def are_right(self, rows: Array, readings: Array, tags: Sequence[str], lemmas: Sequence[str]) -> Array:
        """Whether each reading has the tag and the lemma that are given for its word."""
        own_tags = picked(self.vocabulary.proposer.lexicon.tags, self.vocabulary.tags.rows[readings])
        found = zip(own_tags, self.vocabulary.lemma_words(readings), rows.tolist(), strict=True)
        return np.array([tag == tags[row] and lemma == folded_lemma(lemmas[row]) for tag, lemma, row in found], bool)


def _log_odds(probabilities: Array) -> Array:
    probabilities = probabilities.clip(0.002, 0.998)
    return np.log(probabilities / (1 - probabilities))


def _opinion(other: Analyses, rows: Array, own: Array) -> list[Array]:
    """How much of its probability the other method gives to each reading's tag, and to its lemma."""
    lemmas, places = distinct(other.lemmas)
    names = [folded_lemma(name) for name in picked(other.lemma_names, lemmas)]
    theirs = hashes(other.tag_names)[other.tags], hashes(names)[places]
    return [
        HashedCounts.of(joint_hash(other.rows, their), 100 * other.probabilities).logs(joint_hash(rows, ours)) / 3
        for their, ours in zip(theirs, own, strict=True)
    ]
