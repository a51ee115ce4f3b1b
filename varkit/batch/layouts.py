"""How the results of `normalise`, `tag` and `convert` are written: in pieces, each a whole file, which are made into
one as they arrive."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from varkit.corpus.document import Document
from varkit.corpus.labels import one_line, printable
from varkit.corpus.tokens import count_words
from varkit.formats import adelheid, token_rows, vard
from varkit.formats.markup import DECLARATION
from varkit.formats.tables.rows import json_lines

if TYPE_CHECKING:
    from varkit import Normalised, Tagged

Pieces = Iterator[bytes]
Join = Callable[[Pieces], Pieces]

_VERTICAL_ID = re.compile(rb'^(<text\b[^>\n]*? id=")([^"]*)', re.MULTILINE)
WORTH_SHOWING = 0.1  # a second reading
WIDEST_COLUMN, BEGINNING = 44, 50  # characters


def _concatenated(pieces: Pieces) -> Pieces:
    return pieces


def with_empty_lines(pieces: Pieces) -> Pieces:
    for number, piece in enumerate(pieces):
        yield b"\n" * bool(number) + piece


def _if_several(join: Join) -> Join:
    def joined(pieces: Pieces) -> Pieces:
        first = list(islice(pieces, 2))
        yield from first if len(first) < 2 else join(chain(first, pieces))

    return joined


def _ended_by(end: bytes, surplus: bytes = b"") -> Join:
    return _if_several(lambda pieces: (piece.removesuffix(end).rstrip(surplus) + end for piece in pieces))


def _within(opening: str, closing: str) -> Join:
    """Elements in one root, which a piece may have of its own."""
    head, tail = opening.encode(), closing.encode()
    return _if_several(lambda pieces: chain([head], (p.removeprefix(head).removesuffix(tail) for p in pieces), [tail]))


def _with_distinct_ids(pieces: Pieces) -> Pieces:
    """For the vertical format."""
    taken = set[bytes]()

    def distinct(found: re.Match[bytes]) -> bytes:
        id = found[2]
        while id in taken:
            id += b"_%d" % (len(taken) + 1)
        taken.add(id)
        return found[1] + id

    return (_VERTICAL_ID.sub(distinct, piece) for piece in pieces)


class Layout(NamedTuple):
    """`write` makes a piece of some results, and `join` a file of pieces. Without that, there can be only one piece."""

    write: Callable[[Sequence[Any]], str | bytes]
    join: Join | None

    def whole(self, pieces: Iterable[bytes]) -> Pieces:
        return (self.join or iter)(iter(pieces))

    def piece(self, results: Sequence[Any]) -> bytes:
        content = self.write(results)
        return content.encode() if isinstance(content, str) else content


def conversion_layout(format: str, *, overwrite: bool) -> Layout:
    """Any format of `varkit.convert`."""

    def convert(results: Sequence[Any]) -> bytes:
        from varkit.formats.conversion import convert_texts  # with all the writers, which are slow to import

        return convert_texts(results, None, format, overwrite=overwrite)

    return Layout(convert, _CONVERTED_JOINS.get(format))


def rows_in(pieces: Iterable[bytes]) -> Iterator[Any]:
    """A table that can be laid out only as a whole travels as lines of JSON."""
    return (json.loads(line) for piece in pieces for line in piece.splitlines())


def _align_columns(rows: Sequence[Sequence[str]], above: Iterable[str] = ()) -> str:
    """By hand, since a table of rich's takes a millisecond a row."""
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    return printable("\n".join([*above, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), ""]))


def _normalised_text(results: "Sequence[Normalised]") -> str:
    if len(results) == 1 and not results[0].is_tokens:
        return results[0].text
    return "".join(result.text.removesuffix("\n") + "\n" for result in results)


def _normalised_rows(results: "Sequence[Normalised]") -> str:
    return "\n".join(
        "".join([f"{one_line(a)}\t{one_line(b)}\n" if a else "\n" for a, b in result.tokens()]) for result in results
    )


def _normalised_records(results: "Sequence[Normalised]") -> bytes:
    return b"".join([piece.encode() for result in results for piece in chain(result.json_pieces(), ["\n"])])


def _vard(results: "Sequence[Normalised]") -> str:
    return vard.write([(result.id, result.pieces()) for result in results])


def _tagged_table(texts: "Sequence[Tagged]") -> str:
    tables = []
    for text in texts:
        rows = [["word", "written", "tag", "lemma", "sure", *(text.layers or ["or else"])]]
        for word, *layers in zip(text.words, *text.layers.values(), strict=True):
            others = [other for other in word.alternatives[1:2] if other.probability >= WORTH_SHOWING]
            second = "".join(f"{lemma} {tag} {probability:.0%}" for tag, lemma, probability in others)
            written = "" if word.written == word.form else word.written
            sure = f"{min(word.confidence, 0.99):4.0%}"
            rows.append([*map(one_line, (word.form, written)), word.tag, word.lemma, sure, *(layers or [second])])
        tables.append(_align_columns(rows, [text.id]))
    return "\n".join(tables)


def _document_row(document: Document) -> list[str]:
    layers = [name for name in ("norm", "tag", "lemma") if any(getattr(word, name) for word in document.words)]
    labels = [document.value("place"), document.value("year") or document.value("date")]
    annotation = " ".join(layers) or "tokens" * bool(document.words)
    beginning = " ".join(document.text[: 4 * BEGINNING].split())[:BEGINNING]
    return [document.id, document.format, f"{count_words(document.text):5,}", *labels, annotation, beginning]


def _document_table(pieces: Pieces) -> Pieces:
    header = ["id", "format", "words", "place", "date", "annotation", "begins"]
    yield _align_columns([header, *rows_in(pieces)]).encode()


_CONVERTED_JOINS = {
    "text": with_empty_lines,
    "jsonl": _concatenated,
    "conllu": _ended_by(b"\n\n", surplus=b"\r\n"),
    "vertical": _with_distinct_ids,
}


RECORDS = Layout(lambda results: json_lines(result.to_dict() for result in results), _concatenated)


NORMALISED = {
    "text": Layout(_normalised_text, _ended_by(b"\n")),
    "tsv": Layout(_normalised_rows, with_empty_lines),
    "jsonl": Layout(_normalised_records, _concatenated),
    "vard": Layout(_vard, _within("<corpus>\n", "</corpus>\n")),
}


TAGGED = {
    "tsv": Layout(token_rows.write, with_empty_lines),
    "table": Layout(_tagged_table, with_empty_lines),
    "jsonl": RECORDS,
    "adelheid": Layout(adelheid.write, _within(DECLARATION + "<adelheid>\n", "</adelheid>\n")),
}


READ = {"table": Layout(lambda documents: json_lines(map(_document_row, documents)), _document_table)}
