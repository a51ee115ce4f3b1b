"""CorA-XML, as the reference corpora of German have it (ReN, ReM, ReF).

A `<token>` holds what the scribe wrote, as `<dipl>`, and the words that it was analysed into, as `<mod>` or `<anno>`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from varkit.corpus.document import Document, Word
from varkit.corpus.labels import field_name, is_unknown
from varkit.corpus.tokens import BREAK_MARKS, GAP, is_word
from varkit.formats.flow import BLOCK, BROKEN, Flow
from varkit.formats.input_file import DIPLOMATIC, InputFile
from varkit.formats.inputs.metadata import with_readable_date
from varkit.formats.markup import Element

_WRITTEN, _ANALYSED = ("dipl", "tok_dipl"), ("mod", "anno", "tok_anno")
_SIGNATURE_TAGS = {"cora-header", "layoutinfo", "shifttags", *_WRITTEN, "tok_anno"}
_EXPANSION = re.compile(r"\{\w_([^{}]*)\}")
_LOST = re.compile(r"\[(?:\.\.\.+|…)\]|…")
_REACH = 1000  # letters of a token, among which its punctuation is looked for
_NO_VALUE = ("", "--")


def recognises(file: InputFile) -> bool:
    return file.root == "text" and any(tag in _SIGNATURE_TAGS for tag, _ in file.opening)


def read(file: InputFile) -> list[Document]:
    root = file.markup.tree()
    ranges = [line.get("range", "").split("..") for line in root.every("line")]
    starts = {bounds[0] for bounds in ranges}
    parts, words = [], list[Word]()
    for token in root.outermost("token"):
        written = [(part.get("id") in starts, _form(part, file.reading)) for part in token.every(*_WRITTEN)]
        parts.append(BLOCK if written and written[0][0] else " ")
        characters, own = _token(token, [part for part in written if part[1]], file.reading)
        parts.append(characters)
        words += own
    name = root.get("id", "").strip() or file.id
    text = Flow("".join([*parts, BLOCK])).text
    return [Document(name, text, _metadata(root, file), tuple(words), str(file.path))] if words else []


def _token(token: Element, written: list[tuple[bool, str]], reading: str) -> tuple[str, list[Word]]:
    """`written` are its parts, each with whether it starts a line."""
    parts, marks = [], ""
    for (_, part), (starts_line, _) in pairwise(written):
        whole = part.rstrip(BREAK_MARKS) if starts_line else part
        parts += [whole, BROKEN if starts_line else " "]
        marks += part[len(whole) :]
    characters = "".join([*parts, written[-1][1]]) if written else ""
    words = [_word(element, _form(element, reading)) for element in token.every(*_ANALYSED)]
    if marks:
        words = [word._replace(form=re.sub(f"[{re.escape(marks)}]", "", word.form)) for word in words]
    words, letters = [word for word in words if word.form], characters.replace(BROKEN, "")
    # An editor's punctuation is analysed, but was never written.
    for kept in (words, [word for word in words if is_word(word.form) or word.form in letters[:_REACH]]):
        if "".join(word.form for word in kept).replace(" ", "") == letters.replace(" ", ""):
            return characters, kept
    if len(kept) > 1 or not letters:
        return "".join(word.form for word in kept), kept
    return characters, [kept[0]._replace(form=letters) if kept else Word(letters)]


def _form(element: Element, reading: str) -> str:
    """`utf` has the abbreviations expanded, and `trans` shows them: `vnd{X_e}`."""
    source = element.get("trans", "")
    form = element.get("utf", element.get("ascii", source))
    if reading == DIPLOMATIC and "{" in source:
        pieces = enumerate(_EXPANSION.split(source))
        is_added = [bool(number % 2) for number, piece in pieces for letter in piece if letter.isalpha()]
        if len(is_added) == sum(map(str.isalpha, form)):
            added = iter(is_added)
            form = "".join(letter for letter in form if not (letter.isalpha() and next(added))) or form
    return form if form.isalpha() else " ".join(_LOST.sub(GAP, form).split())


def _word(element: Element, form: str) -> Word:
    layers = {layer.tag: layer.get("tag", "").strip() for layer in element}
    kind, inflection, norm = layers.get("pos", ""), layers.get("morph", layers.get("infl", "")), layers.get("norm", "")
    tag = "" if kind in _NO_VALUE else kind if inflection in _NO_VALUE else f"{kind}.{inflection}"
    universal = "PROPN" if kind == "NE" else ""
    return Word(form, tag, layers.get("lemma", ""), universal, norm="" if norm in _NO_VALUE else norm)


def _metadata(root: Element, file: InputFile) -> dict[str, str]:
    pairs = [(field_name(key), value.strip()) for key, value in _header(root) if not is_unknown(value)]
    fields = {"title" if key == "text" else key: value for key, value in pairs if key not in ("", "id", "file", "form")}
    return with_readable_date(fields, file.path)


def _header(root: Element) -> Iterator[tuple[str, str]]:
    for header in root.every("cora-header", "header"):
        yield from header.attrib.items()
        yield from ((child.tag, child.all_text()) for child in header.children())
        for line in (header.text or "").splitlines():
            key, _, value = line.partition(":")
            yield key, value
