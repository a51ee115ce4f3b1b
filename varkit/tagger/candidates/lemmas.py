"""Candidate generation: the lemmas that a form may have, each with the features that rank it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from varkit.arrays import Array, batches_by_length, cheapest, code_points, distinct, lengths, picked
from varkit.corpus.tokens import is_word
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.character_model import CharacterModel
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.matching.word_index import UNLISTED
from varkit.engine.variants.word_classes import is_figure
from varkit.learn.counts import ConditionalCounts, grouped_max
from varkit.learn.hashing import hashes, joint_hash
from varkit.storage.records import from_tree, to_tree
from varkit.tagger.candidates.analogies import Analogies, Stems, stem_lemmas
from varkit.tagger.candidates.lexicon import PER_CENT, Lexicon

SEARCHED_UP_TO = 4  # a form with more tokens has shown its lemmas
MAX_NEAR, MAX_CANDIDATES = 8, 8
BEAM, LISTED_BEAM = 5, 3  # of the character model
SOURCES = ("known", "expanded", "nearest", "made")
WELL_ATTESTED = 3
BATCH = 1500
# Each with its weight before training. Those weights also prune the candidates before the costly features are computed.
LEMMA_FEATURES = {
    "count": 1.5, "share": 5, "whole": 1, "expanded": 1.5, "same key": 2, "same key count": 0.5, "key similarity": 1.5,
    "edit score": 2, "neighbours": 1, "same ending": 0.3, "analogy": 3, "analogy words": 0.2, "stem": 0.5, "pair": 0,
    "analogies": 0.3, "decoded": 1, "decoded first": 1, "unchanged": 1, "by shape": 0.3, "listed": 0.3,
    "lemma count": 0.1, "lemma forms": 0.1, "forward cost": -0.3, "backward cost": -0.3, "cost margin": -0.5,
    "longer": 0, "clitics": 0, "edit margin": -1, "form count": -0.5, "unseen": 0, "length": 0, "best edit score": 0,
    "best cost": 0, "novel": 0,
}  # fmt: skip
COLUMN = {name: number for number, name in enumerate(LEMMA_FEATURES)}
_PRUNING_WEIGHTS = np.array(list(LEMMA_FEATURES.values()), np.float32).astype(np.float64)
_MARKS, _SAME_STROKES = regex.compile(r"^\W+|\W+$|(?<!\d)\.|['°º]"), str.maketrans("ju", "iv")
_LEMMA_MASK = (1 << 24) - 1
_DIGIT = regex.compile(r"\d")
_RUNS = regex.compile(r"([\p{L}\p{M}]+)|\p{N}+")


class LemmaCandidates(NamedTuple):
    """A row for each form and lemma, by form, so `features` is (rows, features). `numbers` are UNLISTED for new
    lemmas. `nearest` is the number of the nearest form with this lemma, and `kinds` the hash of the best analogy."""

    rows: Array
    words: list[str]
    numbers: Array
    features: Array
    nearest: Array
    kinds: Array

    def only(self, kept: Array) -> "LemmaCandidates":
        return LemmaCandidates(self.rows[kept], picked(self.words, kept), *(column[kept] for column in self[2:]))


LemmaBatches = list[tuple[Array, LemmaCandidates]]  # the numbers of some forms, and their candidates


def shapes(forms: Sequence[str]) -> Array:
    """Hashed word shapes: *xiiij.* and *vors.* are both `a.`, and all punctuation is alike."""
    return hashes(["a" if form.isalpha() else _RUNS.sub(_symbol, form) if is_word(form) else "." for form in forms])


def _strokes(form: str) -> str:
    """*.xiiij.* and *xiiii* are both `xiiii`. A form that is no figure has none."""
    bare = form if form.isascii() and form.isalpha() else _MARKS.sub("", form)
    return bare.translate(_SAME_STROKES) if is_figure(bare) else ""


def _symbol(run: regex.Match[str]) -> str:
    return "a" if run[1] else "0"


class _CandidateCollector:
    """Merges the sources' candidates and features under the distinct pairs of form and lemma."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.new = lexicon, dict[str, int]()
        self.added: list[tuple[Array, Mapping[str, Array | float]]] = []

    def add(self, rows: Array, lemmas: Array | Sequence[str], features: Mapping[str, Array | float]) -> None:
        if not isinstance(lemmas, np.ndarray):
            listed, new, size = self.lexicon.lemmas.numbers, self.new, len(self.lexicon.lemmas.words)
            lemmas = np.array([listed[w] if w in listed else size + new.setdefault(w, len(new)) for w in lemmas], int)
        self.added.append((rows << 24 | lemmas, features))

    def candidates(self) -> LemmaCandidates:
        """By form and then by lemma, the new lemmas in alphabetical order: ties must not depend on the batch."""
        listed, new = self.lexicon.lemmas.words, sorted(self.new)
        added = np.concatenate([pairs for pairs, _ in self.added])
        ranks = np.argsort(np.array([self.new[word] for word in new], np.int64)) - np.arange(len(new))
        made = np.flatnonzero(added & _LEMMA_MASK >= len(listed))
        added[made] += ranks[(added[made] & _LEMMA_MASK) - len(listed)]
        pairs, places = distinct(added)
        matrix = np.zeros((len(LEMMA_FEATURES), len(pairs)), np.float32)
        identities = {name: np.full(len(pairs), UNLISTED) for name in ("nearest", "kind")}
        ends = np.cumsum([len(own) for own, _ in self.added])
        for own, (_, features) in zip(np.split(places, ends), self.added, strict=False):
            for name, values in features.items():
                if name in identities:
                    identities[name][own] = values  # the best comes last
                else:
                    gather = np.add if name in ("expanded", "neighbours", "same key count", "analogies") else np.maximum
                    gather.at(matrix[COLUMN[name]], own, np.asarray(values, np.float32))
        rows, numbers = np.divmod(pairs, 1 << 24)
        words = [listed[n] if n < len(listed) else new[n - len(listed)] for n in numbers.tolist()]
        numbers = np.where(numbers < len(listed), numbers, UNLISTED)
        return LemmaCandidates(rows, words, numbers, matrix.T, *identities.values())


@dataclass(frozen=True)
class LemmaSources:
    """`expanded` leads from a generated spelling to the forms that it was made of, and `by_shape` to lemmas."""

    lexicon: Lexicon
    expanded: ConditionalCounts
    costs: EditCosts
    analogies: Analogies
    speller: CharacterModel
    by_shape: ConditionalCounts

    def propose(self, forms: Sequence[str], sources: Collection[str] = SOURCES) -> LemmaCandidates:
        """Every form gets one at least: itself."""
        lexicon, found, everyone = self.lexicon, _CandidateCollector(self.lexicon), np.arange(len(forms))
        numbers = lexicon.forms.find(forms)
        counts = lexicon.form_counts[numbers]
        rows, pairs = lexicon.pairs_of(numbers)
        own = lexicon.pairs.counts[pairs]
        whole = lexicon.pairs.whole[pairs] / own
        lemmas, share = lexicon.pairs.lemmas[pairs], own / counts[rows]
        found.add(rows, lemmas, {"count": np.log1p(own), "share": share, "whole": whole})
        found.add(everyone, forms, {"unchanged": 1})
        unseen = np.flatnonzero(counts == 0)
        rows, lemmas, times, totals = self.by_shape.look_up(joint_hash(shapes(picked(forms, unseen))))
        found.add(unseen[rows], lemmas, {"by shape": 3 * times / (totals[rows] + 1)})
        searchable = np.array([is_matchable(form) for form in forms], bool)
        rare = np.flatnonzero(searchable & (counts <= SEARCHED_UP_TO))
        sought = picked(forms, rare)
        keys = lexicon.key_rules.keys(sought)
        # The character model is costly, and adds little for a form that is known but for a detail of spelling.
        novel = np.zeros(len(forms), bool)
        novel[rare] = (counts[rare] == 0) & (lexicon.key_counts[lexicon.by_key.index.find(keys)] < WELL_ATTESTED)
        # One stroke more makes another number, so a figure is a variant only of those with the same strokes.
        strokes = np.array(list(map(_strokes, sought)), object)
        words = np.flatnonzero(strokes == "")
        novel[rare[strokes != ""]] = False
        if "expanded" in sources:
            self._add_expanded(found, rare[words], picked(sought, words))
        if "nearest" in sources:
            self._add_nearest(found, rare, sought, keys, numbers[rare], strokes)
        if "made" in sources:
            decoded = np.flatnonzero(novel[rare])
            self._add_generated(found, rare[decoded], picked(sought, decoded), picked(keys, decoded))
        return self._finish(found.candidates(), forms, counts, novel)

    def propose_batches(self, forms: Sequence[str], sources: Collection[str] = SOURCES) -> LemmaBatches:
        return [(batch, self.propose(picked(forms, batch), sources)) for batch in batches_by_length(forms, BATCH)]

    def without_caches(self) -> "LemmaSources":
        """Without the indexes that a search has built."""
        return from_tree(LemmaSources, to_tree(self))

    def _add_expanded(self, found: _CandidateCollector, rare: Array, forms: list[str]) -> None:
        lexicon = self.lexicon
        rows, origins, probabilities, _ = self.expanded.look_up(joint_hash(hashes(forms)))
        owners, pairs = lexicon.pairs_of(origins)
        weights = lexicon.pairs.whole[pairs] / np.sqrt(lexicon.form_counts[origins[owners]])
        scores = probabilities[owners] / PER_CENT * weights
        found.add(rare[rows[owners]], lexicon.pairs.lemmas[pairs], {"expanded": scores})

    def _add_nearest(
        self, found: _CandidateCollector, rare: Array, forms: list[str], keys: list[str], own: Array, strokes: Array
    ) -> None:
        lexicon = self.lexicon
        rows, others, similarities = lexicon.nearest(keys, MAX_NEAR)
        are_variants, figures = others != own[rows], np.flatnonzero((strokes != "")[rows])
        are_variants[figures] &= strokes[rows[figures]] == np.array(
            list(map(_strokes, picked(lexicon.forms.words, others[figures]))), object
        )
        kept = np.flatnonzero(are_variants)
        rows, others, similarities = rows[kept], others[kept], similarities[kept]
        if not len(rows):
            return
        letters, near = code_points(forms)[rows], code_points(picked(lexicon.forms.words, others))
        edit_scores = np.exp(-1.5 * self.costs.align(letters, near)[0])
        last = [each[np.arange(len(rows)), np.count_nonzero(each, axis=1) - 1] for each in (letters, near)]
        order = np.argsort(edit_scores, kind="stable")
        owners, pairs = lexicon.pairs_of(others[order])
        owners = order[owners]
        whole, totals = lexicon.pairs.whole[pairs], lexicon.form_counts[others[owners]]
        share, same = (whole + 0.1) / (totals + 0.3), similarities[owners] == 1
        similarity, edit_score = similarities[owners] ** 3, edit_scores[owners]
        features = {
            "same key": same * share,
            "same key count": same * whole,
            "key similarity": similarity * share**0.3,
            "edit score": edit_score * share**0.3,
            "neighbours": edit_score * similarity * share,
            "same ending": (last[0] == last[1])[owners] * similarity,
            "nearest": others[owners],
        }
        found.add(rare[rows[owners]], lexicon.pairs.lemmas[pairs], features)

    @cached_property
    def _stems(self) -> Stems:
        return stem_lemmas(self.analogies.stems, self.lexicon)

    def _add_generated(self, found: _CandidateCollector, rare: Array, forms: list[str], keys: list[str]) -> None:
        if not forms:
            return
        beams = np.array([BEAM, LISTED_BEAM])
        rows, words, _ = self.speller.spell(forms, self.lexicon.lemmas, beams)
        kept = np.flatnonzero(lengths(words))
        first = np.diff(rows, prepend=-1) != 0
        found.add(rare[rows[kept]], picked(words, kept), {"decoded": 1, "decoded first": first[kept]})
        rows, lemmas, features = self.analogies.propose(keys, self._stems)
        found.add(rare[rows], lemmas, features)

    def _finish(self, found: LemmaCandidates, forms: Sequence[str], counts: Array, novel: Array) -> LemmaCandidates:
        """Prunes the candidates, and adds the features that are costly or that compare them."""
        # A number is the lemma only of what was seen to be that number, whole: *hondert* is no year.
        is_own = (found.features[:, COLUMN["whole"]] > 0) | (found.features[:, COLUMN["unchanged"]] > 0)
        is_number = np.array([not word.isalpha() and bool(_DIGIT.search(word)) for word in found.words])
        lexicon, features = self.lexicon, found.features.T
        for name in ("expanded", "neighbours", "same key count"):
            np.log1p(features[COLUMN[name]], out=features[COLUMN[name]])
        features[COLUMN["listed"]] = found.numbers != UNLISTED
        features[COLUMN["lemma count"]] = np.log1p(lexicon.lemma_counts[found.numbers]) / 2
        features[COLUMN["lemma forms"]] = np.log1p(lexicon.lemma_forms[found.numbers])
        kept, usable = np.zeros(len(found.rows), bool), np.flatnonzero(is_own | ~is_number)
        rough_scores = (_PRUNING_WEIGHTS @ features).astype(np.float32)[usable]
        kept[usable[cheapest(found.rows[usable], -rough_scores, MAX_CANDIDATES)]] = True
        kept[usable] |= features[COLUMN["count"], usable] > 0
        found = found.only(np.flatnonzero(kept))
        rows, features = found.rows, found.features.T
        sizes, own_sizes = lengths(found.words), lengths(forms)[rows]
        rescored = np.flatnonzero(novel[rows])
        if len(rescored):
            words = [word[:40] for word in picked(found.words, rescored)]
            _, forward, backward = self.speller.score(code_points(picked(forms, rows[rescored])), code_points(words))
            both, scale = forward + backward, own_sizes[rescored] + 1
            best = -grouped_max(-both, rows[rescored])
            features[COLUMN["forward cost"], rescored] = np.minimum(forward / scale, 8) - 2
            features[COLUMN["backward cost"], rescored] = np.minimum(backward / scale, 8) - 2
            features[COLUMN["cost margin"], rescored] = np.sqrt(both - best) / 2
            features[COLUMN["best cost"], rescored] = np.minimum(best / scale, 12) / 2 - 2
        features[COLUMN["longer"]] = np.clip(sizes - own_sizes, -6, 6) / 3
        features[COLUMN["clitics"]] = np.minimum([word.count("+") for word in found.words], 2)
        features[COLUMN["best edit score"]] = grouped_max(features[COLUMN["edit score"]], rows)
        features[COLUMN["edit margin"]] = features[COLUMN["best edit score"]] - features[COLUMN["edit score"]]
        features[COLUMN["form count"]] = np.log1p(counts[rows])
        features[COLUMN["novel"]] = novel[rows]
        features[COLUMN["unseen"]] = counts[rows] == 0
        features[COLUMN["length"]] = np.minimum(own_sizes, 16) / 4 - 2
        return found
