"""Variant lists for a corpus without lemmas.

An inverted index of spelling keys proposes pairs of forms, and a logistic regression scores them: on whether they look
alike, stand between the same words, and differ in a way that many other such pairs in the corpus do. The last is what
adapts the method to a language.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix
from rapidfuzz.process import cpdist
from scipy import sparse

from varkit.arrays import Floats, Indices, group_numbers, lengths, picked
from varkit.corpus.stream import WordStream, count_matrix
from varkit.engine.variants.keys import skeleton_keys, spelling_keys
from varkit.engine.variants.lists import VariantList
from varkit.engine.variants.rules import Rule
from varkit.engine.variants.word_classes import word_classes

WEIGHTS_FILE = Path(__file__).with_name("grouping_weights.json")  # tools/fit_grouping.py writes it
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())["weights"]
KNOWN_RULE_WEIGHT = 1.5  # not fitted: how far a table can be trusted is its author's to say
MIN_LOG_ODDS = 0.25
CANDIDATES_PER_KEY = 6
PAIRS_AT_ONCE = 20_000


def lists_by_spelling(stream: WordStream, min_count: int = 2, known: Sequence[Rule] = ()) -> list[VariantList]:
    """Forms that occur `min_count` times, in groups. A difference that a `known` rule makes gets more credit."""
    counts = np.bincount(stream.ids, minlength=len(stream.types))
    classes = word_classes(stream, counts >= min_count)
    order = [n for n in np.lexsort((np.array(stream.types), -counts)).tolist() if counts[n] >= min_count]
    pairs = candidate_pairs(stream.types, [n for n in order if classes[n] != "numeral"])
    odds = pair_log_odds(stream, pairs, known)
    links: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for (common, rare), value in zip(pairs[odds > MIN_LOG_ODDS].tolist(), odds[odds > MIN_LOG_ODDS], strict=True):
        links[rare].append((value, common))
    heads: dict[int, int] = {}
    groups: dict[int, dict[str, int]] = defaultdict(dict)
    for n in order:
        # A form joins one commoner form only, so that two common words never merge through a rare one.
        heads[n] = heads[max(links[n])[1]] if n in links else n
        groups[heads[n]][stream.types[n]] = int(counts[n])
    return [VariantList(stream.types[head], "", forms, classes[head]) for head, forms in groups.items()]


def candidate_pairs(types: list[str], commonest_first: list[int]) -> Indices:
    """(pairs, 2): a commoner and a rarer type, with the same skeleton or with keys that meet by symmetric deletion."""
    forms = [types[n] for n in commonest_first]
    index: dict[str, list[int]] = defaultdict(list)
    pairs: list[tuple[int, int]] = []
    for n, key, skeleton in zip(commonest_first, spelling_keys(forms), skeleton_keys(forms), strict=True):
        commoner: set[int] = set()
        for entry in {f"={key}", f"#{skeleton}", key, *(key[:i] + key[i + 1 :] for i in range(len(key)))}:
            listed = index[entry]
            commoner.update(listed)
            if len(listed) < CANDIDATES_PER_KEY:
                listed.append(n)
        pairs.extend((other, n) for other in sorted(commoner))
    return np.array(pairs, np.intp).reshape(-1, 2)


def pair_log_odds(stream: WordStream, pairs: Indices, known: Sequence[Rule] = ()) -> Floats:
    """The log-odds that each pair is one word."""
    odds: Floats = np.zeros(len(pairs))
    if len(pairs):
        odds = sum((WEIGHTS[name] * values for name, values in pair_features(stream, pairs).items()), odds)
    return odds + KNOWN_RULE_WEIGHT * np.array(_made_by(known, stream.types, pairs)) if known else odds


def pair_features(stream: WordStream, pairs: Indices) -> dict[str, Floats]:
    """The inputs of the logistic regression, each (pairs,)."""
    key = spelling_keys(stream.types)
    skeletons = skeleton_keys(stream.types)
    skeleton = group_numbers(skeletons)
    common, rare = pairs.T
    left, right = picked(key, common), picked(key, rare)
    differences = list(map(_difference, left, right))
    difference = group_numbers(differences)
    times_seen = np.bincount(difference)[difference]
    similarity = _context_similarity(stream, skeleton, pairs)
    length = lengths(key)[pairs].min(axis=1)
    log_frequency = np.log(np.bincount(stream.ids)[rare])
    same_key = np.array([first == second for first, second in zip(left, right, strict=True)])

    def among_others(values: Floats) -> Floats:
        """The mean over the other pairs with this difference, shrunk towards the mean of all."""
        others = np.bincount(difference, values)[difference] - values
        return np.asarray(np.log((others + 3 * values.mean() + 1e-3) / (times_seen + 2) / (values.mean() + 1e-3)))

    features = {
        "bias": np.ones(len(pairs)),
        "same key": same_key,
        "same skeleton": skeleton[common] == skeleton[rare],
        "edits": cpdist(left, right, scorer=Levenshtein.distance),
        "edits as written": cpdist(*(picked(stream.types, side) for side in pairs.T), scorer=Levenshtein.distance),
        "at the start": np.array([at_start for _, at_start, _ in differences]) & ~same_key,
        "at the end": np.array([at_end for _, _, at_end in differences]) & ~same_key,
        "adds letters": np.array([not letters[0] for letters, _, _ in differences]) & ~same_key,
        "length": np.log1p(length),
        "skeleton length": np.log1p(lengths(skeletons)[pairs].min(axis=1)),
        "context similarity": np.sqrt(similarity),
        "log frequency": log_frequency,
        "context similarity by log frequency": np.sqrt(similarity) * log_frequency,
        # A difference that is mere spelling shows in pairs with similar contexts, and in long words.
        "difference in similar contexts": among_others(similarity) * ~same_key,
        "difference in long words": among_others((length >= 6) * 1.0) * ~same_key,
    }
    return {name: np.asarray(values, np.float64) for name, values in features.items()}


def _difference(first: str, second: str) -> tuple[tuple[str, ...], bool, bool]:
    """The letters that differ, and whether they stand at the start and at the end."""
    start = Prefix.similarity(first, second)
    first, second = first[start:], second[start:]
    if end := Postfix.similarity(first, second):
        first, second = first[:-end], second[:-end]
    return (first, second) if first < second else (second, first), not start, not end


def _made_by(rules: Sequence[Rule], types: list[str], pairs: Indices) -> list[bool]:
    by_letters: dict[tuple[str, ...], list[Rule]] = defaultdict(list)
    for rule in rules:
        by_letters[_difference(rule.source, rule.target)[0]].append(rule)
    return [
        any(rule.turns(a, b) or rule.turns(b, a) for rule in by_letters.get(_difference(a, b)[0], ()))
        for a, b in ((types[common], types[rare]) for common, rare in pairs.tolist())
    ]


def _context_similarity(stream: WordStream, skeleton: Indices, pairs: Indices) -> Floats:
    """The cosine of two types' neighbours, weighted by positive pointwise mutual information (PPMI)."""
    shape = (len(stream.types), int(skeleton.max()) + 1)
    before, after = stream.ids[:-1], stream.ids[1:]
    contexts = sparse.hstack(
        [count_matrix(after, skeleton[before], shape), count_matrix(before, skeleton[after], shape)]
    ).tocoo()
    marginal = contexts.sum(axis=0) ** 0.75
    expected = contexts.sum(axis=1)[contexts.row] * marginal[contexts.col] / marginal.sum()
    contexts.data = np.maximum(np.log(contexts.data / expected), 0) * contexts.data**0.25
    unit = sparse.diags_array(1 / np.sqrt((contexts**2).sum(axis=1) + 1e-9)) @ contexts.tocsr()
    unit.sort_indices()
    batches = np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1)
    return np.concatenate([(unit[batch[:, 0]] * unit[batch[:, 1]]).sum(axis=1) for batch in batches])
