"""Words in several parts, as a corpus shows them: *goe de*, *Sinte Cruijs*, *keuren … af*."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Indel

from varkit.arrays import Array
from varkit.corpus.document import Word

REACH = 14  # words between two parts, at most
ROLES = JOINS_NEXT, JOINS_PREVIOUS, PREFIX, STEM = range(4)

PartGroup = tuple[int, ...]  # the places of a word's parts, in the order in which they make the word


def groups_in(words: Sequence[Word]) -> Iterator[PartGroup]:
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
            apart = max(_similarity([before], word.lemma), _similarity([word], word.lemma))
            if _similarity([before, word], word.lemma) > apart + 0.1:
                found.append([place - 1, place])
    for group in found:
        if len(group) > 1:
            orders = [tuple(group), (group[-1], *group[:-1])]
            yield max(orders, key=lambda order: _similarity([words[n] for n in order], words[order[0]].lemma))


def _similarity(words: Sequence[Word], lemma: str) -> float:
    return Indel.normalized_similarity("".join(word.form for word in words).lower(), lemma.lower())


def roles_of(groups: Sequence[PartGroup], size: int) -> Array:
    """(words, roles): the network's training targets."""
    roles = np.zeros((size, len(ROLES)), np.float32)
    for places in map(list, groups):
        if places == list(range(places[0], places[0] + len(places))):
            roles[places[:-1], JOINS_NEXT] = roles[places[1:], JOINS_PREVIOUS] = 1
        else:
            roles[places[0], PREFIX] = roles[places[-1], STEM] = 1
    return roles
