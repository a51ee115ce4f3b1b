"""A concordance in which one word finds all its spellings."""

from typing import TYPE_CHECKING

from varkit.errors import require_choice, require_range
from varkit.formats.arguments import Source, as_corpus, report_read
from varkit.search.by_spelling import LiteralFinder
from varkit.search.finders import SearchModel, finder_for
from varkit.search.index import SearchIndex
from varkit.search.query import READ_AS, concordance, words_of_query
from varkit.search.results import Concordance

if TYPE_CHECKING:
    from varkit.engine.variants.tables import RuleSource

DEFAULT_THRESHOLD = 0.5


def search(
    query: str,
    corpus: Source,
    model: "SearchModel | None" = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    read_as: str = "auto",
    context: int = 5,
    thorough: bool = False,
    transcription: "RuleSource | None" = None,
) -> Concordance:
    """Every place where the corpus has the query's word or phrase, in any spelling.

    The query is a lemma, a modern word or a spelling, and `read_as` may say which. `model` is a tagger or a
    normaliser; without one, the corpus's own lemmas are used, or else the spellings alone. A hit is at least as sure
    as `threshold`, and has `context` words on either side. A `thorough` search takes no short cuts in a large corpus.
    Forms that differ only by the `transcription` table are found together: give your own, or `none`.
    """
    require_choice("read_as", read_as, READ_AS)
    require_range("threshold", threshold, 0, 1)
    require_range("context", context, 0)
    words_of_query(query)
    index = SearchIndex(list(as_corpus(corpus)))
    report_read(len(index.documents), len(index))
    if read_as == "literal":
        return concordance(query, index, LiteralFinder(index), read_as, threshold, context)
    finder = finder_for(index, model, thorough=thorough, transcription=transcription)
    return concordance(query, index, finder, read_as, threshold, context)
