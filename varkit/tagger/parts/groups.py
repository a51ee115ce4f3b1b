"""Words in several parts, as a corpus shows them: *goe de*, *Sinte Cruijs*, *keuren … af*."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from varkit.arrays import Array
from varkit.corpus.document import Word
from varkit.tagger.candidates.lexicon import folded

REACH = 14  # words between two parts, at most
ROLES = JOINS_NEXT, JOINS_PREVIOUS, PREFIX, STEM = range(4)


class Group(NamedTuple):
    """`places` are in the order in which the parts make the word."""

    places: tuple[int, ...]

    @property
    def is_run(self) -> bool:
        return self.places == tuple(range(self.places[0], self.places[0] + len(self.places)))

    def form(self, forms: Sequence[str]) -> str:
        return folded("".join([forms[place] for place in self.places]))


def groups_in(words: Sequence[Word]) -> Iterator[Group]:
    """Words that share a lemma and are marked as parts, or that are neighbours and together look more like it."""
    open_groups: dict[str, list[int]] = {}
    found = []
    for place, word in enumerate(words):
        if word.is_part:
            group = open_groups.get(word.lemma, [])
            if not group or place - group[-1] > (REACH if len(group) == 1 else 1):
                group = open_groups[word.lemma] = []
                found.append(group)
            group.append(place)
        elif place and (before := words[place - 1]).lemma == word.lemma and not before.is_part:
            apart = max(_likeness([before], word.lemma), _likeness([word], word.lemma))
            if _likeness([before, word], word.lemma) > apart + 0.1:
                found.append([place - 1, place])
    for group in found:
        if len(group) > 1:
            orders = [tuple(group), (group[-1], *group[:-1])]
            yield Group(max(orders, key=lambda order: _likeness([words[n] for n in order], words[order[0]].lemma)))


def _likeness(words: Sequence[Word], lemma: str) -> float:
    return Indel.normalized_similarity("".join(word.form for word in words).lower(), lemma.lower())


def roles_of(groups: Sequence[Group], size: int) -> Array:
    roles = np.zeros((size, len(ROLES)), np.float32)
    for group in groups:
        places = list(group.places)
        if group.is_run:
            roles[places[:-1], JOINS_NEXT] = roles[places[1:], JOINS_PREVIOUS] = 1
        else:
            roles[places[0], PREFIX] = roles[places[-1], STEM] = 1
    return roles
