"""VARD's markup: `<normalised orig="...">` around each word that was changed.

A document's text is the original spelling, and each word has its normalised form.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import GAP, cut_at_tokens
from varkit.errors import InputError
from varkit.formats.input_file import InputFile
from varkit.formats.markup import Element, attribute, content, parse_fragment
from varkit.formats.tei import elements as tei

_CHANGES = ("join", "normalised", "normalized", "replaced")
_MARKS = (*_CHANGES, "variant")
_SIGNATURE = re.compile(rf"<(?:(?:{'|'.join(_CHANGES)})\s[^<>]{{0,200}}?\borig(?:inal)?\s*=\s*[\"']|(?:not)?variant>)")
_FOREIGN_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_MARKS)}|notvariant)\b)(?:(/?[A-Za-z][^<>]*>)|)")
_NOT_TEXT = {"teiHeader", "header", "fw", "del"}  # notes are text here, as VARD has normalised them too
_EDITED = {"reg", "corr", "abbr"}  # within a <choice>
_BLOCKS = tei.BLOCKS | {"note", "s", "line"}
_BREAKS = (tei.LINE_ENDS | {"br"}) - _BLOCKS

_Piece = str | Word  # text that VARD has left alone, or a word that it has marked


def recognises(file: InputFile) -> bool:
    """A text in which nothing was changed has only the elements that `write` puts around it."""
    tags = {tag for tag, _ in file.opening}
    is_unchanged = "text" in tags and tags <= {"corpus", "text"} and "id" in file.opening[-1][1]
    return is_unchanged or (not file.is_zip and bool(_SIGNATURE.search(file.text)))


def read(file: InputFile) -> list[Document]:
    source = file.text
    if not file.root and not source.lstrip().startswith(("<?xml", "<!")):
        # VARD hands plain text back as it came, with any codes such as <P 12>.
        source = _FOREIGN_TAG.sub(lambda found: "\n" * found[0].count("\n") if found[1] else "&lt;", source)
    root = parse_fragment(source, file.path)
    is_tei = file.root.startswith(("TEI", "tei"))
    texts = [] if is_tei else root.findall("text") or root.findall("corpus/text")
    documents = []
    for number, text in enumerate([text for text in texts if isinstance(text, Element)] or [root], 1):
        metadata = dict(text.attrib)
        name = metadata.pop("id", "") or file.document_id(number, len(texts))
        characters, words = _words(_pieces(text, file, is_tei), is_tei)
        documents.append(Document(name, characters, metadata, tuple(words), str(file.path)))
    return [document for document in documents if document.words]


def _pieces(element: Element, file: InputFile, is_tei: bool) -> Iterator[_Piece]:
    def plain(text: str | None) -> str:
        return re.sub(r"[ \t\n]+", " ", text or "") if is_tei else text or ""

    yield plain(element.text)
    for child in element.children():
        if child.tag in _MARKS and (child.tag != "join" or _original(child)):  # TEI has a <join> of its own
            yield _marked_word(child, file)
        elif child.tag == "gap":
            yield GAP
        elif child.tag in _BREAKS:
            yield "\n" * (child.get("break") != "no")
        elif child.tag not in _NOT_TEXT and not (element.tag == "choice" and child.tag in _EDITED):
            edge = "\n" * (child.tag in _BLOCKS)
            yield from (edge, *_pieces(child, file, is_tei), edge)
        yield plain(child.tail)


def _marked_word(element: Element, file: InputFile) -> _Piece:
    """A join has the original of a word that was also normalised. A variant that was left as it is has no norm."""
    shown = " ".join(element.all_text().split())
    changes = sorted(element.every(*_CHANGES), key=lambda change: change.tag != "join")
    original = next(filter(None, map(_original, changes)), "")
    if changes and not original:
        raise InputError(f'{file.path}, line {element.line}: <{element.tag}> has no orig="...". Add the old spelling.')
    is_open = bool(list(element.every("variant")))
    return Word(original or shown, norm="" if is_open else shown) if original or shown else ""


def _original(element: Element) -> str:
    return (element.get("orig") or element.get("original") or "").strip()


def _words(pieces: Iterator[_Piece], is_tei: bool) -> tuple[str, list[Word]]:
    parts, words, waiting = list[str](), list[Word](), list[str]()
    for piece in (*pieces, Word("")):
        if isinstance(piece, str):
            waiting.append(piece)
            continue
        plain = "".join(waiting)
        plain = re.sub(r"[ \n]{2,}", lambda gap: "\n" if "\n" in gap[0] else " ", plain) if is_tei else plain
        words += [Word(token, norm=token) for token in cut_at_tokens(plain)[1::2]]
        words.append(piece)
        parts += [plain, piece.form]
        waiting.clear()
    text = "".join(parts)
    return text.lstrip() if is_tei else text, words[:-1]


def write(texts: Sequence[tuple[str, Iterable[tuple[str, str, str]]]]) -> str:
    """Each text is an id and, for each word, the text before it, its original and its normalised form."""
    elements = "".join(f'<text id="{attribute(id)}">{"".join(starmap(_markup, words))}</text>\n' for id, words in texts)
    return elements if len(texts) == 1 else f"<corpus>\n{elements}</corpus>\n"


def _markup(before: str, original: str, normalised: str) -> str:
    if normalised == original:
        return content(before) + content(original)
    return f'{content(before)}<normalised orig="{attribute(original)}">{content(normalised)}</normalised>'
