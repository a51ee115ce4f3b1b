"""How the spelling of a corpus differs from place to place."""

from collections.abc import Sequence

from varkit.batch.tagging import with_lemmas
from varkit.corpus.groups import year_of
from varkit.corpus.labels import field_name
from varkit.corpus.stream import WordStream
from varkit.dialects import choices
from varkit.dialects.distances import MOST_CLUSTERS
from varkit.dialects.survey import Dialects, Survey, _surveyed
from varkit.dialects.traces import _rule_trace, _word_trace
from varkit.engine.variants.tables import corpus_rules
from varkit.errors import require_choice, require_range
from varkit.formats.arguments import Source, as_corpus
from varkit.models.tagger import TaggerSource


def dialects(
    corpus: Source,
    *,
    label: str = "place",
    compare: str = "variants",
    clusters: int | None = None,
    rules: str | Sequence[str] = (),
    words: str | Sequence[str] = (),
    top: int = 5,
    min_documents: int = 5,
    groups: str = "auto",
    name_tags: Sequence[str] = (),
    tagger: TaggerSource | None = None,
) -> Dialects:
    """Telling features, profiles, distances and clusters of the places, with traces of `rules` and `words`."""
    require_choice("compare", compare, ("variants", "rules"))
    require_range("top", top, 1)
    documents, field = list(with_lemmas(as_corpus(corpus), tagger)), field_name(label)
    labels = _surveyed(documents, field, min_documents)
    most = min(MOST_CLUSTERS, len(set(filter(None, labels))))
    require_range("clusters", clusters, 1, most)
    # Lists from the lemmas of some places would lack the spellings of the others.
    complete = all(document.has_lemmas for document, place in zip(documents, labels, strict=True) if place)
    stream = WordStream.of(documents)
    engine = corpus_rules(stream, "spelling" if groups == "auto" and not complete else groups, name_tags, 2, None)
    survey = Survey(stream, field, labels, [year_of(document) for document in documents], name_tags)
    found, by_rule = choices.rules(stream, engine)
    traces = [_rule_trace(survey, rule, found, by_rule) for rule in _listed(rules)]
    traces += [_word_trace(survey, word, engine) for word in _listed(words)]
    kinds = {"trigram": choices.trigrams(stream, engine), "variant": choices.variants(stream, engine), "rule": by_rule}
    return survey.dialects(kinds, compare.removesuffix("s"), clusters, top, traces)


def _listed(items: str | Sequence[str]) -> list[str]:
    return list(dict.fromkeys([items] if isinstance(items, str) else items))
