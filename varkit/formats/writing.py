"""The formats that can be written from any text and its annotation, and which of them hand the user's file back."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from varkit.corpus.annotated import Annotated
from varkit.errors import UsageError, counted, some
from varkit.formats import flat, vertical
from varkit.formats.conllu import writing as conllu
from varkit.formats.folia import writing as folia
from varkit.formats.splicing import Precedence
from varkit.formats.tables.rows import format_table
from varkit.formats.tables.spreadsheets import format_xlsx
from varkit.formats.tei import merging as tei_merging
from varkit.formats.tei import writing as tei
from varkit.progress import notes

_LAYER_NAMES = {"norm": "normal form", "tag": "tag", "lemma": "lemma", "upos": "UD tag", "semantic": "semantic tag"}


class Writer(NamedTuple):
    """`merge` takes the texts of one file of this same format."""

    write: Callable[[Sequence[Annotated]], str | bytes]
    merge: Callable[[Sequence[Annotated], Precedence], bytes] | None = None


WRITERS = {
    "tei": Writer(tei.write, tei_merging.merge),
    "folia": Writer(folia.write, folia.merge),
    "conllu": Writer(conllu.write, conllu.merge),
    "vertical": Writer(vertical.write),
    "text": Writer(flat.text),
    "tsv": Writer(flat.token_rows),
    "jsonl": Writer(flat.records),
    "csv": Writer(lambda texts: "\ufeff" + format_table(*flat.table(texts), ",")),  # Excel needs the mark
    "xlsx": Writer(lambda texts: format_xlsx(*flat.table(texts))),
}


def written(texts: Sequence[Annotated], format: str, *, overwrite: bool = False) -> bytes:
    write, merge = WRITERS[format]
    files = [list(own) for _, own in groupby(texts, lambda text: text.document.format == format and text.document.file)]
    if merge is None or not any(own[0].document.format == format for own in files):
        return _to_bytes(write(texts))
    if len(files) > 1 and format != "conllu":
        names = some([str(own[0].document.file) for own in files])
        raise UsageError(f"Each file is handed back whole, so {names} cannot go into one. Give a folder to -o.")
    parts = [
        _merge_file(own, merge, overwrite) if own[0].document.format == format else _to_bytes(write(own))
        for own in files
    ]
    return parts[0] if len(parts) == 1 else b"".join(part.rstrip(b"\r\n") + b"\n\n" for part in parts)


def _to_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _merge_file(
    texts: Sequence[Annotated], merge: Callable[[Sequence[Annotated], Precedence], bytes], overwrite: bool
) -> bytes:
    content = merge(texts, precedence := Precedence(overwrite))
    if precedence.kept:
        kept = " and ".join(counted(number, _LAYER_NAMES[layer]) for layer, number in precedence.kept.items())
        notes.info(f"{texts[0].document.file}: kept its own {kept} where the model differs. --overwrite replaces them.")
    return content
