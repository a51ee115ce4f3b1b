"""The default tagger: readings from the lexicon and the engine, chosen by a combination of models."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np

from varkit.arrays import Array, batches_up_to, distinct
from varkit.learn.ranker import Ranker
from varkit.storage.records import stored_as
from varkit.tagger.analyses import Analyses, TokenLists
from varkit.tagger.candidates.lemmas import SOURCES
from varkit.tagger.candidates.lexicon import Lexicon, folded_lemma
from varkit.tagger.candidates.proposer import Proposer
from varkit.tagger.combination import EncodedTexts
from varkit.tagger.context.network import ContextNetwork
from varkit.tagger.context.ngrams import ContextNGrams
from varkit.tagger.form_cache import FormCache
from varkit.tagger.linking import proposed_links, with_links
from varkit.tagger.neural.model import NeuralTagger

MAX_CACHED_FORMS = 200_000  # beyond the forms of one batch; each takes about a kilobyte
BATCH_WORDS = 40_000  # words that are read at once, which bounds the memory
_CACHE_LOCK = Lock()  # a form cache grows while it is read


@stored_as(name_tags="naming")
@dataclass(frozen=True)
class Truecaser:
    """The models know lemmas in lower case, and the tag tells *Berg* from *berg*. `name_tags` (tags,) marks those
    whose lemmas mostly have a capital, and the two tables hold the exceptions."""

    name_tags: Array
    names: dict[str, str]
    others: dict[str, str]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Truecaser":
        counts = lexicon.counts()
        votes: Counter[str] = Counter()
        for entry in counts:
            votes[entry.tag] += 1 if entry.lemma != entry.lemma.lower() else -1
        spellings: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for entry, count in counts.items():
            spellings[folded_lemma(entry.lemma), votes[entry.tag] > 0][entry.lemma] += count
        tables: tuple[dict[str, str], dict[str, str]] = {}, {}
        for (lemma, is_name), written in spellings.items():
            if (usual := written.most_common(1)[0][0]) != _by_rule(lemma, is_name):
                tables[not is_name][lemma] = usual
        return cls(np.array([votes[tag] > 0 for tag in lexicon.tags]), *tables)

    def truecased(self, lemma: str, is_name: bool) -> str:
        return (self.names if is_name else self.others).get(lemma) or _by_rule(lemma, is_name)


def _by_rule(lemma: str, is_name: bool) -> str:
    if not is_name:
        return lemma
    clitics, plus, name = lemma.rpartition("+")
    return clitics + plus + name[:1].upper() + name[1:]


@stored_as(ngrams="neighbourhoods", truecaser="capitals")
@dataclass(frozen=True)
class TrainedTagger:
    """`linker` is None if the corpus had no words in several parts, and `neural` unless it joins the combination."""

    proposer: Proposer
    network: ContextNetwork
    ngrams: ContextNGrams
    truecaser: Truecaser
    combiner: Ranker
    linker: Ranker | None
    neural: NeuralTagger | None

    @cached_property
    def _caches(self) -> dict[tuple[str, ...], FormCache]:
        return {}

    def with_rankers(self, combiner: Ranker, linker: Ranker | None) -> "TrainedTagger":
        """The form caches do not depend on these, and are kept."""
        made = replace(self, combiner=combiner, linker=linker)
        made._caches.update(self._caches)
        return made

    def encode(self, texts: TokenLists, sources: Sequence[str] = SOURCES) -> EncodedTexts:
        caches, key = self._caches, tuple(sources)
        if sum(map(len, caches.values())) > MAX_CACHED_FORMS:
            caches.clear()
        if key not in caches:
            caches[key] = FormCache(self.proposer, self.network, sources)
        return EncodedTexts(caches[key], texts)

    def features(self, encoded: EncodedTexts) -> Array:
        return encoded.features(self.ngrams, self.neural.analyse(encoded.texts) if self.neural else None)

    def best_reading_features(self, texts: TokenLists, words: Array) -> Array:
        """(words, features): the combiner's features for the likeliest reading of each of these words."""
        with _CACHE_LOCK:
            encoded = self.encode(texts)
            return encoded.features(self.ngrams, None, encoded.best[words])

    def analyse(self, texts: TokenLists, sources: Sequence[str] = SOURCES) -> Analyses:
        """`sources` are those of candidates that may be used."""
        chunks = (text[start : start + BATCH_WORDS] for text in texts for start in range(0, len(text), BATCH_WORDS))
        batches = batches_up_to(chunks, BATCH_WORDS, len)
        with _CACHE_LOCK:
            return Analyses.joined([self._analyse_batch(batch, sources) for batch in batches])

    def _analyse_batch(self, texts: TokenLists, sources: Sequence[str]) -> Analyses:
        encoded = self.encode(texts, sources)
        cache, wholes = encoded.cache, None
        probabilities = self.combiner.probabilities(self.features(encoded), encoded.scored.rows)
        scored = encoded.scored._replace(probabilities=np.maximum(probabilities, 1e-6))
        if self.linker and (links := proposed_links(encoded)):
            probabilities = self.linker.probabilities(links.features, links.rows)
            scored, wholes = with_links(scored, links, probabilities, cache.reading_keys)
        tags = cache.tags.rows[scored.readings]
        used, lemmas = distinct(2 * cache.lemmas.rows[scored.readings] + self.truecaser.name_tags[tags])
        names = cache.capitalised.get(
            used.tolist(), lambda new: [self.truecaser.truecased(cache.lemma_names[n >> 1], bool(n & 1)) for n in new]
        )
        tag_names = self.proposer.lexicon.tags
        return Analyses(tag_names, names, scored.rows, tags, lemmas, scored.probabilities, wholes).ranked()
