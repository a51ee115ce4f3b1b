"""From the pipeline's tokens back to the written ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from sys import intern
from typing import NamedTuple

from varkit.corpus.document import Reading
from varkit.corpus.tagged import TaggedWord
from varkit.corpus.tokens import GAP
from varkit.historical.pipeline import Parse, Piece
from varkit.historical.spans import Span, overlaps

# A pipeline reads a passage whole, so it must be short enough for any; but each cut costs some context.
LONG_ENOUGH, TOO_LONG = 200, 400
SENTENCE_ENDS = (".", "?", "!")
CONTENT_CLASSES = {"NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "NUM"}


class Written(NamedTuple):
    """A token of the source, or several that are one word. The pipeline reads its `stand_in`, which is right with
    this `probability`. `lemma`, if there is one, overrules the pipeline's."""

    form: str
    start: int
    end: int
    begins_line: bool
    norm: str
    stand_in: str
    lemma: str = ""
    probability: float = 1.0

    @property
    def span(self) -> Span:
        return self.start, self.end


class Analysis(NamedTuple):
    tag: str
    lemma: str
    upos: str
    semantic: str
    probability: float


_LOST = Analysis("", "", "X", "", 1.0)  # a pipeline takes the sign for a name


def passages(words: Sequence[Written]) -> Iterator[slice]:
    """Cut after a sentence if one ends in time, or else before a line."""
    start = 0
    while len(words) - start > TOO_LONG:
        places = range(start + LONG_ENOUGH, start + TOO_LONG)
        lines = (place for place in places if words[place].begins_line)
        end = next((place for place in places if words[place - 1].form in SENTENCE_ENDS), next(lines, places.stop))
        yield slice(start, end)
        start = end
    if words:
        yield slice(start, len(words))


def _analysis(piece: Piece, fields: str) -> Analysis:
    """spaCy makes a new string each time, which adds up in a long text."""
    return Analysis(intern(piece.tag), intern(piece.lemma), intern(piece.upos), intern(fields), piece.probability)


def _with_lemma(parts: list[Analysis], lemma: str) -> list[Analysis]:
    """A lemma has a part for each piece, with + between."""
    lemmas = lemma.split("+")
    if not lemma or len(lemmas) != len(parts):
        return parts
    return [part._replace(lemma=own) for part, own in zip(parts, lemmas, strict=True)]


def joined(parts: Sequence[Analysis]) -> Analysis:
    """Several words in one token. Its one class and its fields are those of the first word with content."""
    if len(parts) == 1:
        return parts[0]
    head = next((part for part in parts if part.upos in CONTENT_CLASSES), parts[0])
    tags, lemmas, _, _, probabilities = zip(*parts, strict=True)
    return Analysis("+".join(tags), "+".join(lemmas) * any(lemmas), head.upos, head.semantic, prod(probabilities))


@dataclass
class Projected:
    """One text. Each written word has the analyses of its `parts`; if the pipeline has made one token of several
    words, `wholes` has the number of the first for each."""

    written: list[Written]
    has_fields: bool
    parts: list[list[Analysis]] = field(default_factory=list)
    wholes: dict[int, int] = field(default_factory=dict)

    def add(self, parse: Parse, fields: Sequence[str]) -> None:
        """The next passage, with the semantic fields of its pieces."""
        found, taken = list(map(_analysis, parse.pieces, fields)), 0
        for number, share in enumerate(parse.shares, len(self.parts)):
            word = self.written[number]
            self.parts.append([_LOST] if word.form == GAP else _with_lemma(found[share], word.lemma))
            if share.start < taken:
                self.wholes[number] = self.wholes.setdefault(number - 1, number - 1)
            taken = share.stop

    @cached_property
    def analyses(self) -> list[Analysis]:
        return list(map(joined, self.parts))


def shared_out(text: Projected, tokens: Sequence[Span]) -> list[list[Analysis]]:
    """The analyses that fall to other tokens of the same text. A word that is as many of those as it has parts gives
    one to each (*king* and *'s*), and any other gives all its parts to each of its tokens. A stop adds nothing to
    the token *Mr.*"""
    found: list[list[Analysis]] = [[] for _ in tokens]
    for parts, share in zip(text.parts, overlaps([word.span for word in text.written], tokens), strict=True):
        for number, own in enumerate(found[share]):
            own.extend([parts[number]] if len(parts) == share.stop - share.start else parts)
    return [[part for part in own if part.upos != "PUNCT"] or own[:1] for own in found]


class Projection:
    """The `Columns` of a batch of texts."""

    def __init__(self, texts: Sequence[Projected]) -> None:
        self.texts = texts

    def plain(self, text: int) -> tuple[list[str], list[str], list[str]]:
        forms, found = [word.form for word in self.texts[text].written], self.texts[text].analyses
        return forms, [one.tag for one in found], [one.lemma for one in found]

    def line_starts(self, text: int) -> list[int]:
        return [number for number, word in enumerate(self.texts[text].written) if word.begins_line or not number]

    def words(self, text: int) -> list[TaggedWord]:
        own, words = self.texts[text], []
        for number, (word, found) in enumerate(zip(own.written, own.analyses, strict=True)):
            reading = Reading(found.tag, found.lemma, round(word.probability * found.probability, 4))
            whole = own.wholes.get(number)
            words.append(TaggedWord(word.form, *reading, word.form, word.start, word.end, (reading,), whole))
        return words

    def layers(self, text: int) -> dict[str, list[str]]:
        own, found = self.texts[text], self.texts[text].analyses
        layers = {"norm": [word.norm for word in own.written], "upos": [one.upos for one in found]}
        return layers | ({"semantic": [one.semantic for one in found]} if own.has_fields else {})
