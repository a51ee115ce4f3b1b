"""The extensions. A document keeps one record by character offset, which is quick to fill, is saved with the user
data, and outlasts retokenising; its tokens look themselves up in that."""

from bisect import bisect_right
from typing import Any

from spacy.tokens import Doc, Token

RECORD: Any = ("._.", "varkit_record", None, None)  # where spaCy keeps the value of that extension
READINGS: Any = ("._.", "varkit_tagging", None, None)
FIELDS: Any = ("._.", "varkit_fields", None, None)


def register() -> None:
    for record in (RECORD, READINGS, FIELDS):
        Doc.set_extension(record[1], default=None, force=True)
    for name in ("varkit_verdict", "varkit_date"):
        Doc.set_extension(name, default=None, force=True)
    Doc.set_extension("varkit_text", getter=text, force=True)
    for getter in (norm, confidence, status, alternatives, readings, semantic):
        Token.set_extension(f"varkit_{getter.__name__}", getter=getter, force=True)


def text(doc: Doc) -> str | None:
    record = doc.user_data.get(RECORD)
    return record and record["text"]


def _word(token: Token, key: Any = RECORD) -> tuple[Any, int | None]:
    """The record, and the number of the first word that the token overlaps."""
    record = token.doc.user_data.get(key)
    if record is None:
        return None, None
    number = bisect_right(record["ends"], token.idx)
    overlaps = number < len(record["ends"]) and record["starts"][number] < token.idx + len(token)
    return record, number if overlaps else None


def norm(token: Token) -> str | None:
    record, number = _word(token)
    return record and (token.text if number is None else record["norms"][number])


def confidence(token: Token) -> float | None:
    record, number = _word(token)
    return record and (1.0 if number is None else float(record["confidence"][number]))


def status(token: Token) -> str | None:
    from varkit.normaliser.decisions import STATUSES, UNCHANGED

    record, number = _word(token)
    return record and STATUSES[UNCHANGED if number is None else record["status"][number]]


def alternatives(token: Token) -> list[tuple[str, float]] | None:
    from varkit.normaliser.results import ranked_choices

    record, number = _word(token)
    return record and (
        [] if number is None else ranked_choices([record["choices"][number]], record["chances"][number, None])[0]
    )


def semantic(token: Token) -> list[str] | None:
    record, number = _word(token, FIELDS)
    return record and ([] if number is None else record["fields"][number].split())


def readings(token: Token) -> list[tuple[str, str, float]] | None:
    record, number = _word(token, READINGS)
    if number is None:
        return record and []
    own = slice(*record["bounds"][number : number + 2])
    return list(zip(record["tags"][own], record["lemmas"][own], record["chances"][own].tolist(), strict=True))
