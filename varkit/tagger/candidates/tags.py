"""The tags that a form may have with each of its lemmas: those that the lexicon has under the same conditions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.learn.counts import ConditionalCounts
from varkit.learn.hashing import AffixHashes, hashes, joint_hash
from varkit.storage.records import stored_as
from varkit.tagger.candidates.lemmas import COLUMN, LemmaCandidates, shapes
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
FROM_LEMMA = ("form count", "unseen", "listed", "edit score", "analogy", "whole")
TAG_FEATURES = {
    **{name: weight for name, (_, weight, _) in CONDITIONS.items()},
    **{f"{name}: total": 0 for name in CONDITIONS},
    "lemma: probability": 3,
    **{f"lemma: {name}": 0 for name in FROM_LEMMA},
}
RARE = 10  # forms that are commoner say little about unknown ones
FLOOR = 0.004


@stored_as(tables="tallies")
@dataclass(frozen=True)
class TagSources:
    """`tables` has the tags' counts under each of CONDITIONS, and then a back-off. `usual` (lemmas + 1,) has the
    commonest tag of each lemma."""

    tables: list[ConditionalCounts]
    usual: Array

    @classmethod
    def fit(cls, lexicon: Lexicon, kinds: Sequence[tuple[int, str]]) -> "TagSources":
        """`kinds` are the analogies that hold for the lexicon's pairs."""
        pairs, (forms, lemmas, tags, _, counts) = lexicon.pairs, lexicon.entries.T
        commonest = ConditionalCounts.of(joint_hash(lemmas), tags, counts, 1)
        usual = np.append(commonest.look_up(joint_hash(np.arange(lemmas.max() + 1)))[1], [-1])
        words = picked(lexicon.lemmas.words, pairs.lemmas)
        own = LemmaCandidates(pairs.forms, words, pairs.lemmas, pairs.counts, pairs.forms, pairs.forms)
        conditions = _conditions(lexicon.forms.words, np.arange(len(lexicon.forms.words)), own, usual)
        tables, rare = [], lexicon.form_counts[forms] <= max(RARE, np.median(lexicon.form_counts))
        for (name, (most, _, by_tokens)), keys in zip(CONDITIONS.items(), conditions, strict=True):
            if name == "analogy":
                explained = joint_hash(np.array([number for number, _ in kinds], int))
                rows, found, _, _ = ConditionalCounts.of(joint_hash(pairs.of_entries), tags).look_up(explained)
                hashed = joint_hash(hashes([kind for _, kind in kinds]))
                tables.append(ConditionalCounts.of(hashed[rows], found, None, most))
            elif by_tokens:
                tables.append(ConditionalCounts.of(keys[pairs.of_entries], tags, counts, most))
            else:
                tables.append(ConditionalCounts.of(keys[pairs.of_entries][rare], tags[rare], None, most))
        # Any form has a tag then, also one of a shape that was never met.
        return cls([*tables, ConditionalCounts.of(joint_hash(np.zeros(rare.sum())), tags[rare], None, 6)], usual)

    def propose(
        self, forms: Sequence[str], numbers: Array, lemmas: LemmaCandidates, probabilities: Array
    ) -> tuple[Array, Array, Array]:
        """Each candidate's row of `lemmas`, its tag, and its features. `numbers` are the forms' in the lexicon."""
        conditions = _conditions(forms, numbers, lemmas, self.usual)
        found = [table.look_up(keys) for table, keys in zip(self.tables, conditions, strict=False)]
        uncovered = np.flatnonzero(sum(totals for *_, totals in found) == 0)
        rows, tags, *_ = self.tables[-1].look_up(joint_hash(np.zeros(len(uncovered))))
        offered = [*(rows << 16 | tags for rows, tags, *_ in found), uncovered[rows] << 16 | tags]
        pairs, places = distinct(np.concatenate(offered))
        owners, tags = np.divmod(pairs, 1 << 16)
        about = [*(np.log1p(totals) / 3 for *_, totals in found), np.log(probabilities + 1e-6) / 3]
        of_lemmas = np.zeros((len(probabilities), len(TAG_FEATURES)), np.float32)
        copied = lemmas.features[:, [COLUMN[name] for name in FROM_LEMMA]]
        of_lemmas[:, len(CONDITIONS) :] = np.column_stack([*about, copied])
        features = of_lemmas.take(owners, axis=0)
        by_condition = np.split(places, np.cumsum(list(map(len, offered))))
        for column, (own, (rows, _, counts, totals)) in enumerate(zip(by_condition, found, strict=False)):
            features[own, column] = np.log1p(counts / (totals[rows] + 0.5) / FLOOR) / 3
        return owners, tags, features


def _conditions(forms: Sequence[str], numbers: Array, lemmas: LemmaCandidates, usual: Array) -> list[Array]:
    rows, lemma = lemmas.rows, lemmas.numbers
    written, words = AffixHashes(forms), AffixHashes(lemmas.words)
    one, two, four = (written.last(size)[rows] for size in (1, 2, 4))
    clitics = np.array([word.count("+") for word in lemmas.words], int)
    prefixed = written.first(2)[rows] != words.first(2)
    return [
        joint_hash(numbers[rows], lemma),
        joint_hash(numbers[rows]),
        joint_hash(lemmas.nearest, lemma),
        joint_hash(lemma),
        joint_hash(lemma, one),
        joint_hash(usual[lemma], two, prefixed),
        joint_hash(two, words.last(2), clitics, prefixed),
        joint_hash(four, clitics),
        joint_hash(shapes(forms)[rows], one, clitics),
        lemmas.kinds.clip(min=0),
    ]
