"""Lemmas by analogy, for a form that is a known word with something added, or two known words in one.

*heeftmen* is *heeft* and *men*, so where its lemma is `hebben+men`, *-men* makes the pattern `…+men`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array, cheapest, picked
from varkit.learn.hashing import hashes, joint_hash
from varkit.tagger.candidates.lexicon import Lexicon

FIRST, SECOND = "\1", "\2"  # stand in a pattern for the lemmas of the known words
MAX_AFFIX, MIN_STEM = 6, 2
MAX_PATTERNS, MIN_SHARE = 3, 0.03
STEM_LEMMAS = 2

Stems = Mapping[str, Sequence[tuple[str, int]]]


@dataclass(frozen=True)
class Analogies:
    """`rules` has a line for each pattern: its condition, itself, the words that follow it, and their share.
    `stems` is (stems, 3): a key, one of its commonest lemmas, and its tag."""

    rules: str
    stems: Array

    @classmethod
    def fit(cls, lexicon: Lexicon) -> tuple["Analogies", list[tuple[int, str]]]:
        """Also the kinds of analogy that explain the lexicon's own pairs, after their numbers."""
        table, pairs = _stem_table(lexicon), lexicon.pairs
        stems, whole = stem_lemmas(table, lexicon), np.flatnonzero(pairs.whole)
        keys = picked(lexicon.by_key.index.words, lexicon.by_key.key_numbers[pairs.forms[whole]])
        lemmas = picked(lexicon.lemmas.words, pairs.lemmas[whole])
        applicable: Counter[str] = Counter()
        supporting: dict[str, set[tuple[str, str]]] = defaultdict(set)
        explained: dict[tuple[str, str], list[str]] = {pair: [] for pair in zip(keys, lemmas, strict=True)}
        for (key, lemma), own in explained.items():
            for condition, first, second, tag, _ in _segmentations(key, stems):
                applicable[condition] += 1
                if first in lemma and second in lemma and (pattern := _pattern(lemma, first, second)):
                    supporting[f"{condition}\t{pattern}"].add((key, lemma))
                    own.append(f"{condition}\t{pattern}\t{tag}")
        numbered_pairs = zip(whole.tolist(), keys, lemmas, strict=True)
        kinds = [(number, kind) for number, key, lemma in numbered_pairs for kind in explained[key, lemma]]
        best = defaultdict(list)
        for rule, words in sorted(supporting.items(), key=lambda item: (-len(item[1]), item[0])):
            condition = rule.partition("\t")[0]
            if (share := len(words) / (applicable[condition] + 2)) >= MIN_SHARE:
                best[condition].append(f"{rule}\t{len(words)}\t{share:.2f}")
        return cls("\n".join(rule for rules in best.values() for rule in rules[:MAX_PATTERNS]), table), kinds

    @cached_property
    def _rules(self) -> dict[str, list[tuple[str, int, float]]]:
        rules = defaultdict(list)
        for condition, pattern, words, share in (line.split("\t") for line in self.rules.split("\n") if line):
            rules[condition].append((pattern, int(words), float(share)))
        return rules

    def propose(self, keys: Sequence[str], stems: Stems) -> tuple[Array, list[str], dict[str, Array]]:
        """Each candidate's key number, lemma and features, the weakest first. The feature `kind` is a hash of the rule
        and the stem's tag, which together say much about the form's tag."""
        rules, lemmas, kinds, numbers = self._rules, [], [], []
        for row, key in enumerate(keys):
            for condition, first, second, tag, stem_share in _segmentations(key, stems):
                for pattern, words, share in rules.get(condition, ()):
                    lemmas.append(pattern.replace(FIRST, first).replace(SECOND, second))
                    kinds.append(f"{condition}\t{pattern}\t{tag}")
                    numbers.append((row, share, words, stem_share, bool(second)))
        rows, shares, support, stem_shares, are_pairs = np.array(numbers, float).reshape(-1, 5).T
        strength = shares * np.sqrt(stem_shares)
        features = {"analogy": strength, "analogies": strength, "analogy words": np.log1p(support)}
        features |= {"stem": stem_shares, "pair": are_pairs, "kind": joint_hash(hashes(kinds))}
        order = np.argsort(strength, kind="stable")
        return rows[order].astype(np.int64), picked(lemmas, order), {name: own[order] for name, own in features.items()}


def _stem_table(lexicon: Lexicon) -> Array:
    forms, lemmas, tags, _, counts = lexicon.entries[lexicon.entries[:, 3] == 0].T
    keys = lexicon.by_key.key_numbers[forms]
    order = np.lexsort((-counts, lemmas, keys))
    commonest = order[np.diff(keys[order] * len(lexicon.lemmas.words) + lemmas[order], prepend=-1) != 0]
    kept = commonest[cheapest(keys[commonest], -np.log(counts[commonest]), STEM_LEMMAS)]
    return np.column_stack([keys[kept], lemmas[kept], tags[kept]])


def stem_lemmas(table: Array, lexicon: Lexicon) -> Stems:
    stems = defaultdict(list)
    keys, lemmas = picked(lexicon.by_key.index.words, table[:, 0]), picked(lexicon.lemmas.words, table[:, 1])
    for key, lemma, tag in zip(keys, lemmas, table[:, 2].tolist(), strict=True):
        if lemma and len(key) >= MIN_STEM:
            stems[key].append((lemma, tag))
    return stems


def _segmentations(key: str, stems: Stems) -> Iterator[tuple[str, str, str, int, float]]:
    """Each way to read the key: a condition, the known lemmas, the tag of the last, and how much of it is known."""
    size = len(key)
    for cut in range(1, size):
        left, right = stems.get(key[:cut], ()), stems.get(key[cut:], ())
        if not (left or right):
            continue
        if size - cut <= MAX_AFFIX:
            for lemma, tag in left:
                yield f"-{key[cut:]}", lemma, "", tag, cut / size
        if cut <= MAX_AFFIX:
            for lemma, tag in right:
                yield f"{key[:cut]}-", lemma, "", tag, 1 - cut / size
        if left and right and MIN_STEM < cut < size - MIN_STEM:
            (first, first_tag), (second, tag) = left[0], right[0]
            yield f"{first_tag} {tag}", first, second, tag, min(cut, size - cut) / size


def _pattern(lemma: str, first: str, second: str) -> str:
    pattern = lemma.replace(first, FIRST, 1)
    if not second:
        return pattern
    pattern = pattern.replace(second, SECOND, 1)
    return pattern if SECOND in pattern and len(pattern) <= 4 else ""
