"""Annotation into the user's own TEI file: a `<w>` around each word, or further attributes on those it has. Texts that
came in another format get a new P5 file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, compress, pairwise
from typing import cast

import numpy as np
from numpy.typing import NDArray

from varkit.corpus.annotated import Annotated, Spans, rows_of
from varkit.corpus.dates import parse_date
from varkit.corpus.document import Document
from varkit.corpus.labels import one_line
from varkit.corpus.split import overlapping
from varkit.corpus.tokens import GAP, cut_at_tokens, is_word
from varkit.errors import InputError
from varkit.formats.flow import TO_LAST
from varkit.formats.markup import DECLARATION, Markup, content, identifiers
from varkit.formats.splicing import Attributes, Edit, Precedence, attributes, spliced, with_attributes
from varkit.formats.tei import elements as tei
from varkit.formats.tei.flat_tree import TokenAttributes
from varkit.formats.tei.reading import TeiSource, TeiTranscript, transcripts_of
from varkit.formats.tei.wrapping import WordWrapper

Values = tuple[str, ...]  # for each of ATTRIBUTES, and then perhaps which were decided
_FEW_WORDS = re.compile(r"\w+(?: \w+){1,3}")
_SLASH = ord("/")
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)]]>", re.DOTALL)
NAMESPACE = "http://www.tei-c.org/ns/1.0"


def merge(texts: Sequence[Annotated], precedence: Precedence) -> bytes:
    """The texts are of one file, in its order."""
    sources = [cast(TeiSource, text.document.original) for text in texts]
    markup, transcripts = sources[0].markup, sources[0].transcripts
    if not any(text.layers for text in texts):
        return markup.content
    while edits := sorted({edit for one in transcripts for edit in _entity_edits(markup, one)}):
        markup = Markup(spliced(markup.content, edits), markup.path)
        transcripts = transcripts_of(markup, sources[0].reading)
    own = (_edits(markup, transcripts[e.number], text, precedence) for e, text in zip(sources, texts, strict=True))
    return spliced(markup.content, chain.from_iterable(own))


def _entity_edits(markup: Markup, transcript: TeiTranscript) -> Iterator[Edit]:
    """No tag can go inside a CDATA section, or an entity of several words: they give way to their own text."""
    raw, tree, starts = markup.content, transcript.tree, transcript.starts
    if tree.sections:
        sections = filter(None, (_CDATA.match(raw, start) for start in tree.sections))
        edits = [(*one.span(), content(one[1].decode()).replace("&#13;", "\r").encode()) for one in sections]
        if edits:
            yield from edits
            return
    if markup.entities:
        entities = {start for start in chain(tree.starts, tree.sections) if raw[start] == ord("&")}
        for piece, (at, following) in enumerate(pairwise(chain(tree.at, [-1]))):
            if at >= 0 and raw[at] == ord("&"):
                parts = cut_at_tokens(text := transcript.characters[starts[piece] : starts[piece + 1]])
                if at == following or (len(text) > 1 and parts != ["", text, ""]):
                    entities.add(at)
        for start in entities:
            end = raw.index(b";", start)
            yield start, end + 1, markup.entities[raw[start + 1 : end].decode()].encode()


def _edits(markup: Markup, transcript: TeiTranscript, text: Annotated, precedence: Precedence) -> Iterator[Edit]:
    wrapper, flow = WordWrapper(markup, transcript), transcript.flow
    spans, values = _entries(text)
    if text.layers.get("norm") and transcript.tree.regularised:
        spans, values = _with_regularised(spans, values, transcript, precedence)
    for units in (flow.text_offsets(wrapper.atomic_spans()), transcript.token_spans):
        spans, values = _widen(spans, values, units, flow.text)
    tokens = _numbers_among(spans, transcript.token_spans)
    new = spans[tokens < 0]
    extents = wrapper.extents(flow.source_spans(new))
    # Without `join`, two words with nothing between them would be read with a space.
    is_end, is_start = np.zeros((2, len(flow.text) + 1), bool)
    is_end[spans[:, 1]] = is_end[transcript.token_spans[:, 1]] = is_start[transcript.token_spans[:, 0]] = True
    joins = is_end[spans[:, 0]] + 2 * is_start[spans[:, 1]]
    prefix, has_pc = transcript.tree.prefix, not transcript.tree.is_p4

    @cache
    def tags(form: str, own: Values, join: int, part: str) -> tuple[bytes, bytes]:
        name = "w" if is_word(form) else "pc"
        if name == "pc" and not has_pc:
            return b"", b""
        given = [("part", part), *zip(tei.ATTRIBUTES.values(), own, strict=False)]
        given += [("join", ("", "left", "right", "both")[join] * (name == "w"))]
        return f"<{prefix}{name}{attributes(given)}>".encode(), f"</{prefix}{name}>".encode()

    @cache
    def additions(own: TokenAttributes, ours: Values) -> tuple[Attributes, bytes, Counter[str]]:
        """With their bytes, if none takes the place of an attribute that is there."""
        decided, layers = Precedence(precedence.overwrite), zip(tei.ATTRIBUTES.items(), own.values, ours, strict=False)
        added = tuple((name, new) for (layer, name), old, new in layers if decided.writes(layer, old, new, ours[-1]))
        return added, attributes(added).encode() * own.named.isdisjoint(dict(added)), decided.kept

    raw, running, tree = markup.content, flow.text, transcript.tree
    for (start, end, token, join), ours in zip(rows_of(np.column_stack([spans, tokens, joins])), values, strict=True):
        if token >= 0:
            element = transcript.token_elements[token]
            added, appended, kept = additions(tree.tokens[element], ours)
            if kept:
                precedence.kept.update(kept)
            if added:
                right = markup.tag_end(left := tree.starts[element])
                if appended and raw[right - 2] != _SLASH:
                    yield right - 1, right - 1, appended
                else:
                    yield left, right, with_attributes(raw[left:right], added)
        elif len(found := next(extents)) == 1:
            (left, right), (opening, closing) = found[0], tags(running[start:end], ours, join, "")
            yield left, right, opening + raw[left:right] + closing
        else:
            parts = [(ours, join & 1, "I"), *[((), 0, "M")] * (len(found) - 2), ((), join & 2, "F")]
            for (left, right), part in zip(found, parts, strict=True):
                yield left, right, raw[left:right].join(tags(running[start:end], *part))


def _entries(text: Annotated) -> tuple[Spans, list[Values]]:
    """The words of which there is something to say. A model has nothing to say of another language."""
    rows = zip(*(text.layer(name) for name in (*tei.ATTRIBUTES, "decided")), strict=True)
    values = list(map(cache(_attribute_values), rows))
    said = np.fromiter(map(any, values), bool) & np.fromiter(map(GAP.__ne__, text.forms), bool)
    said &= (text.spans[:, 0] < text.spans[:, 1]) & ~overlapping(text.spans, text.document.foreign)
    return text.spans[said], list(compress(values, said.tolist()))


def _with_regularised(
    spans: Spans, values: list[Values], transcript: TeiTranscript, precedence: Precedence
) -> tuple[Spans, list[Values]]:
    """The editor's own `reg` is a normal form that the file has, also where it makes one word of several."""
    text, forms = transcript.flow.text, transcript.regularised()
    if not (precedence.overwrite or transcript.is_tokenised):
        joins = [span for span, form in forms.items() if " " not in form and _FEW_WORDS.fullmatch(text, *span)]
        spans, values = _widen(spans, values, np.array(sorted(joins), np.int64).reshape(-1, 2), text)
    for number, (start, end) in enumerate(rows_of(spans)):
        editors, (ours, *rest) = forms.get((start, end)), values[number]
        if editors and ours and not precedence.writes("norm", editors, ours, rest[-1]):
            values[number] = (editors, *rest)
    return spans, values


def _attribute_values(layers: Values) -> Values:
    norm, lemma, tag, universal, semantic, *decided = layers
    return one_line(norm), lemma, tag, universal and tei.UNIVERSAL + universal, ",".join(semantic.split()), *decided


def _widen(spans: Spans, values: list[Values], units: Spans, text: str) -> tuple[Spans, list[Values]]:
    """No word starts or ends within a unit. Words that share one become one."""
    units = units[units[:, 0] < units[:, 1]]
    if not len(units) or not len(spans):
        return spans, values
    holders = units[(np.searchsorted(units[:, 0], spans - TO_LAST, "right") - 1).clip(0)]
    is_within = (holders[..., 0] < spans) & (spans < holders[..., 1])
    wide = np.where(is_within, holders[:, [0, 1], [0, 1]], spans)
    firsts = np.flatnonzero(np.append(True, wide[1:, 0] >= wide[:-1, 1]))
    if len(firsts) == len(spans):
        return wide, values
    bounds = [*firsts.tolist(), len(spans)]
    joined = [values[a] if b == a + 1 else _join_values(spans[a:b], values[a:b], text) for a, b in pairwise(bounds)]
    return np.column_stack([wide[firsts, 0], wide[np.array(bounds[1:]) - 1, 1]]), joined


def _join_values(spans: Spans, values: list[Values], text: str) -> Values:
    norms, lemmas, tags, *others = zip(*values, strict=True)
    gaps = [text[a:b] for a, b in zip(spans[:-1, 1], spans[1:, 0], strict=True)]
    norm = one_line("".join(map(str.__add__, norms, [*gaps, ""]))) if any(norms) else ""
    return norm, "+".join(filter(None, lemmas)), "+".join(filter(None, tags)), *(own[0] for own in others)


def _numbers_among(spans: Spans, others: Spans) -> NDArray[np.int64]:
    """Each span's number among the others, or -1."""
    if not len(others):
        return np.full(len(spans), -1)
    numbers = np.searchsorted(others[:, 0], spans[:, 0]).clip(max=len(others) - 1)
    return np.where((others[numbers] == spans).all(axis=1), numbers, -1)


def write(texts: Sequence[Annotated]) -> str:
    """A new file. Several texts stand in a `<teiCorpus>`."""
    ids = identifiers([text.document.id for text in texts])
    if len(texts) == 1:
        return DECLARATION + _tei_element(texts[0], ids[0])
    documents = "".join(map(_tei_element, texts, ids))
    return f'{DECLARATION}<teiCorpus xmlns="{NAMESPACE}">\n{_header("Corpus")}{documents}</teiCorpus>\n'


def _tei_element(text: Annotated, id: str) -> str:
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
        given = attributes([*zip(tei.ATTRIBUTES.values(), _attribute_values(row), strict=True), ("join", join)])
        written = source[start:end] or form
        yield _running(gap) + ("<gap/>" if form == GAP else f"<{name}{given}>{_running(written)}</{name}>")
        done = end
