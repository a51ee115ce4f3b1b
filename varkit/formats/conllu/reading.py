"""CoNLL-U. `# newdoc` starts a document, and `# key = value` lines above its first word are its metadata."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count, pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from varkit.corpus.document import Document, Word
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError
from varkit.formats.input_file import InputFile
from varkit.storage.files import split_lines

COLUMNS = 10
SENTENCE_FIELDS = ("written", "text", "sent_id", "newpar", "newpar id", "global.columns")
_BLOCK = 1 << 14  # characters
_PART = "PartOf="
_NUMBER = re.compile(r" *(\d{1,9})(?:([-.])(\d{1,9}))? *")
_ESCAPE, _UNESCAPED = re.compile(r"\\[sp\\]"), {r"\s": " ", r"\p": "|", "\\\\": "\\"}
# The kinds of line. The first two are the rows of a sentence.
_WORD, _MULTIWORD, _EMPTY_NODE, _BLANK, _TEXT, _WRITTEN, _FIELD, _NEW_DOCUMENT = range(8)
_SENTENCE_TEXTS = {"text": _TEXT, "written": _WRITTEN}

_Line = tuple[int, int, int, Any]  # its kind, its first and last word number, and its word or value


class ConlluSource(NamedTuple):
    """What a document keeps of its file: all of it, and how many words stand before its own."""

    text: str
    first_word: int


class _Lines:
    """Most lines occur many times, so each is parsed once. `ids` say which of the `distinct` each line is."""

    def __init__(self, file: InputFile) -> None:
        known = defaultdict[str, int](count().__next__)
        ids = np.fromiter(map(known.__getitem__, chain.from_iterable(_line_blocks(file.text))), np.int32)
        self.distinct, self._words = list(known), dict[str, Word]()
        named = (_comment(line).partition("=") for line in known if "global.columns" in line)  # as in CoNLL-U Plus
        self._width = max([COLUMNS, *(len(value.split()) for key, _, value in named if _key(key) == "global.columns")])
        parsed: list[Any] = list(takewhile(bool, map(self._parse, known)))
        if len(parsed) < len(known):
            line = self.distinct[len(parsed)]
            cells = line.split("\t")
            raise InputError(
                f"{file.path}, line {np.argmax(ids == len(parsed)) + 1}: a CoNLL-U row has a word number and nine "
                f"more cells, with tabs between; this has {len(cells)} and starts with {cells[0][:20]!r}. "
                "Mend the row, or give --input-format."
            )
        *numbers, values = zip(*parsed, strict=True)
        kinds, firsts, self.lasts = np.array(numbers, np.int32)
        self.values = np.fromiter(values, object, len(values))
        self.places = np.flatnonzero(kinds[ids] != _EMPTY_NODE)  # which is not written
        self.ids = ids[self.places]
        self.kinds, self.numbers = kinds[self.ids], firsts[self.ids]
        is_row, before = self.kinds <= _MULTIWORD, np.append([_BLANK], self.kinds[:-1])
        self.begins = is_row & ((before > _MULTIWORD) | ((self.numbers == 1) & (before != _MULTIWORD)))
        self.sentence = np.cumsum(self.begins) - is_row  # for a comment, the one that follows

    def _parse(self, line: str) -> _Line | None:
        """None if it is neither a row nor a comment."""
        number, _, rest = line.partition("\t")
        if (word := self._words.get(rest)) and number.isdecimal() and len(number) < 10:
            return _WORD, int(number), 0, word
        if found := _NUMBER.fullmatch(number):
            cells = rest.split("\t")
            if len(cells) < COLUMNS - 1 or "".join(cells[self._width - 1 :]).strip():
                return None
            word = self._words[rest] = _word(cells)
            kind = _WORD if not found[2] else _MULTIWORD if found[2] == "-" else _EMPTY_NODE
            return kind, int(found[1]), int(found[3] or 0), word
        if not line.strip():
            return _BLANK, 0, 0, None
        if not line.lstrip(' "\ufeff').startswith("#"):
            return None
        key, equals, value = _comment(line).partition("=")
        key, value = _key(key), value.strip()
        if key in ("newdoc", "newdoc id", "newdoc_id"):
            return _NEW_DOCUMENT, 0, 0, clean(value)
        if key in SENTENCE_FIELDS:
            return _SENTENCE_TEXTS.get(key, _BLANK) if value else _BLANK, 0, 0, value
        return _FIELD if equals else _BLANK, 0, 0, (field_name(key), value)

    def of_kind(self, kind: int) -> NDArray[np.object_]:
        return self.values[self.ids[self.kinds == kind]]

    def sentences(self) -> list[str]:
        """Each is its `# written`, or its `# text`, or its forms."""
        texts = np.full(self.begins.sum() + 1, "", object)
        for kind in (_TEXT, _WRITTEN):
            texts[self.sentence[self.kinds == kind]] = self.of_kind(kind)
        rows = np.flatnonzero((self.kinds <= _MULTIWORD) & (texts == "")[self.sentence])
        for sentence, text in self._texts_from_forms(rows) if len(rows) else ():
            texts[sentence] = text
        return texts[:-1].tolist()

    def _texts_from_forms(self, rows: NDArray[np.intp]) -> Iterator[tuple[int, str]]:
        """A multiword token stands in the place of its words."""
        ids, sentence = self.ids[rows], self.sentence[rows].astype(np.int64)
        covered = np.maximum.accumulate((sentence << 32) + self.lasts[ids])
        is_written = (self.kinds[rows] == _MULTIWORD) | ((sentence << 32) + self.numbers[rows] > covered)
        forms, used = np.empty(len(self.distinct), object), np.flatnonzero(np.bincount(ids)).tolist()
        forms[used] = [self.values[n].form + " " * ("SpaceAfter=No" not in self.distinct[n]) for n in used]
        spaced, (sentences, firsts) = forms[ids[is_written]].tolist(), np.unique(sentence[is_written], True)
        for number, (start, end) in zip(sentences.tolist(), pairwise([*firsts.tolist(), len(spaced)]), strict=True):
            yield number, "".join(spaced[start:end]).strip()


class _Heading(NamedTuple):
    """With the number of the words and of the sentences that stand before it."""

    id: str
    line: int
    metadata: dict[str, str]
    words: int = 0
    sentences: int = 0


def recognises(file: InputFile) -> bool:
    cells = next((line for line in file.first_lines if not line.startswith("#")), "").split("\t")
    return len(cells) >= COLUMNS and cells[0][:1].isdigit()


def read(file: InputFile) -> list[Document]:
    lines = _Lines(file)
    words, sentences, headings = lines.of_kind(_WORD).tolist(), lines.sentences(), _headings(lines, file.id)
    documents = [
        Document(
            own.id,
            "\n".join(sentences[own.sentences : following.sentences]),
            own.metadata,
            tuple(words[own.words : following.words]),
            f"{file.path}, line {own.line}",
            original=ConlluSource(file.text, own.words),
        )
        for own, following in pairwise([*headings, _Heading("", 0, {}, len(words), len(sentences))])
    ]
    return documents[0 if documents[0].words else 1 :]


def _line_blocks(text: str) -> Iterator[list[str]]:
    """Some at a time, which stay in the processor's cache."""
    start = 0
    while (end := text.find("\n", start + _BLOCK)) >= 0:
        yield split_lines(text[start : end + 1])[:-1]
        start = end + 1
    yield split_lines(text[start:])


def _headings(lines: _Lines, name: str) -> list[_Heading]:
    headings, places = [_Heading(name, 1, {})], np.flatnonzero(lines.kinds >= _FIELD)
    columns = lines.kinds, lines.places + 1, lines.ids, np.cumsum(lines.kinds == _WORD), lines.sentence
    for kind, line, id, words, sentences in zip(*(column[places].tolist() for column in columns), strict=True):
        if kind == _NEW_DOCUMENT:
            # Comments above `# newdoc` in a file's first block belong to its first document.
            above = {} if words or len(headings) > 1 else headings[0].metadata
            headings.append(_Heading(lines.values[id] or f"{name}:{line}", line, above, words, sentences))
        elif words == headings[-1].words:
            headings[-1].metadata.update([lines.values[id]])
    return headings


def _word(cells: list[str]) -> Word:
    """Of a row without its number."""
    form, lemma, universal, tag = map(str.strip, cells[:4])
    universal, misc = "" if universal == "_" else universal, cells[COLUMNS - 2]
    norm = misc_of(misc).get("Norm", "") if "Norm=" in misc else ""
    return Word(form, universal if tag == "_" else tag, "" if lemma == "_" else lemma, universal, _PART in misc, norm)


@lru_cache(256)
def _key(written: str) -> str:
    return clean(written).lower()


def _comment(line: str) -> str:
    line = line.strip().lstrip("\ufeff")
    if line.startswith('"'):  # a spreadsheet has quoted it
        line = line[1:].removesuffix('"').replace('""', '"')
    return line[1:]


def misc_of(cell: str) -> dict[str, str]:
    items = (item.partition("=") for item in cell.strip().split("|"))
    return {key: _ESCAPE.sub(lambda found: _UNESCAPED[found[0]], value) for key, _, value in items}


def escape_misc(value: str) -> str:
    return value.replace("\\", "\\\\").replace(" ", r"\s").replace("|", r"\p")
