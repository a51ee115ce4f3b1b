"""A new TEI P5 file, for texts that came in another format."""

from collections.abc import Iterator, Sequence

from varkit.corpus.annotated import Annotated
from varkit.corpus.dates import parse_date
from varkit.corpus.document import Document
from varkit.corpus.tokens import GAP, is_word
from varkit.errors import InputError
from varkit.formats.markup import DECLARATION, content, identifiers
from varkit.formats.splicing import attributes
from varkit.formats.tei import elements as tei
from varkit.formats.tei.merging import attribute_values
from varkit.formats.tei.reading import NAMESPACE


def write(texts: Sequence[Annotated]) -> str:
    """Several texts stand in a `<teiCorpus>`."""
    ids = identifiers([text.document.id for text in texts])
    if len(texts) == 1:
        return DECLARATION + _document(texts[0], ids[0])
    documents = "".join(map(_document, texts, ids))
    return f'{DECLARATION}<teiCorpus xmlns="{NAMESPACE}">\n{_header("Corpus")}{documents}</teiCorpus>\n'


def _document(text: Annotated, id: str) -> str:
    document = text.document
    own = attributes([("xmlns", NAMESPACE), ("xml:id", id)])
    body = "".join(_tokens(text.whole())) if text.layers or document.words else _running(document.text.strip())
    header = _header(
        document.value("title") or document.id, document.value("author"), _origin(document), _rest(document, id)
    )
    return f"<TEI{own}>\n{header}<text><body><ab>\n{body}\n</ab></body></text>\n</TEI>\n"


def _header(title: str, author: str = "", origin: str = "", fields: str = "") -> str:
    source = f"<msDesc><msIdentifier><idno/></msIdentifier><history><origin>{origin}</origin></history></msDesc>"
    return (
        f"<teiHeader><fileDesc>\n<titleStmt><title>{content(title)}</title>{_element('author', author)}</titleStmt>\n"
        f"<publicationStmt><p/></publicationStmt>\n{fields and f'<notesStmt>{fields}</notesStmt>'}"
        f"<sourceDesc>{source if origin else '<p/>'}</sourceDesc>\n</fileDesc></teiHeader>\n"
    )


def _origin(document: Document) -> str:
    written, place = document.value("year") or document.value("date"), document.value("place")
    try:
        date = parse_date(written)
    except InputError:
        date = None
    bounds = attributes([("notBefore", f"{date.first:04}"), ("notAfter", f"{date.last:04}")]) if date else ""
    position = _element("geo", f"{document.value('lat')} {document.value('lon')}".replace(",", ".").strip())
    return _element("origDate", written, bounds) + f"<origPlace>{content(place)}{position}</origPlace>" * bool(place)


def _rest(document: Document, id: str) -> str:
    fields = {"id": document.id * (id != document.id), **document.metadata}
    others = (item for item in fields.items() if item[0] not in ("title", "author", "place", "lat", "lon"))
    return "".join(_element("note", value, attributes([("type", tei.FIELD), ("n", name)])) for name, value in others)


def _element(name: str, text: str, given: str = "") -> str:
    return f"<{name}{given}>{content(text)}</{name}>" if text else ""


def _running(text: str) -> str:
    lines = content(text.replace("\r\n", "\n").replace("\r", "\n"))
    return lines.replace("\n", "\n<lb/>").replace(GAP, "<gap/>")


def _tokens(text: Annotated) -> Iterator[str]:
    source, done = text.document.text, None
    rows = zip(*(text.layer(name) for name in tei.ATTRIBUTES), strict=True)
    for form, (start, end), row in zip(text.forms, text.spans.tolist(), rows, strict=True):
        gap = "" if done is None else " " if start == end else source[done:start]
        name = "w" if is_word(form) else "pc"
        join = "left" * (done is not None and not gap and name == "w")
        given = attributes([*zip(tei.ATTRIBUTES.values(), attribute_values(row), strict=True), ("join", join)])
        written = source[start:end] or form
        yield _running(gap) + ("<gap/>" if form == GAP else f"<{name}{given}>{_running(written)}</{name}>")
        done = end
