"""The tags that a form may have with each of its lemmas: those that the lexicon has under the same conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.learn.counts import ConditionalCounts
from varkit.learn.hashing import AffixHashes, hashes, joint_hash
from varkit.tagger.candidates.lemmas import COLUMN, Lemmas, shapes
from varkit.tagger.candidates.lexicon import Lexicon

# Each condition with the most tags that it offers, its weight before training, and whether it counts tokens or forms.
CONDITIONS = {
    "form and lemma": (200, 3.0, True),
    "form": (12, 0.5, True),
    "nearest form and lemma": (12, 1.0, True),
    "lemma": (16, 0.5, True),
    "lemma and last letter": (12, 0.7, True),
    "kind of lemma and ending": (16, 0.7, False),
    "both endings": (10, 0.5, False),
    "long ending": (8, 0.3, False),
    "shape": (14, 0.3, False),
    "analogy": (8, 0.7, False),
}
LEMMA_SIGNS = [COLUMN[name] for name in ("form count", "unseen", "listed", "nearness", "analogy", "whole")]
WEIGHTS = np.array(
    [*(w for _, w, _ in CONDITIONS.values()), *np.zeros(len(CONDITIONS)), 3, *np.zeros(len(LEMMA_SIGNS))], np.float32
)
RARE = 10  # forms that are commoner say little about unknown ones
FLOOR = 0.004


class Tags(NamedTuple):
    """A row for each row of lemmas and tag."""

    owners: Array
    tags: Array
    evidence: Array


@dataclass(frozen=True)
class TagSources:
    """`usual` has the commonest tag of each lemma."""

    tallies: list[ConditionalCounts]
    usual: Array

    @classmethod
    def fit(cls, lexicon: Lexicon, kinds: Sequence[tuple[int, str]]) -> "TagSources":
        """`kinds` are the analogies that hold for the lexicon's pairs."""
        pairs, (forms, lemmas, tags, _, counts) = lexicon.pairs, lexicon.entries.T
        usual = np.append(
            ConditionalCounts.of(joint_hash(lemmas), tags, counts, 1).commonest(
                joint_hash(np.arange(lemmas.max() + 1))
            ),
            [-1],
        )
        words = picked(lexicon.lemmas.words, pairs.lemmas)
        own = Lemmas(pairs.forms, words, pairs.lemmas, pairs.counts, pairs.forms, pairs.forms)
        conditions = _conditions(lexicon.forms.words, np.arange(len(lexicon.forms.words)), own, usual)
        tallies, rare = [], lexicon.form_counts[forms] <= max(RARE, np.median(lexicon.form_counts))
        for (name, (most, _, by_tokens)), keys in zip(CONDITIONS.items(), conditions, strict=True):
            if name == "analogy":
                explained = np.array([number for number, _ in kinds], int)
                rows, found, _, _ = ConditionalCounts.of(joint_hash(pairs.of_entries), tags).look_up(
                    joint_hash(explained)
                )
                tallies.append(
                    ConditionalCounts.of(joint_hash(hashes([kind for _, kind in kinds]))[rows], found, None, most)
                )
            elif by_tokens:
                tallies.append(ConditionalCounts.of(keys[pairs.of_entries], tags, counts, most))
            else:
                tallies.append(ConditionalCounts.of(keys[pairs.of_entries][rare], tags[rare], None, most))
        # Any form has a tag then, also one of a shape that was never met.
        return cls([*tallies, ConditionalCounts.of(joint_hash(np.zeros(rare.sum())), tags[rare], None, 6)], usual)

    def propose(self, forms: Sequence[str], numbers: Array, lemmas: Lemmas, probabilities: Array) -> Tags:
        """`numbers` are the forms' in the lexicon, and `probabilities` the lemmas' probabilities."""
        conditions = _conditions(forms, numbers, lemmas, self.usual)
        found = [tally.look_up(keys) for tally, keys in zip(self.tallies, conditions, strict=False)]
        lost = np.flatnonzero(sum(totals for *_, totals in found) == 0)
        rows, tags, *_ = self.tallies[-1].look_up(joint_hash(np.zeros(len(lost))))
        offered = [*(rows << 16 | tags for rows, tags, *_ in found), lost[rows] << 16 | tags]
        pairs, places = distinct(np.concatenate(offered))
        owners, tags = np.divmod(pairs, 1 << 16)
        about = [*(np.log1p(totals) / 3 for *_, totals in found), np.log(probabilities + 1e-6) / 3]
        of_lemmas = np.zeros((len(probabilities), len(WEIGHTS)), np.float32)
        of_lemmas[:, len(CONDITIONS) :] = np.column_stack([*about, lemmas.evidence[:, LEMMA_SIGNS]])
        evidence = of_lemmas.take(owners, axis=0)
        for column, (own, (rows, _, counts, totals)) in enumerate(
            zip(np.split(places, np.cumsum(list(map(len, offered)))), found, strict=False)
        ):
            evidence[own, column] = np.log1p(counts / (totals[rows] + 0.5) / FLOOR) / 3
        return Tags(owners, tags, evidence)


def _conditions(forms: Sequence[str], numbers: Array, lemmas: Lemmas, usual: Array) -> list[Array]:
    rows, lemma = lemmas.rows, lemmas.numbers
    written, words = AffixHashes(forms), AffixHashes(lemmas.words)
    one, two, four = (written.last(size)[rows] for size in (1, 2, 4))
    joins = np.array([word.count("+") for word in lemmas.words], int)
    prefixed = written.first(2)[rows] != words.first(2)
    return [
        joint_hash(numbers[rows], lemma),
        joint_hash(numbers[rows]),
        joint_hash(lemmas.nearest, lemma),
        joint_hash(lemma),
        joint_hash(lemma, one),
        joint_hash(usual[lemma], two, prefixed),
        joint_hash(two, words.last(2), joins, prefixed),
        joint_hash(four, joins),
        joint_hash(shapes(forms)[rows], one, joins),
        lemmas.kinds.clip(min=0),
    ]
