"""Truecasing of lemmas. The models know them in lower case, and the tag tells *Berg* from *berg*."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array
from varkit.storage.records import stored_as
from varkit.tagger.candidates.lexicon import Lexicon, folded_lemma


@stored_as(name_tags="naming")
@dataclass(frozen=True)
class Truecaser:
    """`name_tags` (tags,) marks those whose lemmas mostly have a capital. The two tables hold the exceptions."""

    name_tags: Array
    names: dict[str, str]
    others: dict[str, str]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Truecaser":
        counts = lexicon.counts()
        votes: Counter[str] = Counter()
        for entry in counts:
            votes[entry.tag] += 1 if entry.lemma != entry.lemma.lower() else -1
        spellings: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for entry, count in counts.items():
            spellings[folded_lemma(entry.lemma), votes[entry.tag] > 0][entry.lemma] += count
        tables: tuple[dict[str, str], dict[str, str]] = {}, {}
        for (lemma, is_name), written in spellings.items():
            if (usual := written.most_common(1)[0][0]) != _by_rule(lemma, is_name):
                tables[not is_name][lemma] = usual
        return cls(np.array([votes[tag] > 0 for tag in lexicon.tags]), *tables)

    def truecased(self, lemma: str, is_name: bool) -> str:
        return (self.names if is_name else self.others).get(lemma) or _by_rule(lemma, is_name)


def _by_rule(lemma: str, is_name: bool) -> str:
    if not is_name:
        return lemma
    clitics, plus, name = lemma.rpartition("+")
    return clitics + plus + name[:1].upper() + name[1:]
