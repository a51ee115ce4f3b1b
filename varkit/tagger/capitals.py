"""Lemmas as the corpus writes them. The models know them in lower case, and the tag tells *Berg* from *berg*."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array
from varkit.tagger.candidates.lexicon import Lexicon, folded_lemma


@dataclass(frozen=True)
class Capitals:
    """`naming` marks the tags whose lemmas mostly have a capital. The two tables hold what the rule would get wrong."""

    naming: Array
    names: dict[str, str]
    others: dict[str, str]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Capitals":
        counts = lexicon.counts()
        leaning: Counter[str] = Counter()
        for entry in counts:
            leaning[entry.tag] += 1 if entry.lemma != entry.lemma.lower() else -1
        spellings: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for entry, count in counts.items():
            spellings[folded_lemma(entry.lemma), leaning[entry.tag] > 0][entry.lemma] += count
        tables: tuple[dict[str, str], dict[str, str]] = {}, {}
        for (lemma, is_name), written in spellings.items():
            if (usual := written.most_common(1)[0][0]) != _by_rule(lemma, is_name):
                tables[not is_name][lemma] = usual
        return cls(np.array([leaning[tag] > 0 for tag in lexicon.tags]), *tables)

    def written(self, lemma: str, is_name: bool) -> str:
        return (self.names if is_name else self.others).get(lemma) or _by_rule(lemma, is_name)


def _by_rule(lemma: str, is_name: bool) -> str:
    if not is_name:
        return lemma
    clitics, plus, name = lemma.rpartition("+")
    return clitics + plus + name[:1].upper() + name[1:]
