"""Aligning the words of old lines with those of modern ones, also where words are joined, split, added or lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from rapidfuzz.distance import LCSseq

from varkit.arrays import picked
from varkit.engine.variants.keys import spelling_keys
from varkit.engine.variants.lists import Pair
from varkit.progress import tracked

Words = tuple[str, ...]
Link = tuple[int, int, int, int]  # the start and end of the old words, and of the modern ones

SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))
MAX_STRETCH = 30  # words on either side between two anchors; more than that is another text
LINK_BONUS, EXTRA_WORD_COST, LEXICON_BONUS = 3.0, 1.5, 8.0
ALIKE, ALIKE_IF_JOINED = 0.55, 0.75
MIN_COUNT, MIN_SHARE = 3, 0.3
SIGNIFICANT = 1.0  # a t-score; two lines in common give at most √2


def align_words(lines: Sequence[tuple[Words, Words]]) -> list[list[Link]]:
    """For lines of folded words. Words with the same spelling key anchor a line, and the stretches between are aligned
    by their letters; then again, with the lexicon that this gave. Links between unlike words must recur."""
    words = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(lines))))
    letters = (word.replace("'", "").replace("-", "") or word for word in words)
    aligner = _Aligner(dict(zip(words, spelling_keys(letters), strict=True)))
    anchored = [aligner.anchor(*line) for line in tracked(lines, "Aligning lines")]
    anchors = Counter(
        (old[i], new[j]) for (old, new), (links, _) in zip(lines, anchored, strict=True) for i, _, j, _ in links
    )
    stretches = Counter(stretch[2:] for _, between in anchored for stretch in between)
    for _ in tracked(range(2), "Learning a lexicon"):
        solved = {stretch: aligner.align_stretch(*stretch) for stretch in stretches}
        counts = Counter(anchors)
        for stretch, count in stretches.items():
            for link in solved[stretch]:
                counts[linked(*stretch, link)] += count
        aligner.learn(counts)
    trusted = {
        stretch: [link for link in links if aligner.trusts(*linked(*stretch, link))]
        for stretch, links in solved.items()
    }
    for links, between in anchored:
        links += [(i + a, i + b, j + c, j + d) for i, j, old, new in between for a, b, c, d in trusted[old, new]]
    return [sorted(links) for links, _ in anchored]


def linked(old: Sequence[str], new: Sequence[str], link: Link) -> Pair:
    return " ".join(old[link[0] : link[1]]), " ".join(new[link[2] : link[3]])


class _Aligner:
    def __init__(self, keys: dict[str, str]) -> None:
        self.keys = keys
        numbers: dict[str, int] = {}
        self.numbers = {word: numbers.setdefault(key, len(numbers)) for word, key in keys.items()}
        self.lexicon: dict[Pair, float] = {}

    def anchor(self, old: Words, new: Words) -> tuple[list[Link], list[tuple[int, int, Words, Words]]]:
        """The links between words with one key, and the start and the words of each stretch between them."""
        links: list[Link] = []
        between, i, j = [], 0, 0
        numbers = ([self.numbers[word] for word in side] for side in (old, new))
        for a, b, size in LCSseq.editops(*numbers).as_matching_blocks():
            if 0 < a - i <= MAX_STRETCH and 0 < b - j <= MAX_STRETCH:
                between.append((i, j, old[i:a], new[j:b]))
            i, j = a + size, b + size
            links += zip(range(a, i), range(a + 1, i + 1), range(b, j), range(b + 1, j + 1), strict=True)
        return links, between

    def align_stretch(self, old: Words, new: Words) -> list[Link]:
        """The best links in order, by dynamic programming. A word without one costs nothing."""
        best: dict[tuple[int, int], tuple[float, list[Link]]] = {}
        for i in range(len(old) + 1):
            for j in range(len(new) + 1):
                ways = [best.get((i - 1, j), (0.0, [])), best.get((i, j - 1), (0.0, []))]
                for link, gain in self._ending_at(old, new, i, j):
                    score, links = best[link[0], link[2]]
                    ways.append((score + gain, [*links, link]))
                best[i, j] = max(ways, key=lambda way: way[0])
        return best[len(old), len(new)][1]

    def _ending_at(self, old: Words, new: Words, i: int, j: int) -> Iterator[tuple[Link, float]]:
        for taken, given in SHAPES:
            if taken <= i and given <= j:
                shared, letters = self._overlap(old[i - taken : i], new[j - given : j])
                if taken == given or shared >= ALIKE_IF_JOINED * letters:
                    link = (i - taken, i, j - given, j)
                    gain = max(2 * shared - letters, -2.5) + LINK_BONUS - EXTRA_WORD_COST * (taken + given - 2)
                    yield link, gain + LEXICON_BONUS * self.lexicon.get(linked(old, new, link), 0)

    def _overlap(self, old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
        """How many letters of the two sides' keys are shared, and how many there are."""
        first, second = "".join([self.keys[word] for word in old]), "".join([self.keys[word] for word in new])
        return 2 * LCSseq.similarity(first, second), len(first) + len(second)

    def learn(self, counts: Counter[Pair]) -> None:
        """A pair's strength is the larger of its shares in its old and in its modern word."""
        olds, news = Counter[str](), Counter[str]()
        for (old, new), count in counts.items():
            olds[old] += count
            news[new] += count
        recurring = {pair: count for pair, count in counts.items() if count >= MIN_COUNT}
        self.lexicon = {(old, new): count / min(olds[old], news[new]) for (old, new), count in recurring.items()}

    def trusts(self, old: str, new: str) -> bool:
        shared, letters = self._overlap(old.split(), new.split())
        alike = shared >= ALIKE * letters or 2 * LCSseq.similarity(old, new) >= ALIKE * (len(old) + len(new))
        return alike or self.lexicon.get((old, new), 0) >= MIN_SHARE


def kvec(lines: Sequence[tuple[Words, Words]]) -> Counter[Pair]:
    """K-vec (Fung and Church 1994) as Tjong Kim Sang uses it: words are translations if they occur in the same lines.

    Returns each old word with the modern word of the highest t-score, and the number of lines that they share.
    As in the paper, only lines with equally many words on both sides count, and a pair that occurs once is left out.
    """
    from scipy import sparse

    equal = [line for line in lines if len(line[0]) == len(line[1])]
    sides = []
    for side in range(2):
        numbers: dict[str, int] = {}
        cells = [
            (k, numbers.setdefault(word, len(numbers)))
            for k, line in enumerate(equal)
            for word in dict.fromkeys(line[side])
        ]
        if not cells:
            return Counter()
        sides.append((list(numbers), sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))))
    (olds, old_vectors), (news, new_vectors) = sides
    both = (old_vectors.T @ new_vectors).tocoo()
    expected = old_vectors.sum(axis=0)[both.row] * new_vectors.sum(axis=0)[both.col] / len(equal)
    scores = (both.data - expected) / np.sqrt(both.data)
    fit = np.flatnonzero((both.data > 1) & (scores > SIGNIFICANT))
    ranks = np.lexsort((-scores[fit], both.row[fit]))
    best = fit[ranks][np.unique(both.row[fit][ranks], return_index=True)[1]]
    pairs = zip(picked(olds, both.row[best]), picked(news, both.col[best]), strict=True)
    return Counter(dict(zip(pairs, both.data[best].astype(int).tolist(), strict=True)))
