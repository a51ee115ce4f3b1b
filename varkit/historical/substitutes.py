"""What a modern tagger is to read in place of each word. Modern spelling is not enough for it: it has never met *thou*
or *ghy*, takes a capital for a name's, and does better on the normaliser's best guess than on a form left alone."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from varkit.arrays import distinct, picked
from varkit.corpus.annotated import with_loose_tokens
from varkit.corpus.passage import ILLEGIBLE_STRETCH, SENTENCE, Passage
from varkit.corpus.split import Split
from varkit.formats.tables.rows import read_table
from varkit.historical.projection import SourceToken
from varkit.normaliser.batch import NormalisedBatch
from varkit.normaliser.decisions import DOUBTFUL, KEPT, RULE, WordDecisions
from varkit.normaliser.readings import CHOICES, Normaliser
from varkit.normaliser.word_rules import RuleSites, WordRule

MIN_KNOWN_PROBABILITY = 0.02
SURE = 0.9
_MODERN_MARKS = {"/": ",", "¶": "."}


class Substitute(NamedTuple):
    """`lemma` is for a word that the tagger knows only as another: *thou* is read as *you*."""

    rule: WordRule
    lemma: str


def read_substitutes(path: Path) -> list[Substitute]:
    rows = read_table(path, [{"word", "to"}])
    return [Substitute(WordRule.parse(origin, cells), cells.get("lemma", "")) for origin, cells in rows]


class Substitutes:
    """For each word of the passage: its substitute, any fixed lemma, and the probability that it was read rightly."""

    def __init__(
        self, decisions: WordDecisions, normaliser: Normaliser, table: Sequence[Substitute], *, guess: bool
    ) -> None:
        """With `guess`, a word that was left as doubtful is read as its best reading."""
        self._decisions, self._passage, self._listed = decisions, decisions.passage, decisions.readings.listed
        self._modern, self._chosen = list(decisions.modern), decisions.chosen.copy()
        self.probabilities = decisions.confidence.copy()
        self.lemmas = np.full(len(self._passage), "", object)
        self._is_open = (decisions.status < RULE) & (decisions.length == 1)
        if guess:
            self._guess()
        sites = RuleSites(self._passage, self._modern, self._chosen)
        self._split_clitics([rule for rule, _ in table if "*" in rule.to], normaliser)
        self._replace(sites, [entry for entry in table if "*" not in entry.rule.to])
        self.words = self._recased()

    def _is_listed(self, words: str) -> bool:
        return all(word in self._listed for word in words.split())

    def _set(self, place: int, word: str, probability: float) -> None:
        self._chosen[place], self.probabilities[place] = len(self._modern), probability
        self._modern.append(word)

    def _guess(self) -> None:
        """A known word comes before a likelier one that is not known. A single letter is often a label."""
        readings, status = self._decisions.readings, self._decisions.status
        is_settled = self._passage.incomplete | self._passage.marked(lambda form: len(form) == 1)
        places = np.flatnonzero((status <= DOUBTFUL) & (self.probabilities < SURE) & ~is_settled)
        choices = readings.types[places, None] * CHOICES + np.arange(CHOICES)
        in_use, numbers = distinct(choices.ravel())
        listed = np.array(list(map(self._is_listed, picked(self._modern, in_use))), bool)[numbers]
        probabilities = readings.probabilities[places]
        is_known = listed.reshape(choices.shape) & (probabilities >= MIN_KNOWN_PROBABILITY)
        best = (probabilities + is_known).argmax(axis=1)
        self._chosen[places] = choices[:, 0] + best
        self.probabilities[places] = probabilities[np.arange(len(places)), best]

    def _split_clitics(self, rules: list[WordRule], normaliser: Normaliser) -> None:
        """*t'volck* is *het volk*, if the rest is read as a known word."""
        sites = RuleSites(self._passage, self._passage.folded, self._passage.ids)
        is_unknown = self._is_open & ~self._passage.marked(self._listed.__contains__)
        found = [
            (place, rest, rule)
            for rule in rules
            for place, rest in sites.apply(rule._replace(to="*"))
            if is_unknown[place] and len(rest) > 1 and rest.isalpha()
        ]
        if not found:
            return
        rests = [rest for _, rest, _ in found]
        readings = normaliser.read(Passage([Split(rests, ["\n"] * (len(rests) + 1))]))
        words, probabilities = picked(readings.choices, readings.best()), readings.probabilities.max(axis=1).tolist()
        for (place, _, rule), word, probability in zip(found, words, probabilities, strict=True):
            if self._is_listed(word):
                self._set(place, rule.to.replace("*", word), probability)

    def _replace(self, sites: RuleSites, table: list[Substitute]) -> None:
        """The first row that holds wins. Of a word that the user has settled, only the user's reading counts."""
        decisions = self._decisions
        for rule, lemma in reversed(table):
            for place, word in sites.apply(rule):
                is_named = decisions.modern[decisions.chosen[place]] in rule.word.split("|")
                if self._is_open[place] or (is_named and decisions.status[place] != KEPT):
                    self._set(place, word, 1)
                    self.lemmas[place] = lemma

    def _recased(self) -> list[str]:
        """Names and unknown words keep their capital, and so does the first word of a sentence."""
        conventions, passage = self._decisions.conventions, self._passage
        always, mostly = conventions.capital_sets
        cases, places = distinct(self._chosen * 4 + passage.capitalised * 2 + (passage.gaps == SENTENCE))
        words = []
        for word, flags in zip(picked(self._modern, cases // 4), (cases % 4).tolist(), strict=True):
            new = conventions.archaic.get(word, word)
            is_common = self._is_listed(new) and word not in mostly and word not in self._decisions.readings.names
            had_capital, opens_sentence = divmod(flags, 2)
            has_capital = new in always or (had_capital and (opens_sentence or not is_common))
            words.append(new[:1].upper() + new[1:] if has_capital else new)
        return picked(words, places)


def source_tokens(batch: NormalisedBatch, substitutes: Substitutes) -> list[list[SourceToken]]:
    """For each text of the batch: its tokens in order, punctuation too, with their substitutes."""
    passage, gaps = batch.passage, batch.gaps
    spans, numbers = passage.spans().tolist(), dict(zip(passage.tokens.tolist(), range(len(passage)), strict=True))
    read = list(zip(substitutes.words, substitutes.lemmas.tolist(), substitutes.probabilities.tolist(), strict=True))
    lengths, texts = batch.decisions.length.tolist(), []
    for split, first, last in zip(passage.texts, batch.bounds, batch.bounds[1:], strict=False):
        words: list[SourceToken] = []
        end, has_marks = 0, split.given_spans is None
        for token in range(first, last):
            number = numbers.get(token)
            if number is not None and not lengths[number]:
                continue
            gap, form, norm = gaps[token], batch.originals[token], batch.surfaces[token]
            if has_marks and gap != " ":
                gap = _add_marks(words, gap, end)
            start, end = spans[token][0], spans[token + (0 if number is None else lengths[number] - 1)][1]
            reading = (_MODERN_MARKS.get(form, form), form, 1.0) if number is None else read[number]
            words.append(SourceToken(form, start, end, _breaks_line(gap), norm, *reading))
        if has_marks:
            _add_marks(words, split.gaps[-1], end)
        texts.append(words)
    return texts


def _add_marks(words: list[SourceToken], gap: str, offset: int) -> str:
    """The normaliser leaves the punctuation of raw text between the words. Returns what follows the last mark."""
    done = 0
    for start, end in _marks_in(gap):
        mark, where = gap[start:end], (offset + start, offset + end, _breaks_line(gap[done:start]))
        words.append(SourceToken(mark, *where, mark, _MODERN_MARKS.get(mark, mark), mark))
        done = end
    return gap[done:]


@lru_cache(256)
def _marks_in(gap: str) -> list[list[int]]:
    illegible = np.array([found.span() for found in ILLEGIBLE_STRETCH.finditer(gap)], np.int64)
    return with_loose_tokens(gap, illegible.reshape(-1, 2))[0].tolist()


def _breaks_line(gap: str) -> bool:
    return "\n" in gap or "\r" in gap
