"""The default tagger: readings from the lexicon and the engine, chosen by a combination of models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np

from varkit.engine.arrays import Array, distinct, picked
from varkit.engine.ranker import Ranker
from varkit.tagger.analyses import Analyses
from varkit.tagger.capitals import Capitals
from varkit.tagger.combination import Round
from varkit.tagger.lemmas import SOURCES
from varkit.tagger.linking import proposed_links, with_links
from varkit.tagger.neighbourhoods import Neighbourhoods
from varkit.tagger.network import Network
from varkit.tagger.neural import NeuralTagger
from varkit.tagger.proposer import Proposer
from varkit.tagger.vocabulary import Scored, Vocabulary

MAX_REMEMBERED_FORMS = 300_000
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

    def read(self, texts: Sequence[Sequence[str]], sources: Sequence[str] = SOURCES) -> Round:
        known = self._vocabularies.get(tuple(sources))
        if known is None or len(known) > MAX_REMEMBERED_FORMS:
            known = self._vocabularies[tuple(sources)] = Vocabulary(self.proposer, self.network, sources)
        return Round(known, texts)

    def evidence(self, read: Round) -> Array:
        return read.evidence(self.neighbourhoods, self.neural.analyse(read.texts) if self.neural else None)

    def opinions(self, texts: Sequence[Sequence[str]], words: Array) -> Array:
        """The evidence for the likeliest reading of each of these words."""
        with _IN_USE:
            read = self.read(texts)
            return read.evidence(self.neighbourhoods, None, read.best[words])

    def analyse(self, texts: Sequence[Sequence[str]], sources: Sequence[str] = SOURCES) -> Analyses:
        """`sources` are those of candidates that may be used."""
        if not any(map(len, texts)):
            return Analyses.of([])
        with _IN_USE:
            read, wholes = self.read(texts, sources), None
            vocabulary = read.vocabulary
            chances = self.combiner.probabilities(self.evidence(read), read.scored.rows)
            scored = read.scored._replace(chances=np.maximum(chances, 1e-6))
            if self.linker and (links := proposed_links(read)):
                chances = self.linker.probabilities(links.evidence, links.rows)
                scored, wholes = with_links(scored, links, chances, vocabulary.kinds)
            return self._named(scored, vocabulary, wholes)

    def _named(self, scored: Scored, vocabulary: Vocabulary, wholes: Array | None) -> Analyses:
        tags = vocabulary.tags.rows[scored.readings]
        used, lemmas = distinct(2 * vocabulary.lemmas.rows[scored.readings] + self.capitals.naming[tags])
        names = list(map(self.capitals.written, picked(vocabulary.lemma_names, used >> 1), (used & 1).tolist()))
        return Analyses(self.proposer.lexicon.tags, names, scored.rows, tags, lemmas, scored.chances, wholes).ranked()
