"""Texts and their annotation as rows or records, for programs that know no markup."""

from collections.abc import Iterator, Sequence

from varkit.corpus.annotated import Annotated
from varkit.corpus.labels import one_line
from varkit.formats.tables.rows import json_lines
from varkit.formats.token_rows import DOCUMENT_FIELDS

LAYERS = ("tag", "lemma", "norm", "upos", "semantic")


def text(texts: Sequence[Annotated]) -> str:
    return "\n".join(one.document.text.removesuffix("\n") + "\n" for one in texts)


def records(texts: Sequence[Annotated]) -> str:
    return json_lines(map(_record, texts))


def _record(text: Annotated) -> dict[str, object]:
    document = text.document
    record: dict[str, object] = {"id": document.id, **document.metadata, "text": document.text}
    if text.layers or document.words:
        whole = text.whole()
        columns = {"form": whole.forms, **{name: whole.layers[name] for name in _layers([whole])}}
        columns |= {"start": whole.spans[:, 0].tolist(), "end": whole.spans[:, 1].tolist()}
        record["words"] = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return record


def token_rows(texts: Sequence[Annotated]) -> str:
    """With a header, unless there are only tokens. Several documents have their id and labels on every row."""
    wholes = [one.whole() for one in texts]
    fields = [name for name in DOCUMENT_FIELDS if len(texts) > 1 and any(one.document.value(name) for one in texts)]
    layers, fields = [name for name in _layers(wholes) if name != "semantic"], ["id", *fields] * (len(texts) > 1)
    parts = []
    for one in wholes:
        labels = "".join(f"\t{one.document.value(name)}" for name in fields)
        rows = ["\t".join(map(one_line, row)) + labels for row in zip(one.forms, *map(one.layer, layers), strict=True)]
        parts += ["\n".join([*rows[line], ""]) for line in one.lines()]
    return ("\t".join(["form", *layers, *fields]) + "\n") * bool(layers or fields) + "\n".join(parts)


def table(texts: Sequence[Annotated]) -> tuple[list[str], Iterator[Sequence[object]]]:
    """A row for each word if varkit has annotated them, and otherwise for each document."""
    if any(one.layers for one in texts):
        wholes = [one.whole() for one in texts]
        layers = _layers(wholes)
        return ["id", "form", *layers, "confidence"], (row for one in wholes for row in _word_rows(one, layers))
    fields = list(dict.fromkeys(name for one in texts for name in one.document.metadata if name not in ("id", "text")))
    documents = (one.document for one in texts)
    return ["id", *fields, "text"], ([d.id, *map(d.value, fields), d.text] for d in documents)


def _word_rows(one: Annotated, layers: Sequence[str]) -> Iterator[Sequence[object]]:
    for form, *values, confidence in zip(one.forms, *map(one.layer, [*layers, "confidence"]), strict=True):
        yield [one.document.id, one_line(form), *values, float(confidence) if confidence else None]


def _layers(texts: Sequence[Annotated]) -> list[str]:
    return [name for name in LAYERS if any(name in one.layers for one in texts)]
