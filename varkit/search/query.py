"""From what a user typed to the places that answer it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from varkit.corpus.labels import clean
from varkit.corpus.tokens import MAX_WORD_LENGTH, cut_at_words, fold, is_word
from varkit.errors import UsageError
from varkit.progress import notes
from varkit.search.finds import Finder, Finds, Word, ending_in, followed_by
from varkit.search.text import Text

READ_AS = ("auto", "headword", "spelling", "literal")
MAX_WORDS = 12
PATTERN_SIGNS = "*?|\\^$%"


@dataclass(frozen=True)
class Literally:
    """Finds the letters that were typed, in any case, and no variants."""

    text: Text

    def is_headword(self, typed: str) -> bool:
        return False

    def understand(self, typed: str, read_as: str) -> Word:
        return Word(fold(typed), (), "just that spelling")

    def find(self, word: Word) -> Finds:
        tokens = np.flatnonzero(self.text.ids == self.text.numbers.get(word.typed, -1))
        return Finds.of(self.text.starts[tokens], self.text.ends[tokens], 1.0, "the query")


def words_of_query(query: str) -> list[str]:
    """What stands between its spaces. That may be a lemma with marks of its own, such as *up(pe)* or *in+het*."""
    if not isinstance(query, str):
        raise UsageError(f"The query must be a string; got a {type(query).__name__}.")
    words = [word for word in clean(query).split() if is_word(word)]
    if (
        not 0 < len(words) <= MAX_WORDS
        or max(map(len, words)) > MAX_WORD_LENGTH
        or not all(fold(w).isprintable() for w in words)
    ):
        raise UsageError(
            f"A query is 1 to {MAX_WORDS} words of up to {MAX_WORD_LENGTH} letters, and no pattern; got {query[:70]!r}."
        )
    return words


def search_for(query: str, text: Text, finder: Finder, read_as: str = "auto") -> tuple[list[str], Finds]:
    """How each word was understood, and every place that may be a hit."""
    typed = words_of_query(query)
    if len(typed) > 1 and finder.is_headword(" ".join(typed)):
        typed = [" ".join(typed)]
    else:  # marks that are not a lemma's own are punctuation, as they are in the corpus
        typed = [word for own in typed for word in ([own] if finder.is_headword(own) else cut_at_words(own)[1::2])]
    if any(sign in query and sign not in "".join(typed) for sign in PATTERN_SIGNS):
        notes.warning(f"A query is text, not a pattern. Searching for “{' '.join(typed)}”.")
    words = [finder.understand(own, read_as) for own in typed]
    each = {word: finder.find(word) for word in dict.fromkeys(words)}
    found = each[words[0]]
    for before, word in pairwise(words):
        ways = [followed_by(text, found, each[word])]
        if before.headwords and word.headwords and set(before.headwords).isdisjoint(word.headwords):
            ways.append(ending_in(found, each[word]))
        found = Finds(*map(np.concatenate, zip(*ways, strict=True)))
    accounts = [f"“{own}” is taken for {word.account}." for own, word in zip(typed, words, strict=True)]
    return list(dict.fromkeys(accounts)), Finds.together([found])
