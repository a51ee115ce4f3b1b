"""Annotation projection: from the pipeline's tokens back to the written ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import NamedTuple

from varkit.corpus.document import Reading
from varkit.corpus.tagged import TaggedWord
from varkit.corpus.tokens import GAP
from varkit.historical.pipeline import ModernToken, Span, overlaps

# A pipeline reads a passage whole, so it must be short enough for any; but each cut costs some context.
LONG_ENOUGH, TOO_LONG = 200, 400
SENTENCE_ENDS = (".", "?", "!")
CONTENT_CLASSES = {"NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "NUM"}


class SourceToken(NamedTuple):
    """A token of the source, or several that are one word. The pipeline reads its `substitute`, which is right with
    this `probability`. `lemma`, if there is one, overrules the pipeline's."""

    form: str
    start: int
    end: int
    begins_line: bool
    norm: str
    substitute: str
    lemma: str = ""
    probability: float = 1.0

    @property
    def span(self) -> Span:
        return self.start, self.end


_LOST = ModernToken(GAP, "", "", "X", 1.0)  # a pipeline would take the mark of a gap for a name


def passages(words: Sequence[SourceToken]) -> Iterator[tuple[str, ...]]:
    """The substitutes, cut after a sentence if one ends in time, or else before a line."""
    start, substitutes = 0, tuple(word.substitute for word in words)
    while len(words) - start > TOO_LONG:
        places = range(start + LONG_ENOUGH, start + TOO_LONG)
        lines = (place for place in places if words[place].begins_line)
        end = next((place for place in places if words[place - 1].form in SENTENCE_ENDS), next(lines, places.stop))
        yield substitutes[start:end]
        start = end
    if words:
        yield substitutes[start:]


def _with_lemma(parts: list[ModernToken], lemma: str) -> list[ModernToken]:
    """A lemma has a part for each token, with + between."""
    lemmas = lemma.split("+")
    if not lemma or len(lemmas) != len(parts):
        return parts
    return [part._replace(lemma=own) for part, own in zip(parts, lemmas, strict=True)]


def merge_tokens(parts: Sequence[ModernToken]) -> ModernToken:
    """Several words in one token. Its one class and its fields are those of the first word with content."""
    if len(parts) == 1:
        return parts[0]
    head = next((part for part in parts if part.upos in CONTENT_CLASSES), parts[0])
    _, tags, lemmas, _, probabilities, _ = zip(*parts, strict=True)
    return head._replace(tag="+".join(tags), lemma="+".join(lemmas) * any(lemmas), probability=prod(probabilities))


@dataclass(eq=False)
class Projected:
    """One text, as the `Columns` of a `Tagged`. Each written word has the pipeline's tokens as its `parts`; if that
    has made one token of several words, `wholes` has the number of the first for each."""

    written: list[SourceToken]
    has_fields: bool
    parts: list[list[ModernToken]] = field(default_factory=list)
    wholes: dict[int, int] = field(default_factory=dict)

    def add(self, tokens: list[ModernToken], alignment: list[slice]) -> None:
        """The next passage."""
        taken = 0
        for number, aligned in enumerate(alignment, len(self.parts)):
            word = self.written[number]
            self.parts.append([_LOST] if word.form == GAP else _with_lemma(tokens[aligned], word.lemma))
            if aligned.start < taken:
                self.wholes[number] = self.wholes.setdefault(number - 1, number - 1)
            taken = aligned.stop

    @cached_property
    def analyses(self) -> list[ModernToken]:
        return list(map(merge_tokens, self.parts))

    def plain(self, text: int) -> tuple[list[str], list[str], list[str]]:
        found = self.analyses
        return [word.form for word in self.written], [one.tag for one in found], [one.lemma for one in found]

    def line_starts(self, text: int) -> list[int]:
        return [number for number, word in enumerate(self.written) if word.begins_line or not number]

    def words(self, text: int) -> list[TaggedWord]:
        words = []
        for number, (word, found) in enumerate(zip(self.written, self.analyses, strict=True)):
            reading = Reading(found.tag, found.lemma, round(word.probability * found.probability, 4))
            words.append(TaggedWord(word.form, *reading, word.form, *word.span, (reading,), self.wholes.get(number)))
        return words

    def layers(self, text: int) -> dict[str, list[str]]:
        layers = {"norm": [word.norm for word in self.written], "upos": [one.upos for one in self.analyses]}
        return layers | ({"semantic": [one.semantic for one in self.analyses]} if self.has_fields else {})


def project_onto(text: Projected, tokens: Sequence[Span]) -> list[list[ModernToken]]:
    """Projects the analyses on other tokens of the same text. A word that is as many of those as it has parts gives
    one to each (*king* and *'s*), and any other gives all its parts to each of its tokens. A stop adds nothing to
    the token *Mr.*"""
    found: list[list[ModernToken]] = [[] for _ in tokens]
    for parts, aligned in zip(text.parts, overlaps([word.span for word in text.written], tokens), strict=True):
        for number, own in enumerate(found[aligned]):
            own.extend([parts[number]] if len(parts) == aligned.stop - aligned.start else parts)
    return [[part for part in own if part.upos != "PUNCT"] or own[:1] for own in found]
