"""Each form's likely readings before its context is looked at."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, picked
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.character_model import CharacterModel, aligned_units
from varkit.engine.matching.matcher import is_matchable
from varkit.learn.counts import ConditionalCounts, grouped_top_k
from varkit.learn.hashing import joint_hash
from varkit.learn.ranker import Ranker
from varkit.learn.softmax import NO_NULL, grouped_softmax
from varkit.tagger.candidates.analogies import Analogies
from varkit.tagger.candidates.lemmas import SOURCES, LemmaBatches, LemmaCandidates, LemmaSources, shapes
from varkit.tagger.candidates.lexicon import ExpandedLexicon, Lexicon
from varkit.tagger.candidates.tags import TagSources

MAX_LEMMAS, MIN_LEMMA_ODDS = 6, 0.002  # against the best rival
MAX_READINGS, MIN_READING_ODDS = 40, 0.001


class Proposals(NamedTuple):
    """A row for each form and reading, by form, likeliest first. `lemmas` are places in `words`, and `priors` log
    probabilities. `coverage` (forms,) is the probability that a form's lemma is among them, and `counts` its tokens."""

    rows: Array
    tags: Array
    lemmas: Array
    priors: Array
    words: list[str]
    coverage: Array
    counts: Array


@dataclass(frozen=True)
class CandidateSources:
    """The candidate generators: all that is counted from a lexicon."""

    lemmas: LemmaSources
    tags: TagSources

    @classmethod
    def fit(cls, lexicon: Lexicon, expansion: ExpandedLexicon, costs: EditCosts) -> "CandidateSources":
        """`costs` are those of turning forms into lemmas."""
        analogies, kinds = Analogies.fit(lexicon)
        speller = CharacterModel.fit(costs, aligned_units(costs, *spelled_pairs(lexicon)))
        by_shape = ConditionalCounts.of(
            joint_hash(shapes(lexicon.forms.words))[lexicon.pairs.forms], lexicon.pairs.lemmas, None, 1
        )
        lemmas = LemmaSources(lexicon, expansion.within(lexicon), expansion.costs, analogies, speller, by_shape)
        return cls(lemmas, TagSources.fit(lexicon, kinds))


def spelled_pairs(lexicon: Lexicon) -> tuple[list[str], list[str]]:
    """The forms and lemmas that the character model learns from."""
    whole = np.flatnonzero(lexicon.pairs.whole)
    forms, lemmas = lexicon.pairs.forms[whole], lexicon.pairs.lemmas[whole]
    pairs = zip(picked(lexicon.forms.words, forms), picked(lexicon.lemmas.words, lemmas), strict=True)
    usable = [pair for pair in pairs if all(map(is_matchable, pair))] or [("a", "a")]
    return [form for form, _ in usable], [lemma for _, lemma in usable]


def likely_lemmas(found: LemmaCandidates, ranker: Ranker) -> tuple[LemmaCandidates, Array, Array]:
    """Those worth a look at their tags, their probabilities, and the sum of these for each form."""
    probabilities = ranker.probabilities(found.features, found.rows)
    kept = grouped_top_k(found.rows, probabilities, MAX_LEMMAS, MIN_LEMMA_ODDS)
    return found.only(kept), probabilities[kept], np.bincount(found.rows[kept], probabilities[kept])


@dataclass(frozen=True)
class Proposer:
    sources: CandidateSources
    lemma_ranker: Ranker
    tag_ranker: Ranker

    @property
    def lexicon(self) -> Lexicon:
        return self.sources.lemmas.lexicon

    def propose(self, forms: Sequence[str], sources: Collection[str] = SOURCES) -> Proposals:
        """For distinct folded forms."""
        return self.with_tags(forms, self.sources.lemmas.propose_batches(forms, sources))

    def with_tags(self, forms: Sequence[str], batches: LemmaBatches) -> Proposals:
        """From the lemmas of each batch of forms."""
        parts, words, coverage = [], list[str](), np.zeros(len(forms), np.float32)
        numbers = self.lexicon.forms.find(forms)
        for batch, proposed in batches:
            lemmas, probabilities, coverage[batch] = likely_lemmas(proposed, self.lemma_ranker)
            owners, tags, features = self.sources.tags.propose(
                picked(forms, batch), numbers[batch], lemmas, probabilities
            )
            rows = lemmas.rows[owners]
            priors = grouped_softmax(self.tag_ranker.exact_scores(features), rows, NO_NULL)
            kept = grouped_top_k(rows, priors, MAX_READINGS, MIN_READING_ODDS)
            parts.append((batch[rows[kept]], tags[kept], owners[kept] + len(words), np.log(priors[kept])))
            words += lemmas.words
        columns = list(map(np.concatenate, zip(*parts, strict=True)))
        order = np.argsort(columns[0], kind="stable")
        rows, tags, lemma_places, priors = (column[order] for column in columns)
        return Proposals(rows, tags, lemma_places, priors, words, coverage, self.lexicon.form_counts[numbers])
