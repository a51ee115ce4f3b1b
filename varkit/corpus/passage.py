"""The words of one or more texts with what stands between them, as a normaliser reads and rewrites them.

Unlike `NumberedText`, this keeps given tokens, capitals and every gap, so that the text can be put together again.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from varkit.arrays import Array, lengths, numbered, picked
from varkit.corpus.split import Split
from varkit.corpus.tokens import MAX_WORD_LENGTH, fold_all, is_word

# What stands before a word.
SPACE, PUNCTUATION, LINE, SENTENCE, NOTHING = range(5)
EDGE = -1  # the neighbour beyond either end of a text
MAX_SPEAKER = 4  # letters
ILLEGIBLE_STRETCH = re.compile("[\u3008\u2329⟨][◊….]+[\u3009\u232a⟩]")
_LINE_END = re.compile(r"[\r\n]")
_SENTENCE_END = re.compile(r"[.?!¶]")


class Passage:
    """Punctuation is no word here, even where it is a token: it shows in `gaps`, which say what precedes each word.

    `ids` number the words among the distinct `written` ones, and `tokens` among the tokens of all the texts.
    """

    def __init__(self, texts: Sequence[Split]) -> None:
        self.texts = texts
        self.written, token_ids = numbered(list(chain.from_iterable(text.words for text in texts)))
        self.before = list(chain.from_iterable(text.gaps[:-1] for text in texts))
        between, gap_ids = numbered(self.before)
        wordlike = np.array([is_word(token) for token in self.written], bool)
        self.token_ids, self.tokens = token_ids, np.flatnonzero(wordlike[token_ids])
        self.ids = token_ids[self.tokens]
        sizes = lengths([text.words for text in texts])
        self.token_bounds = np.append([0], np.cumsum(sizes))
        bounds = np.searchsorted(self.tokens, self.token_bounds)
        self.first, self.end = (edges.astype(np.int32).repeat(np.diff(bounds)) for edges in (bounds[:-1], bounds[1:]))
        self.joinable = np.repeat([text.joinable for text in texts], np.diff(bounds)).astype(bool)
        spacing = np.array([_gap(text) for text in between], np.int8)[gap_ids]
        marks = np.array([SPACE if word else _gap(token) for token, word in zip(self.written, wordlike, strict=True)])
        # A word takes the strongest of the breaks since the word before.
        since = np.append([0], self.tokens[:-1] + 1)[: len(self.tokens)]
        breaks = np.maximum(spacing % NOTHING, marks.astype(np.int8)[token_ids])[: self.tokens.max(initial=-1) + 1]
        self.gaps = np.maximum.reduceat(breaks, since) if len(since) else since
        self.gaps[(self.gaps == SPACE) & (spacing[self.tokens] == NOTHING)] = PUNCTUATION
        self.gaps[self.first == np.arange(len(self))] = SENTENCE
        if any(text.fences and text.joinable for text in texts):
            fenced = np.concatenate([np.isin(text.spans()[:, 0], text.fences) for text in texts])
            self.gaps[(self.gaps == SPACE) & fenced[self.tokens] & self.joinable] = PUNCTUATION

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def folded(self) -> list[str]:
        """Each of `written` in lower case, composed, and without marks for line breaks."""
        pairs = zip(fold_all(self.written), self.written, strict=True)
        return [form if len(word) <= MAX_WORD_LENGTH else word for form, word in pairs]

    @property
    def forms(self) -> list[str]:
        """Every word in order, folded."""
        return picked(self.folded, self.ids)

    @cached_property
    def tags(self) -> list[str]:
        every = chain.from_iterable(text.tags or [""] * len(text.words) for text in self.texts)
        return picked(list(every), self.tokens)

    @cached_property
    def capitalised(self) -> Array:
        """For each word, whether it has a capital."""
        return np.array([word != word.lower() for word in self.written], bool)[self.ids]

    @cached_property
    def incomplete(self) -> Array:
        """For each word, whether it runs into an illegible stretch, as in `gouer〈…〉`."""
        touching = np.array([bool(ILLEGIBLE_STRETCH.search(token)) for token in self.written], bool)[self.token_ids]
        for text, first in zip(self.texts, self.token_bounds.tolist(), strict=False):
            own = touching[first : first + len(text.words)]
            if own.any():  # the stretch is a given token
                adjoins = lengths(text.gaps[1:-1]) == 0
                own |= np.append(own[1:] & adjoins, False) | np.append(False, own[:-1] & adjoins)
            if ILLEGIBLE_STRETCH.search("".join(text.gaps)):
                gaps, places = numbered(text.gaps)
                own |= np.array([gap[-1:] in tuple("\u3009\u232a⟩") for gap in gaps])[places[:-1]]
                own |= np.array([bool(ILLEGIBLE_STRETCH.match(gap)) for gap in gaps])[places[1:]]
        return touching[self.tokens]

    def speakers(self) -> Array:
        """The places of short words that open a line as a speaker's name does in a play: *Gon. Nay, good*."""
        followed = np.append((self.gaps[1:] == SENTENCE) & (self.first[1:] == self.first[:-1]), False)[: len(self)]
        found = []
        for place in np.flatnonzero((self.gaps >= LINE) & followed & self.capitalised).tolist():
            token, following = self.tokens[place : place + 2].tolist()
            opens = place == self.first[place] or _LINE_END.search(self.before[token])
            if opens and len(self.written[self.ids[place]]) <= MAX_SPEAKER:
                marks = picked(self.written, self.token_ids[token + 1 : following])
                between = "".join(marks + self.before[token + 1 : following + 1])
                found += [place] * (between.strip(" \t") == ".")
        return np.array(found, np.int64)

    @cached_property
    def foreign(self) -> Array:
        """For each word, whether an editor has marked it as another language."""
        if not any(text.foreign for text in self.texts):
            return np.zeros(len(self), bool)
        return np.concatenate([text.foreign_words() for text in self.texts])[self.tokens]

    def marked(self, test: Callable[[str], object]) -> Array:
        """For each word, whether its folded form passes the test."""
        return np.fromiter(map(test, self.folded), bool, len(self.folded))[self.ids]

    def spans(self) -> Array:
        """Where each token stands in its text. One that is not written there has an empty span."""
        return np.concatenate([np.zeros((0, 2), np.int64), *map(Split.spans, self.texts)])

    def beside(self, values: Array, places: Array, offset: int, edge: int = EDGE) -> Array:
        """The values of the words at this offset, within the same text."""
        others = places + offset
        within = others >= self.first[places] if offset < 0 else others < self.end[places]
        return np.where(within, values.take(others, mode="clip"), np.array(edge).astype(values.dtype))

    def around(self, values: Array, before: int, after: int) -> tuple[Array, Array]:
        """For each word, the sum of the values within this reach and in the same text, and their number."""
        places, sums = np.arange(len(self)), np.append([0], np.cumsum(values))
        start, end = np.maximum(places - before, self.first), np.minimum(places + after + 1, self.end)
        return sums[end] - sums[start], end - start


def _gap(text: str) -> int:
    if _SENTENCE_END.search(text):
        return SENTENCE
    return LINE if _LINE_END.search(text) else PUNCTUATION if text.strip() else SPACE if text else NOTHING
