"""A list of words in which those near a form are found by walking a trie, not by a scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.engine.arrays import Array, code_points, lengths, letters_of, spans
from varkit.engine.rules import Rule
from varkit.engine.trie import NOWHERE, ROOT, Trie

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
        number = self.numbers.get
        return np.array([number(word, UNLISTED) for word in words], np.int64)

    @cached_property
    def _built(self) -> tuple[Trie, Array]:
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
        return self._built[0]

    def ending_at(self, nodes: Array) -> Array:
        return self._built[1].take(nodes)

    def follow(self, nodes: Array, letters: Array) -> tuple[Array, Array]:
        """The node after each row of letters, and the length of the longest word that ended on the way."""
        nodes, longest = nodes.copy(), np.zeros(len(nodes), np.int64)
        rows = np.arange(len(nodes))
        for place, column in enumerate(letters.T, 1):
            rows = rows[(column[rows] > 0) & (nodes[rows] != NOWHERE)]
            if not len(rows):
                break
            nodes[rows] = reached = self.trie.step(nodes[rows], column[rows])
            longest[rows[self.ending_at(reached) != UNLISTED]] = place
        return nodes, longest

    def near(self, forms: Sequence[str], edits: int = 1) -> tuple[Array, Array, Array]:
        """The words within this Levenshtein distance."""
        walk = _Walk(self, forms)
        while len(walk.places):
            free = np.flatnonzero(walk.changes < edits)
            owners, children = self.trie.children(walk.nodes[free])
            owners = free[owners]
            replaced = walk.letters[walk.places[owners]] > 0
            deleted = free[walk.letters[walk.places[free]] > 0]
            walk.advance(
                np.concatenate([owners, owners[replaced], deleted]),
                np.concatenate([children, children[replaced], walk.nodes[deleted]]),
                np.repeat([0, 1], [len(owners), replaced.sum() + len(deleted)]),
            )
        return walk.found()

    def rewritten(self, forms: Sequence[str], rules: Sequence[Rule]) -> tuple[Array, Array, Array]:
        """The words that any choice of the rules makes. Contexts are those of the form as it is written."""
        walk, lines = _Walk(self, forms), "\n".join(["", *forms, ""])
        alphabet = set(lines)
        matches = [[found.start() for found in rule.pattern(alphabet).finditer(lines)] for rule in rules]
        sites = np.array([start for starts in matches for start in starts], np.int64)
        rule_at = np.repeat(np.arange(len(rules)), lengths(matches))[np.argsort(sites, kind="stable")]
        counts = np.bincount(sites, minlength=len(lines))
        first = np.cumsum(counts) - counts
        targets, consumed = code_points([rule.target for rule in rules]), lengths([rule.source for rule in rules])
        while len(walk.places):
            owners, used = spans(first[walk.places], counts[walk.places] * (walk.changes < MAX_RULES_PER_WORD))
            walk.advance(owners, self.follow(walk.nodes[owners], targets[rule_at[used]])[0], consumed[rule_at[used]])
        return walk.found()


class _Walk:
    """Paths through the trie, each at a place in one of the forms, which stand on the lines of one text."""

    def __init__(self, index: WordIndex, forms: Sequence[str]) -> None:
        self.index = index
        self.letters = letters_of(["", *forms])
        sizes = lengths(forms) + 1
        self.ends = np.cumsum(sizes)
        self.places = self.ends - sizes + 1
        self.nodes, self.changes = np.full(len(forms), ROOT), np.zeros(len(forms), np.int64)
        self.finished = [(self.places[:0], self.nodes[:0], self.changes[:0])]

    def advance(self, changing: Array, nodes: Array, consumed: Array) -> None:
        """Every path copies its next letter, and those in `changing` also branch off to `nodes`."""
        letters = self.letters[self.places]
        ended = letters == 0
        self.finished.append((self.places[ended], self.nodes[ended], self.changes[ended]))
        nodes = np.concatenate([self.index.trie.step(self.nodes, letters), nodes])
        alive = np.flatnonzero(nodes != NOWHERE)
        self.nodes = nodes[alive]
        self.places = np.concatenate([self.places + 1, self.places[changing] + consumed])[alive]
        self.changes = np.concatenate([self.changes, self.changes[changing] + 1])[alive]

    def found(self) -> tuple[Array, Array, Array]:
        places, nodes, changes = map(np.concatenate, zip(*self.finished, strict=True))
        words = self.index.ending_at(nodes)
        listed = np.flatnonzero(words != UNLISTED)
        listed = listed[np.argsort(changes[listed], kind="stable")]
        pairs, first = np.unique((np.searchsorted(self.ends, places[listed]) << 32) | words[listed], return_index=True)
        return pairs >> 32, pairs & 0xFFFFFFFF, changes[listed[first]]
