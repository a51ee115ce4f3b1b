"""From what a user typed to the places that answer it."""

from itertools import pairwise

import numpy as np

from varkit.corpus.labels import clean
from varkit.corpus.tokens import MAX_WORD_LENGTH, cut_at_words, fold, is_word
from varkit.errors import UsageError, counted
from varkit.progress import notes
from varkit.search.finds import Finder, ScoredSpans, ending_in, followed_by
from varkit.search.index import SearchIndex
from varkit.search.results import Concordance

READ_AS = ("auto", "headword", "spelling", "literal")
MAX_WORDS = 12
WORTH_MENTIONING = 0.1  # the least probability of a doubtful hit
PATTERN_CHARACTERS = "*?|\\^$%"


def words_of_query(query: str) -> list[str]:
    """What stands between its spaces. That may be a lemma with marks of its own, such as *up(pe)* or *in+het*."""
    if not isinstance(query, str):
        raise UsageError(f"The query must be a string; got a {type(query).__name__}.")
    words = [word for word in clean(query).split() if is_word(word)]
    if not (0 < len(words) <= MAX_WORDS and all(len(w) <= MAX_WORD_LENGTH and fold(w).isprintable() for w in words)):
        raise UsageError(
            f"A query is 1 to {MAX_WORDS} words of up to {MAX_WORD_LENGTH} letters, and no pattern; got {query[:70]!r}."
        )
    return words


def search_for(query: str, index: SearchIndex, finder: Finder, read_as: str = "auto") -> tuple[list[str], ScoredSpans]:
    """How each word was understood, and every place that may be a hit."""
    typed = words_of_query(query)
    if len(typed) > 1 and finder.is_headword(" ".join(typed)):
        typed = [" ".join(typed)]
    else:  # marks that are not a lemma's own are punctuation, as they are in the corpus
        typed = [word for own in typed for word in ([own] if finder.is_headword(own) else cut_at_words(own)[1::2])]
    if any(mark in query and mark not in "".join(typed) for mark in PATTERN_CHARACTERS):
        notes.warning(f"A query is text, not a pattern. Searching for “{' '.join(typed)}”.")
    words = [finder.understand(own, read_as) for own in typed]
    each = {word: finder.find(word) for word in dict.fromkeys(words)}
    found = each[words[0]]
    for before, word in pairwise(words):
        ways = [followed_by(index, found, each[word])]
        if before.headwords and word.headwords and set(before.headwords).isdisjoint(word.headwords):
            ways.append(ending_in(found, each[word]))
        found = ScoredSpans(*map(np.concatenate, zip(*ways, strict=True)))
    accounts = [f"“{own}” is taken for {word.account}." for own, word in zip(typed, words, strict=True)]
    return list(dict.fromkeys(accounts)), ScoredSpans.merge([found])


def concordance(
    query: str, index: SearchIndex, finder: Finder, read_as: str, threshold: float, context: int
) -> Concordance:
    """The hits that reach the threshold. Notes say how the query was understood, and what was found."""
    understood, found = search_for(query, index, finder, read_as)
    for account in understood:
        notes.info(account)
    sure = found.probabilities.round(3) >= threshold
    doubtful = int((found.probabilities[~sure] >= WORTH_MENTIONING).sum())
    result = Concordance(query, understood, doubtful, index, found.select(sure), context)
    tally = f"{counted(len(result), 'hit')} in {counted(len(result.spellings()), 'spelling')}" if result else "nothing"
    notes.info(f"Found {tally}." + f" --threshold {WORTH_MENTIONING} would add {doubtful:,}." * bool(doubtful))
    return result
