"""CoNLL-U. `# newdoc` starts a document, and `# key = value` lines above its first word are its metadata."""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from varkit.corpus.document import Document, Word
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError
from varkit.formats.input_file import InputFile
from varkit.storage.files import split_lines

COLUMNS = 10
_PART = "PartOf="
_LATER_NUMBERS = {str(number): number for number in range(2, 1000)}  # which start no sentence
SENTENCE_FIELDS = ("written", "text", "sent_id", "newpar", "newpar id", "global.columns")
_ESCAPE, _UNESCAPED = re.compile(r"\\[sp\\]"), {r"\s": " ", r"\p": "|", "\\\\": "\\"}


class Rows(NamedTuple):
    """What a document keeps of its file: all of it, and how many words stand before its own."""

    text: str
    first_word: int


@dataclass
class _Draft:
    id: str
    origin: str
    metadata: dict[str, str] = field(default_factory=dict)
    words: list[Word] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    given: dict[str, str] = field(default_factory=dict)  # the open sentence's own comments
    surface: list[str] = field(default_factory=list)
    covered: int = 0  # the last word of the multiword token in hand

    def add_comment(self, key: str, value: str) -> None:
        if key in SENTENCE_FIELDS:
            self.given[key] = value
        elif not self.words:
            self.metadata[field_name(key)] = value

    def add_row(self, cells: list[str]) -> None:
        number, form, lemma, universal, tag = cells[:5]
        first, dash, last = number.partition("-")
        if "." in number:  # an empty node is not written
            return
        if int(first) > self.covered:
            self.surface.append(form if "SpaceAfter=No" in cells[9] else f"{form} ")
        if dash:
            self.covered = int(last)
            return
        universal = "" if universal == "_" else universal
        tag, lemma = universal if tag == "_" else tag, "" if lemma == "_" else lemma
        norm = misc_of(cells[9]).get("Norm", "") if "Norm=" in cells[9] else ""
        self.words.append(Word(form, tag, lemma, universal, _PART in cells[9], norm))

    def end_sentence(self) -> None:
        if self.surface:
            self.sentences.append(self.given.get("written") or self.given.get("text") or "".join(self.surface).strip())
            self.given, self.surface, self.covered = {}, [], 0

    def document(self, rows: Rows) -> Document:
        self.end_sentence()
        return Document(
            self.id, "\n".join(self.sentences), self.metadata, tuple(self.words), self.origin, original=rows
        )


def recognises(file: InputFile) -> bool:
    cells = next((line for line in file.first_lines if not line.startswith("#")), "").split("\t")
    return len(cells) >= COLUMNS and cells[0][:1].isdigit()


def read(file: InputFile) -> list[Document]:
    path, drafts = file.path, [_Draft(file.id, f"{file.path}, line 1")]
    draft, parsed, width = drafts[0], dict[str, tuple[Word, str]](), COLUMNS
    for number, line in enumerate(split_lines(file.text), 1):
        # But for their numbers, most rows occur many times, and are parsed once.
        first, _, rest = line.partition("\t")
        if (known := parsed.get(rest)) and _LATER_NUMBERS.get(first, 0) > draft.covered:
            draft.words.append(known[0])
            draft.surface.append(known[1])
        elif not line.strip():
            draft.end_sentence()
        elif line.lstrip(' "\ufeff').startswith("#"):
            draft.end_sentence()
            key, equals, value = _comment(line).partition("=")
            key = clean(key).lower()
            if key in ("newdoc", "newdoc id", "newdoc_id"):
                # Comments above `# newdoc` in a file's first block belong to its first document.
                above = {} if draft.words or len(drafts) > 1 else draft.metadata
                name = clean(value) or f"{file.id}:{number}"
                drafts.append(draft := _Draft(name, f"{path}, line {number}", above, given=draft.given))
            elif key == "global.columns":  # CoNLL-U Plus has further columns
                width = max(COLUMNS, len(value.split()))
            elif equals:
                draft.add_comment(key, value.strip())
        else:
            cells = line.split("\t")
            try:
                if len(cells) < COLUMNS or any(map(str.strip, cells[width:])):
                    raise ValueError
                if cells[0].partition("-")[0] == "1" and (draft.covered == 0 or "-" in cells[0]):
                    draft.end_sentence()
                draft.add_row([cell.strip() for cell in cells] if " " in line else cells)
                if first.isdecimal() and int(first) > draft.covered:
                    parsed[rest] = draft.words[-1], draft.surface[-1]
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: a CoNLL-U row has a word number and nine more cells, with tabs "
                    f"between; this has {len(cells)} and starts with {cells[0][:20]!r}. "
                    "Mend the row, or give --input-format."
                ) from None
    drafts = drafts[0 if drafts[0].words else 1 :]
    firsts = accumulate([0, *(len(draft.words) for draft in drafts)])
    return [draft.document(Rows(file.text, first)) for draft, first in zip(drafts, firsts, strict=False)]


def _comment(line: str) -> str:
    line = line.strip().lstrip("\ufeff")
    if line.startswith('"'):  # a spreadsheet has quoted it
        line = line[1:].removesuffix('"').replace('""', '"')
    return line[1:]


def misc_of(cell: str) -> dict[str, str]:
    items = (item.partition("=") for item in cell.strip().split("|"))
    return {key: _ESCAPE.sub(lambda found: _UNESCAPED[found[0]], value) for key, _, value in items}


def escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace(" ", r"\s").replace("|", r"\p")
