"""Scoring a tagger against gold words. Lemmas are compared without regard to case."""

import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from varkit.arrays import Array, picked
from varkit.corpus.document import Word
from varkit.errors import brief_repr
from varkit.learn.calibration import calibration_error
from varkit.tagger.analyses import Analyses
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.separation.pieces import unspaced_ends

CONFUSIONS = 15


class TagScore(NamedTuple):
    """The shares of `words` whose gold annotation was chosen, and was among the alternatives."""

    name: str
    words: int
    tag: float
    lemma: float
    both: float
    tag_proposed: float
    lemma_proposed: float


class SeparationScore(NamedTuple):
    """The shares of gold words that were found, and found with the right tag and lemma."""

    name: str
    words: int
    found: float
    tag: float
    lemma: float


class Confusion(NamedTuple):
    kind: str
    gold: str
    found: str
    times: int
    example: str


@dataclass(frozen=True)
class TaggerEvaluation:
    """`scores` are for all words, and for seen and unseen forms. `lexicon` has Adelheid's table, in which each row adds
    a source of candidates, and `separation` its table of word separation."""

    scores: list[TagScore]
    lexicon: list[TagScore]
    separation: list[SeparationScore]
    confusions: list[Confusion]
    calibration_error: float
    __repr__ = brief_repr


def _is_scored(words: Sequence[Word]) -> Array:
    """Those with a lemma, which punctuation often lacks; in a corpus without lemmas, those with a tag."""
    with_lemma = np.array([bool(word.lemma) for word in words], bool)
    return with_lemma if with_lemma.any() else np.array([bool(word.tag) for word in words], bool)


def _caseless(lemma: str) -> str:
    """Brackets count: *wed(d)er* is not *wedder*."""
    return unicodedata.normalize("NFC", lemma).lower()


def _correctness(words: Sequence[Word], found: Analyses) -> Array:
    """(words, 6): the columns of TagScore from `tag` on, and the confidence."""
    gold, lemmas = picked(words, found.rows), list(map(_caseless, found.lemma_names))
    gold_lemmas = {lemma: _caseless(lemma) for lemma in {word.lemma for word in words}}
    tag = np.array([word.tag == own for word, own in zip(gold, picked(found.tag_names, found.tags), strict=True)])
    lemma = np.array([gold_lemmas[w.lemma] == own for w, own in zip(gold, picked(lemmas, found.lemmas), strict=True)])
    chosen = [right[found.best] for right in (tag, lemma, tag & lemma)]
    proposed = [np.bincount(found.rows, right) > 0 for right in (tag, lemma)]
    return np.column_stack([*chosen, *proposed, found.probabilities[found.best]])


@dataclass
class TagScorer:
    """Accumulates scores, over the folds of a cross-validation if there are several."""

    rows: dict[str, list[Array]] = field(default_factory=dict)
    lexicon: dict[str, list[Array]] = field(default_factory=dict)
    separation: dict[str, list[Array]] = field(default_factory=dict)
    confused: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str, str], str] = field(default_factory=dict)

    def add(self, words: Sequence[Word], found: Analyses, seen: Container[str] | None) -> None:
        right, scored = _correctness(words, found), _is_scored(words)
        kinds = {"all words": scored}
        if seen is not None:
            known = np.array([folded(word.form) in seen for word in words])
            kinds |= {"seen forms": scored & known, "unseen forms": scored & ~known}
        for name, kept in kinds.items():
            self.rows.setdefault(name, []).append(right[kept])
        chosen = found.tags[found.best], found.lemmas[found.best]
        for column, (kind, names) in enumerate((("tag", found.tag_names), ("lemma", found.lemma_names))):
            for place in np.flatnonzero(scored & (right[:, column] == 0)).tolist():
                confusion = kind, getattr(words[place], kind), names[chosen[column][place]]
                self.confused[confusion] += 1
                self.examples.setdefault(confusion, words[place].form)

    def add_lexicon(self, name: str, words: Sequence[Word], found: Analyses) -> None:
        self.lexicon.setdefault(name, []).append(_correctness(words, found)[_is_scored(words)])

    def add_separation(self, name: str, words: Sequence[Word], forms: Sequence[str], found: Analyses) -> None:
        """`words` and `forms` are the same letters, cut in two ways."""
        gold, own = (_unspaced_spans(each) for each in ([word.form for word in words], forms))
        places = np.searchsorted(gold, own).clip(max=len(gold) - 1)
        same, rows = gold[places] == own, np.zeros((len(words), 3))
        rows[places[same], 0] = 1
        rows[places[same], 1:] = _correctness(picked(words, places), found)[same, :2]
        self.separation.setdefault(name, []).append(rows)

    def evaluation(self) -> TaggerEvaluation:
        every = np.vstack(self.rows["all words"])
        error = calibration_error(every[:, -1], every[:, 2] > 0)
        ranked = sorted(self.confused.items(), key=lambda item: (-item[1], item[0]))
        confusions = [
            Confusion(*confusion, times, self.examples[confusion])
            for kind in ("tag", "lemma")
            for confusion, times in [item for item in ranked if item[0][0] == kind][:CONFUSIONS]
        ]
        scores, lexicon = ([TagScore(*row[:-1]) for row in _means(own)] for own in (self.rows, self.lexicon))
        separation = [SeparationScore(*row) for row in _means(self.separation)]
        return TaggerEvaluation(scores, lexicon, separation, confusions, error)


def _means(tables: dict[str, list[Array]]) -> list[list[Any]]:
    stacked = {name: np.vstack(parts) for name, parts in tables.items()}
    return [[name, len(rows), *rows.mean(axis=0).tolist()] for name, rows in stacked.items() if len(rows)]


def _unspaced_spans(forms: Sequence[str]) -> Array:
    ends = unspaced_ends(forms)
    return np.append([0], ends[:-1]) << 32 | ends
