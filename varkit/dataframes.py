"""Results as pandas DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

from varkit.corpus.document import Document
from varkit.corpus.texts import KeyedId
from varkit.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

# What a result has a row for. Classes go by name, so that none need be imported.
_MAIN_TABLES = {
    "Normalised": "words",
    "Tagged": "words",
    "Explanation": "verdicts",
    "Concordance": "hits",
    "BreakReport": "breaks",
    "VariantReport": "lists",
    "RuleTable": "uses",
    "Expansion": "spellings",
    "Alignment": "lexicon",
    "Dialects": "telling",
    "Styles": "texts",
    "Evaluation": "measures",
    "NormaliserEvaluation": "scores",
    "TaggerEvaluation": "scores",
}
_OPEN_ENDED = ("forms",)  # mappings that would make a column of every word


def to_dataframe(results: object, table: str | None = None) -> "pd.DataFrame":
    """One result, or any iterable of them, with a row for each word, verdict, hit or rule, and all its fields.

    `table` names another list that the results have, such as the `mistakes` of an evaluation or a document's `words`.
    """
    try:
        import pandas as pd
    except ImportError:
        raise UsageError("A DataFrame needs pandas. Install it: pip install pandas") from None
    rows = list(_rows(results, table))
    columns = {name: [row.get(name) for row in rows] for name in {name: None for row in rows for name in row}}
    keyed = any(isinstance(id, KeyedId) for id in columns.get("id", ()))
    if keyed:
        columns["id"] = [getattr(id, "key", id) for id in columns["id"]]
    # Years and offsets stay whole numbers where some are missing.
    gappy = [name for name, values in columns.items() if set(map(type, values)) == {int, type(None)}]
    frame = pd.DataFrame(columns, columns["id"] if keyed and "in_domain" in columns else None)  # verdicts line up
    nested = {name.rpartition("_")[0] for name in columns}  # such as a position, which only some verdicts have
    empty = [name for name in nested & columns.keys() if frame[name].isna().all()]
    return frame.astype(dict.fromkeys(gappy, "Int64")).drop(columns=empty)


def _rows(result: Any, table: str | None) -> Iterator[Row]:
    kind = type(result).__name__
    if kind in _MAIN_TABLES or (table and _is_record(result)):
        owner = {name: getattr(result, name) for name in ("id", "word") if hasattr(result, name)}
        yield from (owner | row for row in _table(result, table or _MAIN_TABLES[kind]))
    elif _is_record(result):
        yield _flattened(result)
    elif isinstance(result, Iterable) and not isinstance(result, str | bytes):
        for number, item in enumerate(result):
            owner = {"input": number} if isinstance(item, list) else {}  # `match` gives a list for each form
            yield from (owner | row for row in _rows(item, table))
    else:
        raise UsageError(f"Give what a varkit function or a model's pipe returned; got {kind}.")


def _table(result: Any, name: str) -> Iterator[Row]:
    if name == "words" and hasattr(result, "to_dict") and isinstance(result.words, list):
        return iter(result.to_dict()["words"])  # with the layers of a modern pipeline
    items: Any = getattr(result, name, None)
    items = items() if callable(items) else items
    if name == "lexicon" and isinstance(items, Mapping):
        return ({"form": form, "norm": norm, "count": count} for (form, norm), count in items.items())
    if isinstance(items, Mapping):
        return ({"section": key} | row for key, own in items.items() for row in _rows(own, None))
    if not isinstance(items, list | tuple):
        raise UsageError(f"A {type(result).__name__} has no table {name!r}. Name one of its lists.")
    return _rows(items, None)


def _is_record(value: object) -> bool:
    return hasattr(value, "_fields") or (is_dataclass(value) and not isinstance(value, Iterable))


def _flattened(record: Any, prefix: str = "") -> Row:
    """The fields of a nested record or mapping become columns such as `place_best`. Lists stay lists."""
    row: Row = {}
    for name, value in _fields(record).items():
        if (_is_record(value) or isinstance(value, Mapping)) and name not in _OPEN_ENDED:
            row |= _flattened(value, f"{prefix}{name}_")
        else:
            row[f"{prefix}{name}"] = value
    return row


def _fields(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    if isinstance(record, Document):
        return {"id": record.id, **record.metadata, "text": record.text}
    if hasattr(record, "to_dict"):
        return record.to_dict()
    return record._asdict() if hasattr(record, "_fields") else {f.name: getattr(record, f.name) for f in fields(record)}
