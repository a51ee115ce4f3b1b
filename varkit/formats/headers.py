"""What the headers of editions and corpora share."""

from pathlib import Path

from varkit.corpus.dates import parse_date
from varkit.errors import InputError
from varkit.progress import notes


def with_readable_date(fields: dict[str, str], path: Path) -> dict[str, str]:
    """A header is free prose, and often not the user's to mend, so a date that cannot be read stops nothing."""
    try:
        parse_date(fields.get("date", ""))
    except InputError:
        notes.warning(f"{path}: cannot read the date {fields['date'][:60]!r}. Give it in a metadata table.")
        return {"date_note" if name == "date" else name: value for name, value in fields.items()}
    return fields
