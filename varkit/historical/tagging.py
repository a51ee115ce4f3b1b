"""Running the Historical Tagger over documents."""

from collections.abc import Sequence

from varkit.corpus.dates import parse_date
from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.corpus.tagged import Tagged
from varkit.errors import InputError, UsageError, some
from varkit.formats.arguments import in_batches
from varkit.historical.tagger import HistoricalTagger
from varkit.progress import notes, tracked

BATCH_CHARACTERS = 2_000_000


def default_year(date: str | int | None, *, has_lexicons: bool) -> int | None:
    if date is None:
        return None
    if not has_lexicons:
        raise UsageError("--date chooses among the periods of semantic lexicons. Give --semantic, or leave it out.")
    try:
        parsed = parse_date(str(date))
    except InputError as error:
        raise UsageError(f"--date: {error}") from None
    return parsed.year if parsed else None


def tag_documents(
    documents: Sequence[Document], tagger: HistoricalTagger, year: int | None, *, tokenised: bool, separate: bool
) -> list[Tagged]:
    """`year` is that of the documents without a date. A date that spans years counts as its middle."""
    has_periods = any(sense.first is not None for sense in tagger.senses)
    if undated := [one.id for one in documents if has_periods and not one.date and year is None]:
        notes.warning(f"No date for {some(undated)}, so no senses of a period apply. Give --date, or metadata.")
    results, batches = [], list(in_batches(documents, BATCH_CHARACTERS))
    for batch in tracked(batches, "Texts") if len(batches) > 1 else batches:
        splits = [Split.of(document, tokenised=tokenised) for document in batch]
        years = [document.date.year if has_periods and document.date else year for document in batch]
        texts = tagger.tag(splits if separate else [split._replace(joinable=False) for split in splits], years)
        results += [Tagged(document, text, 0) for document, text in zip(batch, texts, strict=True)]
    return results
