"""A training corpus in folds. Each is read with the lexicon of the others, so training meets unknown words too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from varkit.arrays import Array, Item, batches_by_length, numbered, picked
from varkit.corpus.document import Word
from varkit.learn.folds import interleaved_folds
from varkit.learn.ranker import Ranker
from varkit.tagger.candidates.lemmas import WEIGHTS as LEMMA_WEIGHTS
from varkit.tagger.candidates.lemmas import Lemmas
from varkit.tagger.candidates.lexicon import Entry, folded, folded_lemma
from varkit.tagger.candidates.proposer import BATCH, Sources, likely_lemmas
from varkit.tagger.candidates.tags import WEIGHTS as TAG_WEIGHTS
from varkit.tagger.parts.groups import Group, groups_in

FOLDS, STRETCHES = 8, 3  # long stretches, as words come in bursts
MAX_RANKED_FORMS = 12_000
LEMMA_HIDDEN, LEMMA_STEPS = 64, 2000
TAG_HIDDEN, TAG_STEPS = 24, 600


@dataclass
class Fold:
    texts: list[Sequence[Word]]

    @cached_property
    def words(self) -> list[Word]:
        return list(chain.from_iterable(self.texts))

    @cached_property
    def groups(self) -> list[Group]:
        return list(groups_in(self.words))

    @cached_property
    def forms(self) -> tuple[list[str], Array]:
        """The distinct folded forms, and each word's."""
        written, places = numbered([word.form for word in self.words])
        forms, numbers = numbered(list(map(folded, written)))
        return forms, numbers[places]

    @cached_property
    def entries(self) -> Counter[Entry]:
        """A word in parts has an entry for each part, and one for them all."""
        words, forms = self.words, picked(*self.forms)
        parts = {place for group in self.groups for place in group.places}
        entries = Counter(
            Entry(form, word.lemma, word.tag, word.is_part or place in parts)
            for place, (form, word) in enumerate(zip(forms, words, strict=True))
        )
        entries.update(Entry(g.form(forms), words[g.places[-1]].lemma, words[g.places[-1]].tag) for g in self.groups)
        return entries

    @cached_property
    def answers(self) -> Counter[tuple[int, str, str]]:
        """How often each form, by its number, has each folded lemma and tag."""
        counted = Counter(zip(self.forms[1].tolist(), [(word.lemma, word.tag) for word in self.words], strict=True))
        answers: Counter[tuple[int, str, str]] = Counter()
        for (form, (lemma, tag)), count in counted.items():
            answers[form, folded_lemma(lemma), tag] += count
        return answers


def in_folds(items: Sequence[Item]) -> list[list[Sequence[Item]]]:
    return interleaved_folds(items, FOLDS, STRETCHES)[::-1]


def folds_of(texts: Sequence[Sequence[Word]]) -> list[Fold]:
    return list(map(Fold, in_folds(list(chain.from_iterable(texts)))))


def without(counts: Mapping[Entry, int], fold: Fold) -> Mapping[Entry, int]:
    return (Counter(counts) - fold.entries) or counts


Batches = list[tuple[Array, Lemmas]]


def lemmas_for(fold: Fold, sources: Sources) -> Batches:
    forms = fold.forms[0]
    return [(batch, sources.lemmas.propose(picked(forms, batch))) for batch in batches_by_length(forms, BATCH)]


def fitted_rankers(
    folds: Sequence[Fold], sources: Sequence[Sources], found: Sequence[Batches]
) -> tuple[Ranker, Ranker]:
    """Of lemmas, and of tags with lemmas."""
    examples = _Examples()
    for fold, batches in zip(folds, found, strict=True):
        right: Counter[tuple[int, str]] = Counter()
        for (form, lemma, _), count in fold.answers.items():
            right[form, lemma] += count
        tokens = np.bincount(fold.forms[1])
        for batch, lemmas in batches:
            counts = np.array(
                [right.get(pair, 0) for pair in zip(batch[lemmas.rows].tolist(), lemmas.words, strict=True)]
            )
            examples.add(lemmas.evidence, lemmas.rows, counts, tokens[batch])
    lemma_ranker, examples = examples.fitted(LEMMA_WEIGHTS, -6, LEMMA_HIDDEN, LEMMA_STEPS), _Examples()
    share = MAX_RANKED_FORMS / sum(len(fold.forms[0]) for fold in folds)
    for fold, own, batches in zip(folds, sources, found, strict=True):
        lexicon, answers = own.lemmas.lexicon, fold.answers
        for batch, proposed in batches:
            forms = picked(fold.forms[0], batch)
            sampled = np.random.default_rng(0).random(len(batch)) < share
            if not sampled.any():
                continue
            sample = proposed.only(np.flatnonzero(sampled[proposed.rows]))
            lemmas, probabilities, _ = likely_lemmas(sample, lemma_ranker)
            owners, tags, evidence = own.tags.propose(forms, lexicon.forms.find(forms), lemmas, probabilities)
            rows = lemmas.rows[owners]
            readings = zip(batch[rows].tolist(), picked(lemmas.words, owners), picked(lexicon.tags, tags), strict=True)
            counts = np.array([answers.get(reading, 0) for reading in readings])
            examples.add(evidence, rows, counts, np.bincount(rows, counts, len(batch)))
    return lemma_ranker, examples.fitted(TAG_WEIGHTS, 20, TAG_HIDDEN, TAG_STEPS)


class _Examples:
    def __init__(self) -> None:
        self.parts: list[tuple[Array, Array, Array, Array]] = []
        self.forms = 0

    def add(self, evidence: Array, rows: Array, counts: Array, totals: Array) -> None:
        """Forms with no tokens in `totals` are left out."""
        kept = totals[rows] > 0
        self.parts.append(
            (evidence[kept], rows[kept] + self.forms, counts[kept] / totals[rows[kept]], totals[totals > 0])
        )
        self.forms += len(totals)

    def fitted(self, weights: Array, offset: float, hidden: int, steps: int) -> Ranker:
        evidence, rows, right, totals = map(np.concatenate, zip(*self.parts, strict=True))
        ranker = Ranker.starting_from(weights, offset, hidden)
        return ranker.fitted(evidence, rows, right, np.sqrt(totals), steps) if len(rows) else ranker
