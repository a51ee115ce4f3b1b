"""A concordance in which one word finds all its spellings."""

from typing import TYPE_CHECKING

from varkit.errors import counted, require_choice, require_range
from varkit.formats.arguments import Source, as_corpus, report_read
from varkit.progress import notes
from varkit.search.finders import SearchModel, finder_for
from varkit.search.query import READ_AS, Literally, search_for, words_of_query
from varkit.search.results import Concordance
from varkit.search.text import Text

if TYPE_CHECKING:
    pass

DEFAULT_THRESHOLD = 0.5
WORTH_MENTIONING = 0.1


def search(
    query: str,
    corpus: Source,
    model: "SearchModel | None" = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    read_as: str = "auto",
    context: int = 5,
    thorough: bool = False,
) -> Concordance:
    """Every place where the corpus has the query's word or phrase, in any spelling.

    The query is a lemma, a modern word or a spelling, and `read_as` may say which. `model` is a tagger or a
    normaliser; without one, the corpus's own lemmas are used, or else the spellings alone. A hit is at least as sure
    as `threshold`, and has `context` words on either side. A `thorough` search takes no short cuts in a large corpus.
    """
    require_choice("read_as", read_as, READ_AS)
    require_range("threshold", threshold, 0, 1)
    require_range("context", context, 0)
    words_of_query(query)
    text = Text(list(as_corpus(corpus)))
    report_read(len(text.documents), len(text))
    finder = Literally(text) if read_as == "literal" else finder_for(text, model, thorough=thorough)
    understood, found = search_for(query, text, finder, read_as)
    for account in understood:
        notes.info(account)
    sure = found.probabilities.round(3) >= threshold
    doubtful = int((found.probabilities[~sure] >= WORTH_MENTIONING).sum())
    result = Concordance(query, understood, doubtful, text, found.only(sure), context)
    tally = f"{counted(len(result), 'hit')} in {counted(len(result.spellings()), 'spelling')}" if result else "nothing"
    notes.info(f"Found {tally}." + f" --threshold {WORTH_MENTIONING} would add {doubtful:,}." * bool(doubtful))
    return result
