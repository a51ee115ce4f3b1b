"""Annotation into the user's own CoNLL-U, or into a new file. Tags go into XPOS, and what has no column into MISC."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, islice, repeat
from typing import cast

from varkit.corpus.annotated import Annotated
from varkit.corpus.labels import one_line
from varkit.formats.conllu.reading import COLUMNS, SENTENCE_FIELDS, ConlluSource, escape_misc, misc_of
from varkit.formats.markup import identifiers
from varkit.formats.splicing import Precedence

_COLUMNS = {"lemma": 2, "upos": 3, "tag": 4}
_MISC = {"norm": "Norm", "semantic": "Sem"}
_ABOUT_OURS = {"confidence": "Confidence", "part": "PartOf", "written": "Written"}
_WORD_ROW = re.compile(r"(?<![^\r\n]) *\d+ *\t[^\r\n]*")


def merge(texts: Sequence[Annotated], precedence: Precedence) -> bytes:
    """The texts are of one file, in its order. Only the cells that get a value are touched."""
    source, parts, done, passed = cast(ConlluSource, texts[0].document.original).text, [], 0, 0
    rows = _WORD_ROW.finditer(source)
    for text in [text for text in texts if text.layers]:
        first = cast(ConlluSource, text.document.original).first_word
        own = islice(rows, first - passed, first - passed + len(text.forms))
        for row, *values in zip(own, *text.layers.values(), strict=True):
            ours = dict(zip(text.layers, values, strict=True))
            parts += [source[done : row.start()], _merge_row(row[0], ours, precedence)]
            done = row.end()
        passed = first + len(text.forms)
    return "".join([*parts, source[done:]]).encode()


def _merge_row(row: str, ours: Mapping[str, str], precedence: Precedence) -> str:
    def writes(layer: str, own: str) -> bool:
        return precedence.writes(layer, own, one_line(ours.get(layer, "")), ours.get("decided", ""))

    cells = row.split("\t")
    misc = misc_of(cells[COLUMNS - 1])
    new = {key: ours[name] for name, key in _MISC.items() if writes(name, misc.get(key, ""))}
    written = []
    for name, column in _COLUMNS.items():
        if writes(name, cells[column].strip().removeprefix("_")):
            cells[column] = one_line(ours[name])
            written.append(name)
    # Our confidence is in a tag and lemma together, and says nothing of the user's own.
    if written and all(cells[_COLUMNS[name]] == (ours.get(name) or cells[_COLUMNS[name]]) for name in ("tag", "lemma")):
        new |= {key: ours[name] for name, key in _ABOUT_OURS.items() if ours.get(name)}
    if new:
        kept = [item for item in cells[COLUMNS - 1].strip().split("|") if item.partition("=")[0] not in (*new, "_", "")]
        cells[COLUMNS - 1] = "|".join([*kept, *_items(new)])
    return "\t".join(cells)


def _items(misc: Mapping[str, str]) -> list[str]:
    return [f"{key}={escape_misc(one_line(value))}" for key, value in misc.items() if value]


def write(texts: Sequence[Annotated]) -> str:
    """A line of the source is a sentence."""
    parts, names = [], identifiers(text.document.id for text in texts)
    for name, text in zip(names, map(Annotated.whole, texts), strict=True):
        document, rows = text.document, _rows(text)
        fields = {"newdoc id": document.id} | {k: v for k, v in document.metadata.items() if k not in SENTENCE_FIELDS}
        parts += [f"# {one_line(key)} = {one_line(value)}\n" for key, value in fields.items() if value and text.forms]
        for number, line in enumerate(text.lines(), 1):
            written = one_line(document.text[text.spans[line.start, 0] : text.spans[line.stop - 1, 1]])
            parts.append(f"# sent_id = {name}-{number}\n# text = {one_line(' '.join(text.forms[line]))}\n")
            parts += [f"# written = {written}\n", *map("{}\t{}".format, count(1), rows[line]), "\n"]
    return "".join(parts)


def _rows(text: Annotated) -> list[str]:
    """Without their numbers. A cell is made once for each of its values."""

    def items(key: str, values: Sequence[str]) -> Iterator[str]:
        return map(cache(lambda value: "".join(_items({key: value}))), values)

    empty = [""] * len(text.forms)
    layers = [text.forms, *(text.layers.get(name, empty) for name in _COLUMNS)]
    cells = [map(cache(lambda value: one_line(value) or "_"), values) for values in layers]
    own = [items(key, text.layers[name]) for name, key in (_ABOUT_OURS | _MISC).items() if name in text.layers]
    misc = ["|".join(filter(None, row)) or "_" for row in zip(*own, strict=True)] if own else repeat("_")
    return list(map("{}\t{}\t{}\t{}\t_\t_\t_\t_\t{}\n".format, *cells, misc))
