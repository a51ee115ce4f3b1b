"""A first look at who wrote what, with no model."""

from varkit.classify.domain import MIN_WORDS
from varkit.classify.methods.catalogue import AUTHORS, SCRIBES
from varkit.classify.methods.stylometry import FREQUENT_WORDS
from varkit.classify.training import groups_of
from varkit.classify.writers.styles import Styles, styles
from varkit.corpus.labels import field_name, unify
from varkit.corpus.stream import WordStream
from varkit.errors import InputError, UsageError, require_range, some
from varkit.formats.arguments import Source, as_corpus, report_read
from varkit.progress import notes

MOST_FREQUENT = 5000


def writers(
    corpus: Source,
    *,
    label: str | None = None,
    group_by: str | None = None,
    frequent: int = FREQUENT_WORDS,
    sample: int | None = None,
) -> Styles:
    """Vocabulary richness, principal components of the `frequent` words, and Burrows's Delta to each writer.

    Richness is of the first `sample` words, by default as many as the shortest text has.
    """
    require_range("frequent", frequent, 2, MOST_FREQUENT)
    require_range("sample", sample, MIN_WORDS)
    stream = WordStream.of(as_corpus(corpus))
    report_read(len(stream), len(stream.ids))
    least = sample or MIN_WORDS
    if short := [d.id for d, length in zip(stream.documents, stream.lengths, strict=True) if length < least]:
        notes.warning(f"Left out, with under {least:,} words: {some(short)}.")
        stream = stream.select((stream.lengths >= least).nonzero()[0])
    if not len(stream):
        raise InputError(f"No text has {least:,} words.")
    documents = stream.documents
    present = [name for name in sorted(SCRIBES | AUTHORS) if any(d.label(name) for d in documents)]
    if not label and len(present) > 1:
        raise UsageError(f"The texts have the fields {' and '.join(present)}. Choose one with --label.")
    field = field_name(label) if label else next(iter(present), "writer")
    names = unify([document.label(field) for document in documents])
    if label and not any(names):
        raise InputError(f"No document has a {field}. Add that column to the metadata, or leave out --label.")
    groups = groups_of(documents, group_by, [field]) or stream.fingerprints()
    result = styles(stream, field, names, groups, frequent, sample or int(stream.lengths.min()))
    if alone := sorted({text.writer for text in result.texts if text.writer and not text.is_tested}):
        notes.warning(f"With no other text or group to compare with, these cannot be their own nearest: {some(alone)}.")
    return result
