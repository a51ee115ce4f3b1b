"""A text's words with layers of annotation: what every writer of a file format takes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.corpus.tokens import cut_at_tokens

Spans = NDArray[np.int64]  # a row of start and end for each word
_FIELDS = {"norm": "norm", "tag": "tag", "lemma": "lemma", "upos": "universal_tag"}  # of a Word


@dataclass(frozen=True)
class Annotated:
    """`layers` are what varkit has found, with a value for each of `forms`, which is empty if there is none.

    They are named norm, tag, lemma, upos, semantic, confidence, written and part. `decided` names, for each word, the
    layers that an editor has chosen, which outrank the file's own.
    """

    document: Document
    layers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    found: tuple[Sequence[str], Spans] | None = None  # the forms and their spans, unless they are the document's own

    @cached_property
    def _words(self) -> tuple[Sequence[str], Spans]:
        if self.found is not None:
            return self.found
        split = Split.of(self.document, punctuation=True)
        return split.words, split.spans()

    @property
    def forms(self) -> Sequence[str]:
        return self._words[0]

    @property
    def spans(self) -> Spans:
        return self._words[1]

    def whole(self) -> "Annotated":
        """For a new file: with any punctuation that was passed over, and the document's own layers under ours."""
        words = self.document.words
        if words:
            own = {name: [getattr(word, own) for word in words] for name, own in _FIELDS.items()}
            if own["tag"] == own["upos"]:  # it stood in for the tag
                own["tag"] = []
            layers = {name: values for name, values in own.items() if any(values)}
            return Annotated(self.document, layers | dict(self.layers), self._words)
        spans, given = with_loose_tokens(self.document.text, self.spans)
        if len(spans) == len(self.spans):
            return self
        text, places = self.document.text, given.tolist()
        forms = [self.forms[n] if n >= 0 else text[a:b] for n, (a, b) in zip(places, spans.tolist(), strict=True)]
        filled = {name: [values[n] if n >= 0 else "" for n in places] for name, values in self.layers.items()}
        return Annotated(self.document, filled, (forms, spans))

    def layer(self, name: str) -> Sequence[str]:
        return self.layers.get(name) or [""] * len(self.forms)

    def gaps(self) -> list[str]:
        """The text between each word and the next."""
        text = self.document.text
        return [text[a:b] for a, b in zip(self.spans[:-1, 1].tolist(), self.spans[1:, 0].tolist(), strict=True)]

    def pieces(self) -> Iterator[tuple[str, str, str]]:
        """The text before each word, its form and its normal form; and last the text that is left."""
        text, end = self.document.text, 0
        for form, norm, (start, own_end) in zip(self.forms, self.layer("norm"), rows_of(self.spans), strict=True):
            yield text[end:start] if start < own_end else " ", form, norm or form
            end = own_end
        yield text[end:], "", ""

    def normalised_text(self) -> str:
        """A word that was broken over two lines stands whole on the second."""
        return "".join(
            gap.rstrip(" ") + "\n" + norm if "\n" in form and "\n" not in norm else gap + norm
            for gap, form, norm in self.pieces()
        )

    def lines(self) -> Iterator[slice]:
        """The words that begin on each line of the text."""
        text, starts = self.document.text, self.spans[:, 0].tolist()
        breaks = (n for n, (a, b) in enumerate(pairwise(starts), 1) if "\n" in text[a:b] or "\r" in text[a:b])
        return (slice(*bounds) for bounds in pairwise([0, *breaks, len(starts)]) if starts)


def rows_of(numbers: NDArray[np.int64]) -> Iterator[list[int]]:
    """As fast as `tolist`, without its memory."""
    return chain.from_iterable(numbers[start : start + 10_000].tolist() for start in range(0, len(numbers), 10_000))


def with_loose_tokens(text: str, spans: Spans) -> tuple[Spans, NDArray[np.int64]]:
    """These spans and those of the tokens between them, with each one's number among those given, or -1."""
    starts, ends = np.append([0], spans[:, 1]), np.append(spans[:, 0], [len(text)])
    is_open = starts < ends
    loose = [
        (start + a, start + b)
        for start, end in zip(starts[is_open].tolist(), ends[is_open].tolist(), strict=True)
        if not (gap := text[start:end]).isspace()
        for a, b in _tokens_in(gap)
    ]
    every = np.concatenate([spans, np.array(loose, np.int64).reshape(-1, 2)])
    order = np.argsort(every[:, 0], kind="stable")
    return every[order], np.where(order < len(spans), order, -1)


@lru_cache(256)
def _tokens_in(gap: str) -> list[tuple[int, int]]:
    ends = list(accumulate(map(len, cut_at_tokens(gap))))
    return list(zip(ends[::2], ends[1::2], strict=False))
