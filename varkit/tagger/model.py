"""The default tagger: readings from the lexicon and the engine, chosen by a combination of models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np

from varkit.arrays import Array, batches_up_to, distinct
from varkit.learn.ranker import Ranker
from varkit.tagger.analyses import Analyses
from varkit.tagger.candidates.lemmas import SOURCES
from varkit.tagger.candidates.proposer import Proposer
from varkit.tagger.capitals import Capitals
from varkit.tagger.combination import Round
from varkit.tagger.context.neighbourhoods import Neighbourhoods
from varkit.tagger.context.network import Network
from varkit.tagger.neural.model import NeuralTagger
from varkit.tagger.parts.linking import proposed_links, with_links
from varkit.tagger.vocabulary import Scored, Vocabulary

MAX_CACHED_FORMS = 200_000  # beyond the forms of one slab; each takes about a kilobyte
SLAB = 40_000  # words that are read at once, which bounds the memory
_IN_USE = Lock()  # a vocabulary grows while it is read


@dataclass(frozen=True)
class TrainedTagger:
    """`linker` is None if the corpus had no words in several parts, and `neural` unless it joins the combination."""

    proposer: Proposer
    network: Network
    neighbourhoods: Neighbourhoods
    capitals: Capitals
    combiner: Ranker
    linker: Ranker | None
    neural: NeuralTagger | None

    @cached_property
    def _vocabularies(self) -> dict[tuple[str, ...], Vocabulary]:
        return {}

    def _vocabulary(self, sources: Sequence[str]) -> Vocabulary:
        if sum(map(len, self._vocabularies.values())) > MAX_CACHED_FORMS:
            self._vocabularies.clear()
        if tuple(sources) not in self._vocabularies:
            self._vocabularies[tuple(sources)] = Vocabulary(self.proposer, self.network, sources)
        return self._vocabularies[tuple(sources)]

    def with_rankers(self, combiner: Ranker, linker: Ranker | None) -> "TrainedTagger":
        """What has been worked out about forms does not depend on these, and is kept."""
        made = replace(self, combiner=combiner, linker=linker)
        made._vocabularies.update(self._vocabularies)
        return made

    def read(self, texts: Sequence[Sequence[str]], sources: Sequence[str] = SOURCES) -> Round:
        return Round(self._vocabulary(sources), texts)

    def evidence(self, read: Round) -> Array:
        return read.evidence(self.neighbourhoods, self.neural.analyse(read.texts) if self.neural else None)

    def opinions(self, texts: Sequence[Sequence[str]], words: Array) -> Array:
        """The evidence for the likeliest reading of each of these words."""
        with _IN_USE:
            read = self.read(texts)
            return read.evidence(self.neighbourhoods, None, read.best[words])

    def analyse(self, texts: Sequence[Sequence[str]], sources: Sequence[str] = SOURCES) -> Analyses:
        """`sources` are those of candidates that may be used."""
        with _IN_USE:
            return Analyses.joined([self._analysed(slab, sources) for slab in _slabs(texts)])

    def _analysed(self, texts: Sequence[Sequence[str]], sources: Sequence[str]) -> Analyses:
        read, wholes = self.read(texts, sources), None
        probabilities = self.combiner.probabilities(self.evidence(read), read.scored.rows)
        scored = read.scored._replace(probabilities=np.maximum(probabilities, 1e-6))
        if self.linker and (links := proposed_links(read)):
            probabilities = self.linker.probabilities(links.evidence, links.rows)
            scored, wholes = with_links(scored, links, probabilities, read.vocabulary.kinds)
        return self._named(scored, read.vocabulary, wholes)

    def _named(self, scored: Scored, vocabulary: Vocabulary, wholes: Array | None) -> Analyses:
        tags = vocabulary.tags.rows[scored.readings]
        used, lemmas = distinct(2 * vocabulary.lemmas.rows[scored.readings] + self.capitals.naming[tags])
        names = vocabulary.capitalised.get(
            used.tolist(), lambda new: [self.capitals.written(vocabulary.lemma_names[n >> 1], bool(n & 1)) for n in new]
        )
        return Analyses(
            self.proposer.lexicon.tags, names, scored.rows, tags, lemmas, scored.probabilities, wholes
        ).ranked()


def _slabs(texts: Sequence[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    stretches = (text[start : start + SLAB] for text in texts for start in range(0, len(text), SLAB))
    return batches_up_to(stretches, SLAB, len)
