"""The lemmas that a form may have, each with the evidence for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from varkit.arrays import Array, cheapest, code_points, distinct, lengths, picked
from varkit.corpus.tokens import is_word
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.character_model import CharacterModel
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.matching.word_index import UNLISTED
from varkit.engine.variants.word_classes import is_figure
from varkit.learn.counts import ConditionalCounts, greatest
from varkit.learn.hashing import hashes, joint_hash
from varkit.storage.records import from_tree, to_tree
from varkit.tagger.candidates.analogies import Analogies, Stems
from varkit.tagger.candidates.expansion import PER_CENT
from varkit.tagger.candidates.lexicon import Lexicon

SEARCHED_UP_TO = 4  # a form with more tokens has shown its lemmas
MAX_NEAR, MAX_JUDGED = 8, 8
BEAM, LISTED_BEAM = 5, 3  # of the character model
SOURCES = ("known", "expanded", "nearest", "made")
WELL_ATTESTED = 3
# The evidence, with the weight that it has before training.
SIGNS = {
    "count": 1.5, "share": 5, "whole": 1, "expanded": 1.5, "same key": 2, "same key count": 0.5, "likeness": 1.5,
    "nearness": 2, "neighbours": 1, "same ending": 0.3, "analogy": 3, "analogy words": 0.2, "stem": 0.5, "pair": 0,
    "analogies": 0.3, "spelled": 1, "spelled first": 1, "unchanged": 1, "by shape": 0.3, "listed": 0.3,
    "lemma count": 0.1, "lemma forms": 0.1, "forwards": -0.3, "backwards": -0.3, "behind": -0.5, "longer": 0,
    "joins": 0, "less near": -1, "form count": -0.5, "unseen": 0, "length": 0, "best near": 0, "best spelled": 0,
    "unplaced": 0,
}  # fmt: skip
COLUMN = {name: number for number, name in enumerate(SIGNS)}
WEIGHTS = np.array(list(SIGNS.values()), np.float32)
_MARKS, _SAME_STROKES = regex.compile(r"^\W+|\W+$|(?<!\d)\.|['°º]"), str.maketrans("ju", "iv")
_LEMMA_MASK = (1 << 24) - 1
_DIGIT = regex.compile(r"\d")
_RUNS = regex.compile(r"([\p{L}\p{M}]+)|\p{N}+")


class Lemmas(NamedTuple):
    """A row for each form and lemma, by form. `numbers` are UNLISTED for lemmas that the lexicon lacks.
    `nearest` is the number of the nearest form with this lemma, and `kinds` the hash of the best analogy."""

    rows: Array
    words: list[str]
    numbers: Array
    evidence: Array
    nearest: Array
    kinds: Array

    def only(self, kept: Array) -> "Lemmas":
        return Lemmas(self.rows[kept], picked(self.words, kept), *(column[kept] for column in self[2:]))


def shapes(forms: Sequence[str]) -> Array:
    """*xiiij.* and *vors.* are both `a.`, and all punctuation is alike."""
    return hashes(["a" if form.isalpha() else _RUNS.sub(_kind, form) if is_word(form) else "." for form in forms])


def _strokes(form: str) -> str:
    """*.xiiij.* and *xiiii* are both `xiiii`. A form that is no figure has none."""
    bare = form if form.isascii() and form.isalpha() else _MARKS.sub("", form)
    return bare.translate(_SAME_STROKES) if is_figure(bare) else ""


def _kind(run: regex.Match[str]) -> str:
    return "a" if run[1] else "0"


class _Evidence:
    """What the sources say, gathered under the distinct pairs of form and lemma."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.new = lexicon, dict[str, int]()
        self.said: list[tuple[Array, dict[str, Array | float]]] = []

    def add(self, rows: Array, lemmas: Array | Sequence[str], signs: dict[str, Array | float]) -> None:
        if not isinstance(lemmas, np.ndarray):
            listed, new, size = self.lexicon.lemmas.numbers, self.new, len(self.lexicon.lemmas.words)
            lemmas = np.array([listed[w] if w in listed else size + new.setdefault(w, len(new)) for w in lemmas], int)
        self.said.append((rows << 24 | lemmas, signs))

    def gathered(self) -> Lemmas:
        """By form and then by lemma, the new lemmas in alphabetical order: ties must not depend on the batch."""
        listed, new = self.lexicon.lemmas.words, sorted(self.new)
        said = np.concatenate([pairs for pairs, _ in self.said])
        ranks = np.argsort(np.array([self.new[word] for word in new], np.int64)) - np.arange(len(new))
        made = np.flatnonzero(said & _LEMMA_MASK >= len(listed))
        said[made] += ranks[(said[made] & _LEMMA_MASK) - len(listed)]
        pairs, places = distinct(said)
        evidence = np.zeros((len(SIGNS), len(pairs)), np.float32)
        marks = {name: np.full(len(pairs), UNLISTED) for name in ("nearest", "kind")}
        for own, (_, signs) in zip(
            np.split(places, np.cumsum([len(p) for p, _ in self.said])), self.said, strict=False
        ):
            for name, values in signs.items():
                if name in marks:
                    marks[name][own] = values  # the best comes last
                else:
                    gather = np.add if name in ("expanded", "neighbours", "same key count", "analogies") else np.maximum
                    gather.at(evidence[COLUMN[name]], own, np.asarray(values, np.float32))
        rows, numbers = np.divmod(pairs, 1 << 24)
        words = [listed[n] if n < len(listed) else new[n - len(listed)] for n in numbers.tolist()]
        return Lemmas(rows, words, np.where(numbers < len(listed), numbers, UNLISTED), evidence.T, *marks.values())


@dataclass(frozen=True)
class LemmaSources:
    """`expanded` leads from a generated spelling to the forms that it was made of, and `by_shape` to lemmas."""

    lexicon: Lexicon
    expanded: ConditionalCounts
    costs: EditCosts
    analogies: Analogies
    speller: CharacterModel
    by_shape: ConditionalCounts

    def propose(self, forms: Sequence[str], sources: Collection[str] = SOURCES) -> Lemmas:
        """Every form gets one at least: itself."""
        lexicon, found, everyone = self.lexicon, _Evidence(self.lexicon), np.arange(len(forms))
        numbers = lexicon.forms.find(forms)
        counts = lexicon.form_counts[numbers]
        rows, pairs = lexicon.pairs_of(numbers)
        own = lexicon.pairs.counts[pairs]
        whole = lexicon.pairs.whole[pairs] / own
        found.add(
            rows, lexicon.pairs.lemmas[pairs], {"count": np.log1p(own), "share": own / counts[rows], "whole": whole}
        )
        found.add(everyone, forms, {"unchanged": 1})
        unseen = np.flatnonzero(counts == 0)
        rows, lemmas, times, totals = self.by_shape.look_up(joint_hash(shapes(picked(forms, unseen))))
        found.add(unseen[rows], lemmas, {"by shape": 3 * times / (totals[rows] + 1)})
        searchable = np.array([is_matchable(form) for form in forms], bool)
        rare = np.flatnonzero(searchable & (counts <= SEARCHED_UP_TO))
        sought = picked(forms, rare)
        keys = lexicon.key_rules.keys(sought)
        # The character model is dear, and adds little for a form that is known but for a detail of spelling.
        unplaced = np.zeros(len(forms), bool)
        unplaced[rare] = (counts[rare] == 0) & (lexicon.key_counts[lexicon.by_key.index.find(keys)] < WELL_ATTESTED)
        # One stroke more makes another number, so a figure is a variant only of those with the same strokes.
        strokes = np.array(list(map(_strokes, sought)), object)
        words = np.flatnonzero(strokes == "")
        unplaced[rare[strokes != ""]] = False
        if "expanded" in sources:
            self._add_expanded(found, rare[words], picked(sought, words))
        if "nearest" in sources:
            self._add_nearest(found, rare, sought, keys, numbers[rare], strokes)
        if "made" in sources:
            spelled = np.flatnonzero(unplaced[rare])
            self._add_made(found, rare[spelled], picked(sought, spelled), picked(keys, spelled))
        return self._described(found.gathered(), forms, counts, unplaced)

    def lightened(self) -> "LemmaSources":
        """Without the indexes that a search has built."""
        return from_tree(LemmaSources, to_tree(self))

    def _add_expanded(self, found: _Evidence, rare: Array, forms: list[str]) -> None:
        lexicon = self.lexicon
        rows, origins, probabilities, _ = self.expanded.look_up(joint_hash(hashes(forms)))
        owners, pairs = lexicon.pairs_of(origins)
        weights = lexicon.pairs.whole[pairs] / np.sqrt(lexicon.form_counts[origins[owners]])
        found.add(
            rare[rows[owners]], lexicon.pairs.lemmas[pairs], {"expanded": probabilities[owners] / PER_CENT * weights}
        )

    def _add_nearest(
        self, found: _Evidence, rare: Array, forms: list[str], keys: list[str], own: Array, strokes: Array
    ) -> None:
        lexicon = self.lexicon
        rows, others, likeness = lexicon.nearest(keys, MAX_NEAR)
        are_variants, figures = others != own[rows], np.flatnonzero((strokes != "")[rows])
        are_variants[figures] &= strokes[rows[figures]] == np.array(
            list(map(_strokes, picked(lexicon.forms.words, others[figures]))), object
        )
        kept = np.flatnonzero(are_variants)
        rows, others, likeness = rows[kept], others[kept], likeness[kept]
        if not len(rows):
            return
        letters, near = code_points(forms)[rows], code_points(picked(lexicon.forms.words, others))
        nearness = np.exp(-1.5 * self.costs.align(letters, near)[0])
        last = [each[np.arange(len(rows)), np.count_nonzero(each, axis=1) - 1] for each in (letters, near)]
        order = np.argsort(nearness, kind="stable")
        owners, pairs = lexicon.pairs_of(others[order])
        owners = order[owners]
        whole, totals = lexicon.pairs.whole[pairs], lexicon.form_counts[others[owners]]
        share, same = (whole + 0.1) / (totals + 0.3), likeness[owners] == 1
        found.add(
            rare[rows[owners]],
            lexicon.pairs.lemmas[pairs],
            {
                "same key": same * share,
                "same key count": same * whole,
                "likeness": (likeness[owners] ** 3) * share**0.3,
                "nearness": nearness[owners] * share**0.3,
                "neighbours": nearness[owners] * likeness[owners] ** 3 * share,
                "same ending": (last[0] == last[1])[owners] * likeness[owners] ** 3,
                "nearest": others[owners],
            },
        )

    @cached_property
    def _stems(self) -> Stems:
        return self.analogies.stem_lemmas(self.lexicon)

    def _add_made(self, found: _Evidence, rare: Array, forms: list[str], keys: list[str]) -> None:
        if not forms:
            return
        beams = np.array([BEAM, LISTED_BEAM])
        rows, words, _ = self.speller.spell(forms, self.lexicon.lemmas, beams)
        kept = np.flatnonzero(lengths(words))
        first = np.diff(rows, prepend=-1) != 0
        found.add(rare[rows[kept]], picked(words, kept), {"spelled": 1, "spelled first": first[kept]})
        if made := self.analogies.propose(keys, self._stems):
            owners, lemmas, shares, supporting, parts, are_pairs, kinds = zip(*made, strict=True)
            strength = np.array(shares) * np.sqrt(parts)
            order = np.argsort(strength, kind="stable")
            signs = {
                "analogy": strength, "analogies": strength, "analogy words": np.log1p(supporting),
                "stem": np.array(parts), "pair": np.array(are_pairs), "kind": joint_hash(hashes(kinds)),
            }  # fmt: skip
            found.add(rare[np.array(owners)[order]], picked(lemmas, order), {k: v[order] for k, v in signs.items()})

    def _described(self, found: Lemmas, forms: Sequence[str], counts: Array, unplaced: Array) -> Lemmas:
        """The likeliest few, with the evidence that is dear or that compares them."""
        # A number is the lemma only of what was seen to be that number, whole: *hondert* is no year.
        is_own = (found.evidence[:, COLUMN["whole"]] > 0) | (found.evidence[:, COLUMN["unchanged"]] > 0)
        is_number = np.array([not word.isalpha() and bool(_DIGIT.search(word)) for word in found.words])
        lexicon, signs = self.lexicon, found.evidence.T
        for name in ("expanded", "neighbours", "same key count"):
            np.log1p(signs[COLUMN[name]], out=signs[COLUMN[name]])
        signs[COLUMN["listed"]] = found.numbers != UNLISTED
        signs[COLUMN["lemma count"]] = np.log1p(lexicon.lemma_counts[found.numbers]) / 2
        signs[COLUMN["lemma forms"]] = np.log1p(lexicon.lemma_forms[found.numbers])
        kept, usable = np.zeros(len(found.rows), bool), np.flatnonzero(is_own | ~is_number)
        promise = (WEIGHTS.astype(np.float64) @ signs).astype(np.float32)[usable]
        kept[usable[cheapest(found.rows[usable], -promise, MAX_JUDGED)]] = True
        kept[usable] |= signs[COLUMN["count"], usable] > 0
        found = found.only(np.flatnonzero(kept))
        rows, signs, sizes, own_sizes = found.rows, found.evidence.T, lengths(found.words), lengths(forms)[found.rows]
        judged = np.flatnonzero(unplaced[rows])
        if len(judged):
            words = [word[:40] for word in picked(found.words, judged)]
            _, forwards, backwards = self.speller.judge(code_points(picked(forms, rows[judged])), code_points(words))
            both, scale = forwards + backwards, own_sizes[judged] + 1
            best = -greatest(-both, rows[judged])
            signs[COLUMN["forwards"], judged] = np.minimum(forwards / scale, 8) - 2
            signs[COLUMN["backwards"], judged] = np.minimum(backwards / scale, 8) - 2
            signs[COLUMN["behind"], judged] = np.sqrt(both - best) / 2
            signs[COLUMN["best spelled"], judged] = np.minimum(best / scale, 12) / 2 - 2
        signs[COLUMN["longer"]] = np.clip(sizes - own_sizes, -6, 6) / 3
        signs[COLUMN["joins"]] = np.minimum([word.count("+") for word in found.words], 2)
        signs[COLUMN["best near"]] = greatest(signs[COLUMN["nearness"]], rows)
        signs[COLUMN["less near"]] = signs[COLUMN["best near"]] - signs[COLUMN["nearness"]]
        signs[COLUMN["form count"]] = np.log1p(counts[rows])
        signs[COLUMN["unplaced"]] = unplaced[rows]
        signs[COLUMN["unseen"]] = counts[rows] == 0
        signs[COLUMN["length"]] = np.minimum(own_sizes, 16) / 4 - 2
        return found
