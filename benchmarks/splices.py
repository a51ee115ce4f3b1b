"""Texts whose changes of writer are known: real texts by one writer, alone or spliced together.

The writers are dealt into two parts. Settings are chosen on `development`, and results are reported on `test`.
"""

import json
import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import DATA, read
from varkit.corpus.tokens import is_word
from varkit.engine.variants.keys import spelling_keys

WRITERS = DATA / "writers"
PARTS = ("development", "test")
STRETCHES = (300, 1000, 3000, 10_000, 25_000)
MARTIJN = {"development": "A B C F H L", "test": "Br D G O W Z"}
# One literary text from a manuscript or print. Town books and collections of statutes often have several hands.
LOW_GERMAN = {
    "development": "Bord._Marien-Kl. Flos_u._Bl._Helmst. Griseldis Kortw._Hist._Sifrit Verl._Sohn_Stockh._Hs.",
    "test": "Cincinnius_Nieder._1539 H._Bote_Boek_rade_1493 Nr._MoralB._Spr. Theophilus_Trier Veer_Koeplude "
    "Vespucci_Nygen_ins._1506",
}


class Case(NamedTuple):
    """`changes` are the first words of the new stretches, counted from 1. `stretch` is about the shortest's length."""

    source: str
    stretch: int
    words: list[str]
    changes: list[int]

    @property
    def tolerance(self):
        return max(100, self.stretch // 10)

    def has_change_near(self, word):
        return any(abs(word - change) <= self.tolerance for change in self.changes)


def records(name):
    return [json.loads(line) for line in (WRITERS / name).read_text("utf-8").splitlines()]


def lancelot():
    """The text, and its changes of hand as (line, word, scribe)."""
    rows = [line.split("\t") for line in (WRITERS / "lancelot-hands.tsv").read_text("utf-8").splitlines()[1:]]
    return (WRITERS / "lancelot.txt").read_text("utf-8"), [(int(line), int(word), hand) for line, word, hand in rows]


def lancelot_hands():
    text, rows = lancelot()
    words, hands = text.split(), defaultdict(list)
    for (_, start, hand), end in zip(rows, [*(word for _, word, _ in rows[1:]), len(words) + 1], strict=True):
        hands[hand] += words[start - 1 : end - 1]
    return dict(hands)


def martijn(part, signs=True):
    """Each witness as its passages, in the order of the poems."""
    witnesses = defaultdict(dict)
    for record in sorted(records("martijn-scribes.jsonl"), key=lambda record: record["passage"]):
        text = record["text"] if signs else re.sub("[^a-zA-Z ]", "", unicodedata.normalize("NFD", record["text"]))
        if record["scribe"] in MARTIJN[part].split():
            witnesses[record["scribe"]][record["passage"]] = text.split()
    return dict(witnesses)


def verse(part):
    """The works of 4,000 words or more, by (author, work)."""
    works = defaultdict(list)
    for record in records("verse-authors.jsonl"):
        works[record["author"], record["work"]] += record["text"].split()
    return dict(sorted(item for item in works.items() if len(item[1]) >= 4000)[PARTS.index(part) :: 2])


@cache
def low_german(part):
    texts = {document.id: document.text for document in read("tagging/ren-texts.train.conllu")}
    return {name: list(filter(is_word, texts[name].split())) for name in LOW_GERMAN[part].split()}


def modern_editions(part):
    """One spelling throughout, and many subjects: half of each book, 200,000 words at most."""
    halves = {}
    for name in ("kjv", "statenvertaling", "folio"):
        lines = (DATA / "parallel" / f"{name}.tsv").read_text("utf-8").splitlines()
        words = [word for line in lines for word in line.split("\t")[1].split()]
        halves[name] = words[PARTS.index(part) * len(words) // 2 :][: min(200_000, len(words) // 2)]
    return halves


def _joined(passages):
    return [word for words in passages.values() for word in words]


def sources(part):
    """For each source, its texts by one writer. Lancelot is in neither part, so that nothing is fitted on it."""
    return {
        "Martijn": {name: _joined(passages) for name, passages in martijn(part).items()},
        "Martijn, no signs": {name: _joined(passages) for name, passages in martijn(part, signs=False).items()},
        "Low German": low_german(part),
        "verse": verse(part),
    }


def _lengths(stretch, shape, random):
    return (stretch * np.array(shape) * random.uniform(0.7, 1.4, len(shape))).astype(int).tolist()


def _spliced_witnesses(witnesses, lengths, random):
    """Each scribe takes up the poems at the passage after that in which the last one stopped."""
    pieces, last, name = [], "", None
    for number, length in enumerate(lengths):
        name = random.choice([other for other in witnesses if other != name])
        passages = [passage for passage in witnesses[name] if passage > last]
        piece = []
        for passage in passages[0 if number else random.integers(len(passages)) :]:
            if len(piece) < length:
                piece, last = piece + witnesses[name][passage], passage
        pieces.append(piece[:length])
    return pieces


def _spliced_texts(texts, lengths, random):
    """A text that returns goes on where it stopped. Of works with an author, neighbours have different ones."""
    names, pieces, reached, last = list(texts), [], {}, None
    for length in lengths:
        writer = [name[0] if isinstance(name, tuple) else name for name in names]
        last = random.choice([n for n in range(len(names)) if last is None or writer[n] != writer[last]])
        words = texts[names[last]]
        start = reached.get(last, random.integers(max(1, len(words) - length)))
        pieces.append(words[start : start + length])
        reached[last] = start + length
    return pieces


def spliced(part, repeats, seed=0):
    """For each source and length: texts with one change, and fewer with three or with an insertion."""
    random = np.random.default_rng([seed, PARTS.index(part)])
    for source, texts in sources(part).items():
        witnesses = martijn(part, source == "Martijn") if source.startswith("Martijn") else None
        for stretch in STRETCHES:
            for shape in [(1, 1)] * repeats + [(1, 1, 1, 1), (6, 1, 6)] * (repeats // 4):
                for _ in range(30):  # the texts may be too short
                    lengths = _lengths(stretch, shape, random)
                    pieces = (_spliced_witnesses if witnesses else _spliced_texts)(witnesses or texts, lengths, random)
                    if list(map(len, pieces)) == lengths:
                        changes = [start + 1 for start in accumulate(lengths[:-1])]
                        yield Case(source, stretch, [word for piece in pieces for word in piece], changes)
                        break


def unspliced(part, repeats, seed=0):
    """Every text by one writer whole, with `stretch` 0, and excerpts as long as the texts with one change."""
    random = np.random.default_rng([seed, PARTS.index(part), 1])
    for source, texts in (sources(part) | {"modern editions": modern_editions(part)}).items():
        yield from (Case(source, 0, words, []) for words in texts.values())
        for stretch in STRETCHES:
            for _ in range(repeats):
                length = sum(_lengths(stretch, (1, 1), random))
                if long_enough := [words for words in texts.values() if len(words) > length]:
                    words = long_enough[random.integers(len(long_enough))]
                    start = random.integers(len(words) - length)
                    yield Case(source, stretch, words[start : start + length], [])


def levelled(part, repeats):
    """The poets in one spelling, that of their keys, as if one copyist had levelled them."""
    poets = [case for case in (*spliced(part, repeats), *unspliced(part, repeats // 2)) if case.source == "verse"]
    return [case._replace(words=spelling_keys(map(str.lower, case.words))) for case in poets]
