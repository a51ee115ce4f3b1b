"""Documents in groups, by a field or by their time."""

from collections.abc import Sequence

from varkit.corpus.dates import period
from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, unify

PERIOD_YEARS = {"year": 1, "decade": 10, "period": 25, "date": 25, "century": 100}
WIDEST_DATE = 20  # years; a vaguer date would teach more error than it mends


def group_labels(documents: Sequence[Document], by: str, period_years: int | None = None) -> list[str | None]:
    """None for a document whose label is doubtful, or whose date is vaguer than a period."""
    by = field_name(by)
    if by in PERIOD_YEARS and not (by == "period" and any(document.value(by) for document in documents)):
        length = period_years or PERIOD_YEARS[by]
        dates = [document.date for document in documents]
        return [period(d.year, length).name if d and d.last - d.first <= max(length, 1) else None for d in dates]
    return unify([document.label(by) for document in documents])


def year_of(document: Document) -> int | None:
    date = document.date
    return date.year if date and date.last - date.first <= WIDEST_DATE else None
