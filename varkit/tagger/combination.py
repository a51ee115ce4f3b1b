"""Stacking: what each model says of each reading, as features for the ranker that combines them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered, picked, starts_of
from varkit.learn.counts import HashedCounts
from varkit.learn.hashing import hashes, joint_hash
from varkit.tagger.analyses import MAX_READINGS, Analyses
from varkit.tagger.candidates.lexicon import folded_lemma
from varkit.tagger.context.ngrams import TEMPLATES, ContextNGrams, context_hashes
from varkit.tagger.form_cache import FormCache, ScoredReadings

MIN_ODDS = 0.005
SURE, COMMON = 0.99, 5
# The features, each with its weight before training.
STARTING_WEIGHTS = {
    "network": 2.4, "prior": 0.15, "coverage": 1, "form count": 0, "unseen form": 0, "lemma count": 0,
    "unseen lemma": 0, "best reading": 0, "neural tag": 0, "neural lemma": 0,
    **{name: weight for name, (_, _, weight) in TEMPLATES.items()},
}  # fmt: skip
COLUMN = {name: number for number, name in enumerate(STARTING_WEIGHTS)}
OFFSET = 3.0


class EncodedTexts:
    """Some texts as the context network has encoded them. `words` and `forms` are (words,), `states` (words, units)."""

    def __init__(self, cache: FormCache, texts: Sequence[Sequence[str]]) -> None:
        self.cache, self.texts, self.sizes = cache, texts, lengths(texts)
        self.written, self.words = numbered(list(chain.from_iterable(texts)))
        forms, cases = cache.look_up(self.written)
        self.forms = forms[self.words]
        vectors = cache.vectors.rows.take(forms, axis=0) + cache.network.layers.cases.take(cases, axis=0)
        self.states = cache.network.encode(vectors, self.words, self.sizes)

    @cached_property
    def scored(self) -> ScoredReadings:
        return self.cache.score_readings(self.forms, self.states, MIN_ODDS, MAX_READINGS)

    @cached_property
    def best(self) -> Array:
        """Each word's likeliest row of `scored`."""
        return starts_of(self.scored.rows)

    def features(self, ngrams: ContextNGrams, other: Analyses | None, wanted: Array | None = None) -> Array:
        """(rows, features) for the rows of `scored`, or those `wanted`. `other` is the neural method's output."""
        cache, (rows, readings, probabilities) = self.cache, self.scored
        lemmas, top = cache.lemmas.rows.take(readings), probabilities.take(self.best)
        tags = cache.tag_hashes.take(cache.tags.rows.take(readings))
        own = np.stack([tags, cache.lemma_hashes.rows.take(lemmas)])
        contexts = context_hashes(own.take(self.best, axis=1), self.sizes)
        if wanted is not None:
            rows, readings, probabilities, lemmas, own = (a.take(wanted, axis=-1) for a in (*self.scored, lemmas, own))
        forms = self.forms.take(rows)
        form_counts, lemma_counts = cache.counts.rows.take(forms), cache.lemma_counts.rows.take(lemmas)
        features = np.zeros((len(COLUMN), len(rows)), np.float32)
        named = {
            "network": np.log(probabilities) / 3,
            "prior": cache.priors.rows.take(readings) / 3,
            "coverage": _log_odds(cache.coverage.rows.take(forms)) / 3,
            "form count": np.log1p(form_counts) / 4,
            "unseen form": form_counts == 0,
            "lemma count": np.log1p(lemma_counts) / 4,
            "unseen lemma": lemma_counts == 0,
            "best reading": _log_odds(top).take(rows) / 3,
        }
        if other is not None:
            named["neural tag"], named["neural lemma"] = _marginals(other, rows, own)
        for name, values in named.items():
            features[COLUMN[name]] = values
        # A common form that leaves the network in no doubt needs no n-gram counts.
        asked = np.flatnonzero((top.take(rows) < SURE) | (form_counts < COMMON))
        log_counts = ngrams.log_counts(contexts.take(rows.take(asked), axis=1), own.take(asked, axis=1))
        features[-len(TEMPLATES) :, asked] = log_counts / 2
        return features.T

    def are_right(self, rows: Array, readings: Array, tags: Sequence[str], lemmas: Sequence[str]) -> Array:
        """Whether each reading has the tag and the lemma that are given for its word."""
        own_tags = picked(self.cache.proposer.lexicon.tags, self.cache.tags.rows[readings])
        found = zip(own_tags, self.cache.lemma_words(readings), rows.tolist(), strict=True)
        return np.array([tag == tags[row] and lemma == folded_lemma(lemmas[row]) for tag, lemma, row in found], bool)


def _log_odds(probabilities: Array) -> Array:
    probabilities = probabilities.clip(0.002, 0.998)
    return np.log(probabilities / (1 - probabilities))


def _marginals(other: Analyses, rows: Array, own: Array) -> list[Array]:
    """The other method's marginal probability of each reading's tag, and of its lemma, on a log scale."""
    lemmas, places = distinct(other.lemmas)
    names = [folded_lemma(name) for name in picked(other.lemma_names, lemmas)]
    theirs = hashes(other.tag_names)[other.tags], hashes(names)[places]
    return [
        HashedCounts.of(joint_hash(other.rows, their), 100 * other.probabilities).log_counts(joint_hash(rows, ours)) / 3
        for their, ours in zip(theirs, own, strict=True)
    ]
