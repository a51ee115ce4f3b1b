"""Finding the words in several parts. The parts are put together, and that form is read like any other."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, cheapest, lengths, numbered, picked, spans
from varkit.tagger.analyses import ALONE
from varkit.tagger.combination import Round
from varkit.tagger.parts.groups import JOINS_NEXT, JOINS_PREVIOUS, PREFIX, REACH, STEM, Group
from varkit.tagger.vocabulary import Scored

MAX_RUN = 4
UNKNOWN_WHOLE = -1.0  # the mean log odds that parts need if together they are no known spelling
MIN_LOG_ODDS, MIN_MEAN_LOG_ODDS = -4.0, -2.7
MAX_READINGS, MIN_ODDS = 3, 0.05
MIN_PROBABILITY = 0.03
WEIGHTS = np.array([1.5, 1.0, 0, -0.3, -0.5, 2.0, 1.0, 0.5, 0.5, 0.5, 0.3, 0.5, 0.5, -0.5, -0.5, -1.0, 0], np.float32)
OFFSET = -1.0


class Links(NamedTuple):
    """Groups of words, and a row of evidence for each reading of each."""

    groups: list[Group]
    rows: Array
    readings: Array
    evidence: Array

    def members(self) -> tuple[Array, Array]:
        """For each word of each row's group: the row, and the word."""
        sizes = lengths([group.places for group in self.groups])
        owners, places = spans((np.cumsum(sizes) - sizes)[self.rows], sizes[self.rows])
        return owners, np.array([place for group in self.groups for place in group.places], np.int64)[places]


def proposed_links(read: Round) -> Links | None:
    vocabulary = read.vocabulary
    places, odds = _groups(vocabulary.network.roles(read.states), np.repeat(np.arange(len(read.sizes)), read.sizes))
    if not len(places):
        return None
    parts = picked(read.written, read.words[places[places >= 0]])
    bounds = np.append([0], np.cumsum((places >= 0).sum(axis=1))).tolist()
    joined = ["".join(parts[start:end]) for start, end in pairwise(bounds)]
    # Most groups are faint guesses, and working out an unknown form is the dearest thing that a tagger does.
    is_kept = odds.mean(axis=1) > UNKNOWN_WHOLE
    faint = np.flatnonzero(~is_kept)
    is_kept[faint] = vocabulary.have_known_keys(picked(joined, faint))
    kept = np.flatnonzero(is_kept)
    if not len(kept):
        return None
    places, odds, (wholes, numbers) = places[kept], odds[kept], numbered(picked(joined, kept))
    groups = [Group(tuple(place for place in row if place >= 0)) for row in places.tolist()]
    forms, sizes = vocabulary.look_up(wholes)[0][numbers], (places >= 0).sum(axis=1)
    first, last = places[:, 0], places[np.arange(len(places)), sizes - 1]
    rows, readings, probabilities = vocabulary.scored(forms, read.states[last], MIN_ODDS, MAX_READINGS)
    ends, lemmas = read.best[np.stack([first, last])[:, rows]], vocabulary.lemmas.rows[readings]
    own = read.scored.readings[ends]
    strength = odds.sum(axis=1)
    rivals = np.full(len(read.words), -np.inf)
    for end in (first, last):
        np.maximum.at(rivals, end, strength)
    signs = [
        *(odds[rows].T / 2),
        sizes[rows] - 2,
        np.log(np.abs(last - first))[rows],
        (last - first != sizes - 1)[rows],
        np.log(probabilities) / 2,
        vocabulary.trust.rows[forms[rows]],
        np.log1p(vocabulary.counts.rows[forms[rows]]),
        vocabulary.lemma_counts.rows[lemmas] > 0,
        np.log1p(vocabulary.lemma_counts.rows[lemmas]) / 3,
        (vocabulary.tags.rows[own] == vocabulary.tags.rows[readings]).sum(axis=0),
        *(vocabulary.lemmas.rows[own] == lemmas),
        *read.scored.probabilities[ends],
        (np.maximum(rivals[first], rivals[last]) - strength)[rows].clip(max=6) / 3,
        ["+" in lemma for lemma in picked(vocabulary.lemma_names, lemmas)],
    ]
    return Links(groups, rows, readings, np.array(signs, np.float32).T)


def _groups(roles: Array, texts: Array) -> tuple[Array, Array]:
    """Rows of places, padded with -1, and the log odds of each group's weakest and strongest role."""
    found, weighed = [], []
    gaps = np.sort(np.stack([roles[:-1, JOINS_NEXT], roles[1:, JOINS_PREVIOUS]], axis=1), axis=1)
    is_open = np.append(_likely(gaps) & (texts[:-1] == texts[1:]), np.zeros(MAX_RUN, bool))
    starts = np.flatnonzero(is_open)
    for size in range(2, MAX_RUN + 1):
        starts = starts[is_open[starts + size - 2]]
        found.append(np.where(np.arange(MAX_RUN) < size, starts[:, None] + np.arange(MAX_RUN), -1))
        weighed.append(gaps[starts[:, None] + np.arange(size - 1)].min(axis=1))
    prefixes, stems = (np.flatnonzero(roles[:, role] > MIN_LOG_ODDS) for role in (PREFIX, STEM))
    nearest = np.searchsorted(stems, prefixes - REACH)
    owners, others = spans(nearest, np.searchsorted(stems, prefixes + REACH, side="right") - nearest)
    prefixes, stems = prefixes[owners], stems[others]
    odds = np.sort(np.stack([roles[prefixes, PREFIX], roles[stems, STEM]], axis=1), axis=1)
    kept = _likely(odds) & (texts[prefixes] == texts[stems]) & (stems != prefixes) & (stems != prefixes + 1)
    found.append(np.pad(np.stack([prefixes, stems], axis=1)[kept], ((0, 0), (0, MAX_RUN - 2)), constant_values=-1))
    return np.concatenate(found), np.concatenate([*weighed, odds[kept]])


def _likely(odds: Array) -> Array:
    return (odds[:, 0] > MIN_LOG_ODDS) & (odds.mean(axis=1) > MIN_MEAN_LOG_ODDS)


def with_links(
    scored: Scored, links: Links, probabilities: Array, kinds: Callable[[Array], Array]
) -> tuple[Scored, Array]:
    """The words' own readings and their groups', and the first part of each word that is best read in a group.

    `kinds` are the same for readings with the same tag and lemma.
    """
    owners, words = links.members()
    taken = np.full(scored.rows[-1] + 1, ALONE)
    for row in sorted(np.flatnonzero(probabilities >= MIN_PROBABILITY).tolist(), key=lambda row: -probabilities[row]):
        places = list(links.groups[links.rows[row]].places)
        if (taken[places] == ALONE).all():
            taken[places] = links.rows[row]
    kept = (taken[words] == links.rows[owners]) & (probabilities[owners] >= MIN_PROBABILITY)
    words, readings, shares = words[kept], links.readings[owners[kept]], probabilities[owners[kept]]
    # A word's own reading counts for the group if it is the same, and the others share what the group leaves.
    keys, own_keys = words << 40 | kinds(readings), scored.rows << 40 | kinds(scored.readings)
    touched = np.flatnonzero(taken[scored.rows] != ALONE)
    same = touched[np.isin(own_keys[touched], keys)]
    order = np.argsort(keys)
    twins = order[np.searchsorted(keys[order], own_keys[same])]
    is_likely = shares.copy()
    shares[twins] = np.maximum(shares[twins], scored.probabilities[same])
    others = scored.probabilities.copy()
    others[same] = 0
    left = 1 - np.bincount(words, shares, len(taken))
    others *= np.minimum(1, left.clip(min=0) / (np.bincount(scored.rows, others) + 1e-9))[scored.rows]
    merged = [np.append(*both) for both in ((scored.rows, words), (scored.readings, readings), (others, shares))]
    merged[2] /= np.maximum(1, np.bincount(merged[0], merged[2]))[merged[0]]
    best = cheapest(merged[0], -200 * merged[2], 1) - len(others)
    wins = (best >= 0) & (np.append(is_likely, [0])[best.clip(min=-1)] >= 0.25)
    lost = np.bincount(taken[taken != ALONE], ~wins[taken != ALONE], len(links.groups)) > 0
    firsts = np.array([min(group.places) for group in links.groups])
    wholes = np.where((taken != ALONE) & ~lost[taken], firsts[taken], ALONE)
    return Scored(*(column[merged[2] > 0] for column in merged)), wholes
