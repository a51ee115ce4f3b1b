"""A first look at who wrote what, with no model."""

from varkit.classify.methods.stylometry import FREQUENT_WORDS
from varkit.classify.shifts import MIN_WORDS
from varkit.classify.writers import Styles, compare_writers
from varkit.engine.variants.tables import RuleSource
from varkit.engine.variants.transcription import Transcription
from varkit.errors import require_range
from varkit.formats.arguments import Source, as_corpus

MOST_FREQUENT = 5000


def writers(
    corpus: Source,
    *,
    label: str | None = None,
    group_by: str | None = None,
    frequent: int = FREQUENT_WORDS,
    sample: int | None = None,
    transcription: RuleSource | None = None,
) -> Styles:
    """Vocabulary richness, principal components of the `frequent` words, and Burrows's Delta to each writer.

    Richness is of the first `sample` words, by default as many as the shortest text has. Words are read in the
    plain letters of `transcription`: a table of your own, or `none` to read them as written.
    """
    require_range("frequent", frequent, 2, MOST_FREQUENT)
    require_range("sample", sample, MIN_WORDS)
    return compare_writers(as_corpus(corpus), label, group_by, frequent, sample, Transcription.read(transcription))
