"""The vertical format of CQPweb and Sketch Engine: a token to a line, within `<text>` and `<s>`."""

import re
from collections.abc import Sequence

from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document, Word
from varkit.corpus.labels import one_line
from varkit.errors import InputError
from varkit.formats.input_file import InputFile
from varkit.formats.markup import content, identifiers, unescape_html
from varkit.formats.splicing import attributes
from varkit.storage.files import split_lines

LAYERS = ("tag", "lemma", "norm")
_TAG = re.compile(r"<(/?)([\w.-]+)(\s[^\t]*)?/?>\s*")
_ATTRIBUTE = re.compile(r'(?<![\w.-])([\w.-]+)="([^"]*)"')
_NO_HANDLE = re.compile(r"\W", re.ASCII)


def recognises(file: InputFile) -> bool:
    """XML that is indented with tabs has them before its lines, not within."""
    rows = [line for line in file.first_lines if not _TAG.fullmatch(line)]
    columns = sum(bool(re.match(r"[^\t<>]+\t[^<>]*$", row)) for row in rows)
    return len(rows) < len(file.first_lines) and file.first_lines[0].startswith("<") and columns > 0.9 * len(rows)


def read(file: InputFile) -> list[Document]:
    """The columns after the word are taken for tag, lemma and normalised form."""
    texts: list[tuple[dict[str, str], int, list[list[Word]]]] = [({}, 1, [[]])]
    for number, line in enumerate(split_lines(file.text), 1):
        lines = texts[-1][2]
        if tag := _TAG.fullmatch(line):
            if tag[2] in ("text", "doc") and not tag[1]:
                fields = {name: unescape_html(value) for name, value in _ATTRIBUTE.findall(line)}
                around = {} if any(lines) else texts.pop()[0]
                around.update(fields)
                texts.append((around, number, [[]]))
            elif tag[2] in ("s", "p", "l"):
                lines.append([])
        elif line.strip():
            form, *cells = (unescape_html(cell.strip()) for cell in line.split("\t"))
            if not form:
                raise InputError(f"{file.path}, line {number}: this row has no token before its first tab. Add it.")
            own_tag, lemma, norm = ("" if cell == "_" else cell for cell in [*cells, "", "", ""][:3])
            lines[-1].append(Word(form, own_tag, lemma, norm=norm))
    filled = [text for text in texts if any(text[2])]
    documents = []
    for fields, number, lines in filled:
        id = fields.pop("id", "") or file.document_id(number, len(filled))
        documents.append(Document.of_lines(id, lines).with_metadata(fields, f"{file.path}, line {number}"))
    return documents


def write(texts: Sequence[Annotated]) -> str:
    """CQPweb allows only letters, digits and _ in a text's id and in the name of a field."""
    parts, ids = [], identifiers([_NO_HANDLE.sub("_", text.document.id) for text in texts])
    for id, text in zip(ids, map(Annotated.whole, texts), strict=True):
        fields = {_NO_HANDLE.sub("_", name): value for name, value in text.document.metadata.items() if name}
        parts.append(f"<text{attributes((fields | {'id': id.replace('.', '_')}).items())}>\n")
        layers = map(text.layer, LAYERS + ("semantic",) * ("semantic" in text.layers))
        columns = [[content(one_line(cell)) or "_" for cell in column] for column in (text.forms, *layers)]
        rows = list(map("\t".join, zip(*columns, strict=True)))
        parts += ["\n".join(["<s>", *rows[line], "</s>\n"]) for line in text.lines()]
        parts.append("</text>\n")
    return "".join(parts)
