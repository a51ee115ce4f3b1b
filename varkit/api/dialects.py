"""How the spelling of a corpus differs from place to place."""

from collections.abc import Sequence

from varkit.batch.tagging import with_lemmas
from varkit.corpus.labels import field_name
from varkit.dialects.distances import MAX_CLUSTERS
from varkit.dialects.survey import Dialects, Survey, select_places
from varkit.engine.variants.tables import RuleSource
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
    transcription: RuleSource | None = None,
) -> Dialects:
    """Telling features, profiles, distances and clusters of the places, with traces of `rules` and `words`.

    By default, the signs of rules/transcription.tsv that some place lacks are no evidence. A `transcription` table
    that you give applies in full, and `none` keeps every sign. Traces always count what is written.
    """
    require_choice("compare", compare, ("variants", "rules"))
    require_range("top", top, 1)
    documents, field = list(with_lemmas(as_corpus(corpus), tagger)), field_name(label)
    labels = select_places(documents, field, min_documents)
    require_range("clusters", clusters, 1, min(MAX_CLUSTERS, len(set(filter(None, labels)))))
    traced = (list(dict.fromkeys([items] if isinstance(items, str) else items)) for items in (rules, words))
    survey = Survey(documents, field, labels, groups, name_tags, transcription)
    return survey.dialects(compare.removesuffix("s"), clusters, top, *traced)
