"""From a TEI file to documents."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np

from varkit.corpus.annotated import Spans, rows_of, with_loose_tokens
from varkit.corpus.document import Document, Word
from varkit.errors import some
from varkit.formats.flow import BLANKS, TO_LAST, Flow, starts_of
from varkit.formats.input_file import InputFile
from varkit.formats.inputs.metadata import with_readable_date
from varkit.formats.markup import Markup
from varkit.formats.tei import elements as tei
from varkit.formats.tei.flat_tree import FlatTree, TokenAttributes, join_parts
from varkit.formats.tei.scanning import UNKNOWN_GLYPH, Scanner
from varkit.progress import notes

FILLED = re.compile(f"[^{BLANKS}]")


class TeiTranscript:
    """A flat tree with its running text. `starts` are those of the pieces in `characters`."""

    def __init__(self, tree: FlatTree) -> None:
        join_parts(tree)
        self.tree, self.is_tokenised = tree, _is_tokenised(tree)
        for element in _unread_elements(tree, self.is_tokenised):
            tree.blank(tree.firsts[element], tree.ends[element])
        for piece in tree.edges:
            if tree.characters(piece - 3, piece)[-1:].isalnum() and tree.characters(piece, piece + 4)[:1].isalnum():
                tree.pieces[piece] = " "
        self.characters = "".join(tree.pieces)
        self.starts = starts_of(tree.pieces)
        tree.pieces = []
        self.flow = Flow(self.characters)
        elements = list(tree.tokens)
        spans = self._spans(elements, list(map(tree.last_parts.get, elements, elements)))
        is_read = spans[:, 0] < spans[:, 1]
        self.token_elements, self.token_spans = list(compress(elements, is_read.tolist())), spans[is_read]

    def _spans(self, firsts: list[int], lasts: list[int]) -> Spans:
        """From some elements to others, in the running text and without any space at either end."""
        starts, ends = (np.frombuffer(pieces, np.int64) for pieces in (self.tree.firsts, self.tree.ends))
        spans = self.flow.text_offsets(self.starts[np.column_stack([starts[firsts], ends[lasts]])])
        text = self.flow.text
        if not len(spans):
            return spans
        edges = np.frombuffer(f"{text} ".encode("ascii", "replace"), np.uint8)[spans - TO_LAST]
        is_spaced = ((edges == ord(" ")) | (edges == ord("\n"))).any(axis=1) & (spans[:, 0] < spans[:, 1])
        for number in np.flatnonzero(is_spaced).tolist():
            start, end = spans[number]
            own = text[start:end]
            spans[number] = end - len(own.lstrip(" \n")), start + len(own.rstrip(" \n"))
        return spans

    def spans_of(self, elements: list[int]) -> list[tuple[int, int]]:
        return [(start, end) for start, end in rows_of(self._spans(elements, elements))]

    def fences(self) -> list[int]:
        text, places = self.flow.text, self.flow.text_offsets(self.starts[self.tree.barriers]).tolist()
        return sorted({*self.flow.fences(), *(place + text[place : place + 1].isspace() for place in places)})

    def unknown_glyphs(self) -> list[str]:
        given = self.tree.unknown_glyphs.items()
        return [name for piece, name in given if self.starts[piece] < self.starts[piece + 1]]

    def regularised(self) -> dict[tuple[int, int], str]:
        """The editor's own normal forms, by where their originals stand."""
        given = self.tree.regularised
        forms = (form if form.isalpha() else Flow(form).text.replace("\n", " ") for _, form in given)
        return dict(zip(self.spans_of([element for element, _ in given]), forms, strict=True))

    def words(self) -> tuple[Word, ...]:
        text, regularised = self.flow.text, self.regularised()
        spans, numbers = with_loose_tokens(text, self.token_spans)
        tokens = [*map(self.tree.tokens.__getitem__, self.token_elements), TokenAttributes()]
        forms = [text[start:end] for start, end in rows_of(spans)]
        words = list(map(cache(_word), forms, map(tokens.__getitem__, numbers.tolist())))
        for number, (start, end) in enumerate(rows_of(spans) if regularised else ()):
            if not words[number].norm and (start, end) in regularised:
                words[number] = words[number]._replace(norm=regularised[start, end])
        return tuple(words)


@dataclass(frozen=True)
class TeiSource:
    """What a document keeps of its file. `number` is its place among the `transcripts`."""

    markup: Markup
    reading: str
    transcripts: list[TeiTranscript]
    number: int


def recognises(file: InputFile) -> bool:
    """Some projects give the root a name of their own."""
    return file.root in tei.ROOTS or any(tag == "teiHeader" for tag, _ in file.opening[:2])


def transcripts_of(markup: Markup, reading: str) -> list[TeiTranscript]:
    return list(map(TeiTranscript, Scanner(markup, reading).scan()))


def read(file: InputFile) -> list[Document]:
    transcripts, documents = transcripts_of(file.markup, file.reading), []
    for number, transcript in enumerate(transcripts):
        tree = transcript.tree
        foreign = [element for element, name in enumerate(tree.names) if name == "foreign"]
        document = Document(
            tree.metadata.pop("id", "") or tree.id or file.document_id(number + 1, len(transcripts)),
            transcript.flow.text,
            with_readable_date(tree.metadata, file.path),
            transcript.words() if transcript.is_tokenised else (),
            f"{file.path}, line {tree.line}",
            original=TeiSource(file.markup, file.reading, transcripts, number),
            foreign=transcript.spans_of(foreign),
            fences=transcript.fences(),
        )
        documents += [document] * bool(document.text)
    if names := {name: None for one in transcripts for name in one.unknown_glyphs()}:
        notes.warning(
            f"{file.path} gives no characters for the glyphs {some(names)}. In a word they are read as "
            f"{UNKNOWN_GLYPH}, and elsewhere left out. To change that, declare them in its <charDecl>."
        )
    return documents


def _word(form: str, token: TokenAttributes) -> Word:
    norm, lemma, tag, features, _ = token.values
    universal = features.partition(tei.UNIVERSAL)[2].partition("|")[0]
    return Word(form, tag or universal or (token.other_tag if lemma else ""), lemma, universal, norm=norm)


def _is_tokenised(tree: FlatTree) -> bool:
    """Some editors use `<w>` only for the odd word, such as one that is broken."""
    kinds = [token for token in set(tree.tokens.values()) if token.is_word]
    if not kinds or any(any(token.values) for token in kinds):
        return bool(kinds)
    return 2 * sum(token.is_word for token in tree.tokens.values()) > len(Flow("".join(tree.pieces)).text.split())


def _unread_elements(tree: FlatTree, is_tokenised: bool) -> list[int]:
    """A `<sourceDoc>` beside a `<text>` has the same words. Back matter that was not tokenised is the editor's, and so
    is what EpiDoc puts beside the edition."""
    names, tokens, has_edition = tree.names, list(tree.tokens), "edition" in tree.divisions.values()
    unread = [element for element, kind in tree.divisions.items() if has_edition and kind in tei.BESIDE_EDITION]
    if "sourceDoc" in names and "text" in names:
        text = names.index("text")
        if FILLED.search(tree.characters(tree.firsts[text], tree.ends[text])):
            unread += [element for element, name in enumerate(names) if name == "sourceDoc"]
    for element in [element for element, name in enumerate(names) if name == "back"] if is_tokenised else ():
        following = bisect_left(tokens, element)
        if following == len(tokens) or tree.firsts[tokens[following]] >= tree.ends[element]:
            unread.append(element)
    return unread
