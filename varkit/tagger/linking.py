"""Words in several parts, next to each other or apart: *goe de*, *Sinte Cruijs*, *keuren … af*.

To link them, the parts are put together, and that form is read like any other.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from varkit.arrays import Array, cheapest, lengths, numbered, picked, spans
from varkit.corpus.document import Word
from varkit.tagger.analyses import ALONE
from varkit.tagger.combination import EncodedTexts
from varkit.tagger.form_cache import ScoredReadings

REACH = 14  # words between two parts, at most
ROLES = JOINS_NEXT, JOINS_PREVIOUS, PREFIX, STEM = range(4)
MAX_RUN = 4
UNKNOWN_WHOLE = -1.0  # the mean log odds that parts need if together they are no known spelling
MIN_LOG_ODDS, MIN_MEAN_LOG_ODDS = -4.0, -2.7
MAX_READINGS, MIN_ODDS = 3, 0.05
MIN_PROBABILITY = 0.03
# The features, each with its weight before training.
STARTING_WEIGHTS = {
    "weakest role": 1.5, "strongest role": 1, "parts": 0, "distance": -0.3, "apart": -0.5, "reading": 2, "coverage": 1,
    "form count": 0.5, "known lemma": 0.5, "lemma count": 0.5, "same tags": 0.3, "lemma of first": 0.5,
    "lemma of last": 0.5, "first alone": -0.5, "last alone": -0.5, "rival margin": -1, "clitic": 0,
}  # fmt: skip
OFFSET = -1.0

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


class LinkCandidates(NamedTuple):
    """Candidate groups of words, with a row for each reading of each. `features` is (rows, features)."""

    groups: list[PartGroup]
    rows: Array
    readings: Array
    features: Array

    def members(self) -> tuple[Array, Array]:
        """For each word of each row's group: the row, and the word."""
        sizes = lengths(self.groups)
        owners, places = spans((np.cumsum(sizes) - sizes)[self.rows], sizes[self.rows])
        return owners, np.array([place for group in self.groups for place in group], np.int64)[places]


def proposed_links(encoded: EncodedTexts) -> LinkCandidates | None:
    cache = encoded.cache
    places, odds = _candidate_groups(
        cache.network.roles(encoded.states), np.repeat(np.arange(len(encoded.sizes)), encoded.sizes)
    )
    if not len(places):
        return None
    parts = picked(encoded.written, encoded.words[places[places >= 0]])
    bounds = np.append([0], np.cumsum((places >= 0).sum(axis=1))).tolist()
    joined = ["".join(parts[start:end]) for start, end in pairwise(bounds)]
    # Most groups are improbable, and reading an unknown form is the costliest thing that a tagger does.
    is_kept = odds.mean(axis=1) > UNKNOWN_WHOLE
    improbable = np.flatnonzero(~is_kept)
    is_kept[improbable] = cache.have_known_keys(picked(joined, improbable))
    kept = np.flatnonzero(is_kept)
    if not len(kept):
        return None
    places, odds, (wholes, numbers) = places[kept], odds[kept], numbered(picked(joined, kept))
    groups = [tuple(place for place in row if place >= 0) for row in places.tolist()]
    forms, sizes = cache.look_up(wholes)[0][numbers], (places >= 0).sum(axis=1)
    first, last = places[:, 0], places[np.arange(len(places)), sizes - 1]
    rows, readings, probabilities = cache.score_readings(forms, encoded.states[last], MIN_ODDS, MAX_READINGS)
    ends, lemmas = encoded.best[np.stack([first, last])[:, rows]], cache.lemmas.rows[readings]
    own = encoded.scored.readings[ends]
    strength = odds.sum(axis=1)
    rivals = np.full(len(encoded.words), -np.inf)
    for end in (first, last):
        np.maximum.at(rivals, end, strength)
    same_lemma, alone = cache.lemmas.rows[own] == lemmas, encoded.scored.probabilities[ends]
    features = {
        "weakest role": odds[rows, 0] / 2,
        "strongest role": odds[rows, 1] / 2,
        "parts": sizes[rows] - 2,
        "distance": np.log(np.abs(last - first))[rows],
        "apart": (last - first != sizes - 1)[rows],
        "reading": np.log(probabilities) / 2,
        "coverage": cache.coverage.rows[forms[rows]],
        "form count": np.log1p(cache.counts.rows[forms[rows]]),
        "known lemma": cache.lemma_counts.rows[lemmas] > 0,
        "lemma count": np.log1p(cache.lemma_counts.rows[lemmas]) / 3,
        "same tags": (cache.tags.rows[own] == cache.tags.rows[readings]).sum(axis=0),
        "lemma of first": same_lemma[0],
        "lemma of last": same_lemma[1],
        "first alone": alone[0],
        "last alone": alone[1],
        "rival margin": (np.maximum(rivals[first], rivals[last]) - strength)[rows].clip(max=6) / 3,
        "clitic": ["+" in lemma for lemma in picked(cache.lemma_names, lemmas)],
    }
    return LinkCandidates(groups, rows, readings, np.array([features[name] for name in STARTING_WEIGHTS], np.float32).T)


def _candidate_groups(roles: Array, texts: Array) -> tuple[Array, Array]:
    """Places (groups, MAX_RUN), padded with -1, and the log odds (groups, 2) of the weakest and strongest role."""
    found, run_odds = [], []
    gaps = np.sort(np.stack([roles[:-1, JOINS_NEXT], roles[1:, JOINS_PREVIOUS]], axis=1), axis=1)
    is_open = np.append(_are_likely(gaps) & (texts[:-1] == texts[1:]), np.zeros(MAX_RUN, bool))
    starts = np.flatnonzero(is_open)
    for size in range(2, MAX_RUN + 1):
        starts = starts[is_open[starts + size - 2]]
        found.append(np.where(np.arange(MAX_RUN) < size, starts[:, None] + np.arange(MAX_RUN), -1))
        run_odds.append(gaps[starts[:, None] + np.arange(size - 1)].min(axis=1))
    prefixes, stems = (np.flatnonzero(roles[:, role] > MIN_LOG_ODDS) for role in (PREFIX, STEM))
    nearest = np.searchsorted(stems, prefixes - REACH)
    owners, others = spans(nearest, np.searchsorted(stems, prefixes + REACH, side="right") - nearest)
    prefixes, stems = prefixes[owners], stems[others]
    odds = np.sort(np.stack([roles[prefixes, PREFIX], roles[stems, STEM]], axis=1), axis=1)
    kept = _are_likely(odds) & (texts[prefixes] == texts[stems]) & (stems != prefixes) & (stems != prefixes + 1)
    found.append(np.pad(np.stack([prefixes, stems], axis=1)[kept], ((0, 0), (0, MAX_RUN - 2)), constant_values=-1))
    return np.concatenate(found), np.concatenate([*run_odds, odds[kept]])


def _are_likely(odds: Array) -> Array:
    return (odds[:, 0] > MIN_LOG_ODDS) & (odds.mean(axis=1) > MIN_MEAN_LOG_ODDS)


def with_links(
    scored: ScoredReadings, links: LinkCandidates, probabilities: Array, reading_keys: Callable[[Array], Array]
) -> tuple[ScoredReadings, Array]:
    """The words' own readings and their groups', and the first part of each word that is best read in a group.

    Groups are taken greedily. `reading_keys` are the same for readings with the same tag and lemma.
    """
    owners, words = links.members()
    taken = np.full(scored.rows[-1] + 1, ALONE)
    for row in sorted(np.flatnonzero(probabilities >= MIN_PROBABILITY).tolist(), key=lambda row: -probabilities[row]):
        places = list(links.groups[links.rows[row]])
        if (taken[places] == ALONE).all():
            taken[places] = links.rows[row]
    kept = (taken[words] == links.rows[owners]) & (probabilities[owners] >= MIN_PROBABILITY)
    words, readings, shares = words[kept], links.readings[owners[kept]], probabilities[owners[kept]]
    # A word's own reading counts for the group if it is the same, and the others share what the group leaves.
    keys, own_keys = words << 40 | reading_keys(readings), scored.rows << 40 | reading_keys(scored.readings)
    touched = np.flatnonzero(taken[scored.rows] != ALONE)
    same = touched[np.isin(own_keys[touched], keys)]
    order = np.argsort(keys)
    matches = order[np.searchsorted(keys[order], own_keys[same])]
    group_shares = shares.copy()
    shares[matches] = np.maximum(shares[matches], scored.probabilities[same])
    others = scored.probabilities.copy()
    others[same] = 0
    left = 1 - np.bincount(words, shares, len(taken))
    others *= np.minimum(1, left.clip(min=0) / (np.bincount(scored.rows, others) + 1e-9))[scored.rows]
    merged = [np.append(*both) for both in ((scored.rows, words), (scored.readings, readings), (others, shares))]
    merged[2] /= np.maximum(1, np.bincount(merged[0], merged[2]))[merged[0]]
    best = cheapest(merged[0], -200 * merged[2], 1) - len(others)
    wins = (best >= 0) & (np.append(group_shares, [0])[best.clip(min=-1)] >= 0.25)
    lost = np.bincount(taken[taken != ALONE], ~wins[taken != ALONE], len(links.groups)) > 0
    firsts = np.array(list(map(min, links.groups)))
    wholes = np.where((taken != ALONE) & ~lost[taken], firsts[taken], ALONE)
    return ScoredReadings(*(column[merged[2] > 0] for column in merged)), wholes
