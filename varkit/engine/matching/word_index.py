"""Fuzzy look-up in a list of words, by a breadth-first search of its trie."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from varkit.arrays import Array, code_points, lengths, letters_of, spans
from varkit.engine.matching.trie import NOWHERE, ROOT, Trie
from varkit.engine.variants.rules import Rule

UNLISTED = -1
MAX_RULES_PER_WORD = 4


@dataclass(frozen=True)
class WordIndex:
    """`words` are sorted and distinct. A search returns the forms' numbers, the words' numbers and the changes made."""

    words: list[str]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def sizes(self) -> Array:
        return lengths(self.words)

    def find(self, words: Sequence[str]) -> Array:
        return np.fromiter(map(self.numbers.get, words, repeat(UNLISTED)), np.int64, len(words))

    @cached_property
    def _trie_and_endings(self) -> tuple[Trie, Array]:
        letters = letters_of(self.words)
        words = np.arange(len(self.words))
        places, left, nodes = np.cumsum(self.sizes) - self.sizes + words, self.sizes, np.zeros_like(words)
        parents, symbols = [words[:0]], [letters[:0]]
        last, total = np.zeros(len(words), np.int64), 1
        while len(words):
            letter = letters[places]
            new = np.append(True, (nodes[1:] != nodes[:-1]) | (letter[1:] != letter[:-1]))
            parents.append(nodes[new])
            symbols.append(letter[new])
            last[words] = nodes = np.cumsum(new) + (total - 1)
            total += len(parents[-1])
            longer = left > 1
            words, places, left, nodes = words[longer], places[longer] + 1, left[longer] - 1, nodes[longer]
        ending = np.full(total + 1, UNLISTED)  # the last is for NOWHERE
        ending[last] = np.arange(len(last))
        return Trie(np.concatenate(symbols), np.bincount(np.concatenate(parents), minlength=total)), ending

    @property
    def trie(self) -> Trie:
        return self._trie_and_endings[0]

    def ending_at(self, nodes: Array) -> Array:
        return self._trie_and_endings[1].take(nodes)

    def follow(self, nodes: Array, letters: Array) -> tuple[Array, Array]:
        """The node after each row of letters, and the length of the longest word that ended on the way."""
        nodes, longest = nodes.copy(), np.zeros(len(nodes), np.int64)
        rows = (nodes != NOWHERE).nonzero()[0]
        for place, column in enumerate(letters.T, 1):
            rows = rows.compress(column[rows] > 0)
            if not len(rows):
                break
            nodes[rows] = reached = self.trie.step(nodes.take(rows), column[rows])
            longest[rows.compress(self.ending_at(reached) != UNLISTED)] = place
            rows = rows.compress(reached != NOWHERE)
        return nodes, longest

    def near(self, forms: Sequence[str], edits: int = 1) -> tuple[Array, Array, Array]:
        """The words within this Levenshtein distance."""
        letters = letters_of(["", *forms])

        def edit(places: Array, nodes: Array) -> tuple[Array, Array]:
            owners, children = self.trie.children(nodes)
            within, inserted = letters.take(places) > 0, places.take(owners)
            replaced = within.take(owners)
            return (
                np.concatenate([inserted, inserted.compress(replaced) + 1, places.compress(within) + 1]),
                np.concatenate([children, children.compress(replaced), nodes.compress(within)]),
            )

        return self._walk(letters, edit, edits)

    def rewritten(
        self, forms: Sequence[str], rules: Sequence[Rule], vowels: str | None = None
    ) -> tuple[Array, Array, Array]:
        """The words that any choice of the rules makes. Contexts are those of the form as it is written."""
        lines = "\n".join(["", *forms, ""])
        alphabet = set(lines)
        matches = [list(map(re.Match.start, rule.pattern(alphabet, vowels).finditer(lines))) for rule in rules]
        sites = np.fromiter(chain.from_iterable(matches), np.int64)
        rule_at = np.repeat(np.arange(len(rules)), lengths(matches))[np.argsort(sites, kind="stable")]
        counts = np.bincount(sites, minlength=len(lines))
        first = np.cumsum(counts) - counts
        targets, consumed = code_points([rule.target for rule in rules]), lengths([rule.source for rule in rules])

        def apply_rules(places: Array, nodes: Array) -> tuple[Array, Array]:
            owners, used = spans(first.take(places), counts.take(places))
            used = rule_at.take(used)
            nodes = self.follow(nodes.take(owners), targets.take(used, axis=0))[0]
            alive = nodes != NOWHERE
            return (places.take(owners) + consumed.take(used)).compress(alive), nodes.compress(alive)

        return self._walk(letters_of(["", *forms]), apply_rules, MAX_RULES_PER_WORD)

    def _walk(
        self, letters: Array, change: Callable[[Array, Array], tuple[Array, Array]], most: int
    ) -> tuple[Array, Array, Array]:
        """A path is a place in the `letters` of the forms, which have zeros around them, and a node. It copies letters
        as far as it can, and from every point on its way new paths branch off with one more change."""
        edges = (letters == 0).nonzero()[0]
        places, nodes = edges[:-1] + 1, np.full(len(edges) - 1, ROOT)
        found = []
        for changes in range(most + 1):
            passed = [(places, nodes)]
            while len(places):
                nodes = self.trie.step(nodes, letters.take(places))
                alive = (nodes != NOWHERE).nonzero()[0]
                places, nodes = places.take(alive) + 1, nodes.take(alive)
                passed.append((places, nodes))
            places, nodes = map(np.concatenate, zip(*passed, strict=True))
            ended = letters.take(places) == 0
            words = self.ending_at(nodes.compress(ended))
            found.append((edges[1:].searchsorted(places.compress(ended)) << 32 | words).compress(words != UNLISTED))
            if changes == most or not len(places):
                break
            places, nodes = change(places, nodes)
        pairs, first = np.unique(np.concatenate(found), return_index=True)
        return pairs >> 32, pairs & 0xFFFFFFFF, lengths(found).cumsum().searchsorted(first, "right")
