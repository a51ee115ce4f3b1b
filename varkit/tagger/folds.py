"""Jackknifing: each fold of a corpus is read with the lexicon of the others, so training meets unknown words too."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from varkit.arrays import Array, Item, numbered, picked
from varkit.corpus.document import Word
from varkit.learn.folds import interleaved_folds
from varkit.learn.ranker import Ranker, RankingExamples
from varkit.tagger.candidates.lemmas import LEMMA_FEATURES, LemmaBatches
from varkit.tagger.candidates.lexicon import LexiconEntry, folded, folded_lemma
from varkit.tagger.candidates.proposer import CandidateSources, likely_lemmas
from varkit.tagger.candidates.tags import TAG_FEATURES
from varkit.tagger.linking import PartGroup, groups_in

FOLDS, STRETCHES = 8, 3  # long stretches, as words come in bursts
MAX_RANKED_FORMS = 12_000
LEMMA_OFFSET, LEMMA_HIDDEN, LEMMA_STEPS = -6, 64, 2000
TAG_OFFSET, TAG_HIDDEN, TAG_STEPS = 20, 24, 600


@dataclass
class TaggerFold:
    texts: list[Sequence[Word]]

    @cached_property
    def words(self) -> list[Word]:
        return list(chain.from_iterable(self.texts))

    @cached_property
    def groups(self) -> list[PartGroup]:
        return list(groups_in(self.words))

    @cached_property
    def forms(self) -> tuple[list[str], Array]:
        """The distinct folded forms, and each word's."""
        written, places = numbered([word.form for word in self.words])
        forms, numbers = numbered(list(map(folded, written)))
        return forms, numbers[places]

    @cached_property
    def entries(self) -> Counter[LexiconEntry]:
        """A word in parts has an entry for each part, and one for them all."""
        words, forms = self.words, picked(*self.forms)
        parts = {place for group in self.groups for place in group}
        entries = Counter(
            LexiconEntry(form, word.lemma, word.tag, word.is_part or place in parts)
            for place, (form, word) in enumerate(zip(forms, words, strict=True))
        )
        entries.update(
            LexiconEntry(folded("".join(forms[n] for n in group)), words[group[-1]].lemma, words[group[-1]].tag)
            for group in self.groups
        )
        return entries

    @cached_property
    def gold_counts(self) -> Counter[tuple[int, str, str]]:
        """How often each form, by its number, has each folded lemma and tag."""
        counted = Counter(zip(self.forms[1].tolist(), [(word.lemma, word.tag) for word in self.words], strict=True))
        gold_counts: Counter[tuple[int, str, str]] = Counter()
        for (form, (lemma, tag)), count in counted.items():
            gold_counts[form, folded_lemma(lemma), tag] += count
        return gold_counts


def in_folds(items: Sequence[Item]) -> list[list[Sequence[Item]]]:
    return interleaved_folds(items, FOLDS, STRETCHES)[::-1]


def fit_rankers(
    folds: Sequence[TaggerFold], sources: Sequence[CandidateSources], found: Sequence[LemmaBatches]
) -> tuple[Ranker, Ranker]:
    """The ranker of lemmas, and that of tags with lemmas."""
    examples = []
    for fold, batches in zip(folds, found, strict=True):
        right: Counter[tuple[int, str]] = Counter()
        for (form, lemma, _), count in fold.gold_counts.items():
            right[form, lemma] += count
        tokens = np.bincount(fold.forms[1])
        for batch, lemmas in batches:
            counts = np.array(
                [right.get(pair, 0) for pair in zip(batch[lemmas.rows].tolist(), lemmas.words, strict=True)]
            )
            examples.append(_examples(lemmas.features, lemmas.rows, counts, tokens[batch]))
    lemma_ranker = Ranker.starting_from(LEMMA_FEATURES.values(), LEMMA_OFFSET, LEMMA_HIDDEN)
    lemma_ranker, examples = lemma_ranker.fitted_to_batches(examples, LEMMA_STEPS), []
    share = MAX_RANKED_FORMS / sum(len(fold.forms[0]) for fold in folds)
    for fold, own, batches in zip(folds, sources, found, strict=True):
        lexicon, gold_counts = own.lemmas.lexicon, fold.gold_counts
        for batch, proposed in batches:
            forms = picked(fold.forms[0], batch)
            sampled = np.random.default_rng(0).random(len(batch)) < share
            if not sampled.any():
                continue
            sample = proposed.only(np.flatnonzero(sampled[proposed.rows]))
            lemmas, probabilities, _ = likely_lemmas(sample, lemma_ranker)
            owners, tags, features = own.tags.propose(forms, lexicon.forms.find(forms), lemmas, probabilities)
            rows = lemmas.rows[owners]
            readings = zip(batch[rows].tolist(), picked(lemmas.words, owners), picked(lexicon.tags, tags), strict=True)
            counts = np.array([gold_counts.get(reading, 0) for reading in readings])
            examples.append(_examples(features, rows, counts, np.bincount(rows, counts, len(batch))))
    tag_ranker = Ranker.starting_from(TAG_FEATURES.values(), TAG_OFFSET, TAG_HIDDEN)
    return lemma_ranker, tag_ranker.fitted_to_batches(examples, TAG_STEPS)


def _examples(features: Array, rows: Array, counts: Array, totals: Array) -> RankingExamples:
    """Forms with no tokens in `totals` are left out."""
    kept = totals[rows] > 0
    return features[kept], rows[kept], counts[kept] / totals[rows[kept]], np.sqrt(totals[totals > 0])
