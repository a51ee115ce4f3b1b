"""Adelheid's XML (Van Halteren): a `<token>` with a `<tlp>` for each reading, and a `<sep>` between two tokens."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from varkit.corpus.document import Document, Reading, Word
from varkit.corpus.tagged import Tagged
from varkit.errors import InputError
from varkit.formats.input_file import InputFile
from varkit.formats.markup import DECLARATION, Element, attribute


def recognises(file: InputFile) -> bool:
    return file.root == "adelheid" or any(tag == "token" and "Tform" in given for tag, given in file.opening)


def read(file: InputFile) -> list[Document]:
    root = file.markup.tree()
    manuscripts = root.outermost("manuscript") or [root]
    documents = [
        _document(one, file.document_id(n, len(manuscripts)), file.path) for n, one in enumerate(manuscripts, 1)
    ]
    return [document for document in documents if document.words]


def _document(manuscript: Element, name: str, path: Path) -> Document:
    words, parts, gap = [], list[str](), " "
    for element in manuscript.every("token", "sep"):
        if element.tag == "sep":
            if element.get("Tsep", "True").lower() == "true":
                shown = "\n" if "\n" in element.get("Mform", "") else " "
                gap = shown if element.get("Msep", "True").lower() == "true" else ""
            continue
        form, written = (element.get("Aform") or element.get("Tform") or "").strip(), element.get("Mform", "")
        if not form:
            raise InputError(f"{path}, line {element.line}: a <token> needs a Tform or an Aform. Add its word.")
        readings = tuple(_reading(child, path) for child in element.children("tlp"))
        tag, lemma = element.get("Tag", ""), element.get("Lemma", "")
        words.append(Word(form, tag, lemma, is_part="Part" in element.attrib, alternatives=readings))
        # Mform may hold marks of abbreviation, which Aform resolves.
        parts += [gap * bool(parts), written if "".join(written.split()) == "".join(form.split()) else form]
        gap = " "
    metadata = dict(manuscript.attrib)
    origin = f"{path}, line {manuscript.line}"
    return Document(metadata.pop("id", "") or name, "".join(parts), metadata, tuple(words), origin)


def _reading(element: Element, path: Path) -> Reading:
    try:
        return Reading(element.get("ATag", ""), element.get("ALemma", ""), float(element.get("AProb", "0")))
    except ValueError:
        raise InputError(f"{path}, line {element.line}: AProb must be a number, such as 0.7287.") from None


def write(texts: Sequence[Tagged]) -> str:
    parts = [DECLARATION, "<adelheid>\n"]
    for text in texts:
        parts += [f'<manuscript id="{attribute(text.id)}">\n', *_elements(text), "</manuscript>\n"]
    return "".join([*parts, "</adelheid>\n"])


def _elements(text: Tagged) -> Iterator[str]:
    """Tpos is the line, and the characters in it, counted from 0."""
    source, line, line_start, previous = text.source.text, 1, 0, None
    for word in text.words:
        gap = source[previous.end : word.start] if previous else ""
        if breaks := source.count("\n", previous.start if previous else 0, word.start):
            line, line_start = line + breaks, source.rfind("\n", 0, word.start) + 1
        if previous:
            yield (
                f'<sep Tpos="{line}/{word.start - line_start}" Msep="{bool(gap)}" Mform="{attribute(gap)}" '
                'Tsep="True" Asep="True" Src="sys"></sep>\n'
            )
        part = "" if word.part_of is None else f' Part="{word.part_of + 1}"'
        yield (
            f'<token Tform="{attribute(word.form.lower())}" Tag="{attribute(word.tag)}" '
            f'Lemma="{attribute(word.lemma)}" '
            f'Tpos="{line}/{word.start - line_start}-{max(word.start, word.end - 1) - line_start}" '
            f'Mform="{attribute(source[word.start : word.end])}" Aform="{attribute(word.form)}" Src="sys" '
            f'Conf="{word.confidence:.4f}"{part}>\n'
        )
        for tag, lemma, probability in word.alternatives:
            yield f'  <tlp ATag="{attribute(tag)}" ALemma="{attribute(lemma)}" AProb="{probability:.4f}"></tlp>\n'
        yield "</token>\n"
        previous = word
