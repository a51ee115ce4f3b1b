"""A corpus as the context network learns from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array, numbered, picked
from varkit.tagger.candidates.lexicon import Lexicon, folded_lemma
from varkit.tagger.candidates.proposer import Proposals
from varkit.tagger.context.features import FeatureBags, cases, form_bags, lemma_keys, tag_bags
from varkit.tagger.folds import TaggerFold
from varkit.tagger.parts.groups import roles_of


@dataclass
class ContextExamples:
    """The folds in a row. `sizes` (forms,) counts each form's candidates, and `tags`, `lemmas` and `priors` are
    (candidates,). `forms`, `cases` and the gold arrays are (words,), and `roles` is (words, roles)."""

    bags: FeatureBags
    sizes: Array
    tags: Array
    lemmas: Array
    priors: Array
    forms: Array
    cases: Array
    gold_tags: Array
    gold_lemmas: Array
    roles: Array
    lemma_keys: Array
    tag_bags: FeatureBags

    @classmethod
    def of(cls, folds: Sequence[TaggerFold], proposals: Sequence[Proposals], lexicon: Lexicon) -> "ContextExamples":
        of_tags, tag_numbers = tag_bags(lexicon.tags), {tag: n for n, tag in enumerate(lexicon.tags)}
        words = [word for fold in folds for word in fold.words]
        offsets = np.cumsum([0, *(len(fold.forms[0]) for fold in folds)])
        bags = [
            form_bags(fold.forms[0], own, of_tags, lexicon.key_rules)
            for fold, own in zip(folds, proposals, strict=True)
        ]
        bags = [own._replace(rows=own.rows + offset) for own, offset in zip(bags, offsets, strict=False)]
        gold, places = numbered([word.lemma for word in words])
        offered = [lemma for own in proposals for lemma in picked(own.words, own.lemmas)]
        names, lemmas = numbered([*map(folded_lemma, gold), *offered])
        return cls(
            FeatureBags(*map(np.concatenate, zip(*bags, strict=True))),
            np.concatenate([np.bincount(own.rows) for own in proposals]),
            np.concatenate([own.tags for own in proposals]),
            lemmas[len(gold) :],
            np.concatenate([own.priors for own in proposals]),
            np.concatenate([fold.forms[1] + offset for fold, offset in zip(folds, offsets, strict=False)]),
            cases([word.form for word in words]),
            np.array([tag_numbers[word.tag] for word in words]),
            lemmas[places],
            np.concatenate([roles_of(fold.groups, len(fold.words)) for fold in folds]),
            lemma_keys(names),
            of_tags,
        )
