"""The formats that can be written from any text and its annotation, and which of them hand the user's file back."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from varkit.corpus.annotated import Annotated
from varkit.corpus.labels import one_line
from varkit.errors import UsageError, counted, some
from varkit.formats import vertical
from varkit.formats.conllu import writing as conllu
from varkit.formats.folia import writing as folia
from varkit.formats.splicing import Precedence
from varkit.formats.tables.rows import format_table, json_lines
from varkit.formats.tables.spreadsheets import format_xlsx
from varkit.formats.tei import writing as tei
from varkit.formats.token_rows import DOCUMENT_FIELDS
from varkit.progress import notes

_LAYERS = ("tag", "lemma", "norm", "upos", "semantic")
_LAYER_NAMES = {"norm": "normal form", "tag": "tag", "lemma": "lemma", "upos": "UD tag", "semantic": "semantic tag"}


def _plain_text(texts: Sequence[Annotated]) -> str:
    return "\n".join(one.document.text.removesuffix("\n") + "\n" for one in texts)


def _record(text: Annotated) -> dict[str, object]:
    document = text.document
    record: dict[str, object] = {"id": document.id, **document.metadata, "text": document.text}
    if text.layers or document.words:
        whole = text.whole()
        columns = {"form": whole.forms, **{name: whole.layers[name] for name in _layers([whole])}}
        columns |= {"start": whole.spans[:, 0].tolist(), "end": whole.spans[:, 1].tolist()}
        record["words"] = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return record


def _token_rows(texts: Sequence[Annotated]) -> str:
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


def _table(texts: Sequence[Annotated]) -> tuple[list[str], Iterator[Sequence[object]]]:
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
    return [name for name in _LAYERS if any(name in one.layers for one in texts)]


WRITERS: dict[str, Callable[[Sequence[Annotated]], str | bytes]] = {
    "tei": tei.write,
    "folia": folia.write,
    "conllu": conllu.write,
    "vertical": vertical.write,
    "text": _plain_text,
    "tsv": _token_rows,
    "jsonl": lambda texts: json_lines(map(_record, texts)),
    "csv": lambda texts: "\ufeff" + format_table(*_table(texts), ","),  # Excel needs the mark
    "xlsx": lambda texts: format_xlsx(*_table(texts)),
}
# Each takes the texts of one file of its own format.
_MERGERS = {"tei": tei.merge, "folia": folia.merge, "conllu": conllu.merge}


def written(texts: Sequence[Annotated], format: str, *, overwrite: bool = False) -> bytes:
    files = [list(own) for _, own in groupby(texts, lambda text: text.document.format == format and text.document.file)]
    if format not in _MERGERS or not any(own[0].document.format == format for own in files):
        return _new_file(texts, format)
    if len(files) > 1 and format != "conllu":
        names = some([str(own[0].document.file) for own in files])
        raise UsageError(f"Each file is handed back whole, so {names} cannot go into one. Give a folder to -o.")
    parts = [_own_file(own, overwrite) if own[0].document.format == format else _new_file(own, format) for own in files]
    return parts[0] if len(parts) == 1 else b"".join(part.rstrip(b"\r\n") + b"\n\n" for part in parts)


def _new_file(texts: Sequence[Annotated], format: str) -> bytes:
    content = WRITERS[format](texts)
    return content.encode() if isinstance(content, str) else content


def _own_file(texts: Sequence[Annotated], overwrite: bool) -> bytes:
    content = _MERGERS[texts[0].document.format](texts, precedence := Precedence(overwrite))
    if precedence.kept:
        kept = " and ".join(counted(number, _LAYER_NAMES[layer]) for layer, number in precedence.kept.items())
        notes.info(f"{texts[0].document.file}: kept its own {kept} where the model differs. --overwrite replaces them.")
    return content
