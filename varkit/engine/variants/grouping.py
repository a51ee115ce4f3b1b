"""Variant lists for a corpus without lemmas.

Two forms are one word if they look alike, stand between the same words, and differ in a way that many
other such pairs in the corpus do. The last is what adapts the method to a language.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein, Postfix, Prefix
from rapidfuzz.process import cpdist
from scipy import sparse

from varkit.arrays import Indices, group_numbers
from varkit.corpus.stream import WordStream, count_matrix
from varkit.engine.variants.keys import keys, skeleton_rules, spelling_keys
from varkit.engine.variants.lists import VariantList
from varkit.engine.variants.rules import Rule
from varkit.engine.variants.word_classes import are_numerals

# Log-odds that two forms share a lemma, as fitted by benchmarks/fit_grouping.py.
WEIGHTS = {
    "bias": -5.64,
    "same key": 1.78,
    "same skeleton": 1.01,
    "edits": -0.93,
    "edits as written": -0.27,
    "at the start": -1.36,
    "at the end": 1.66,
    "adds letters": 0.76,
    "length": 2.90,
    "skeleton length": -0.23,
    "like contexts": 0.64,
    "evidence": -0.48,
    "like contexts, by evidence": 1.78,
    "difference in like contexts": 0.99,
    "difference in long words": 0.37,
    "known rule": 1.5,  # not fitted: how far a table can be trusted is its author's to say
}
LINK_ODDS = 0.25
CANDIDATES_PER_KEY = 6
NAME_CAPITALS = 0.5
PAIRS_AT_ONCE = 20_000


def lists_by_spelling(stream: WordStream, min_count: int = 2, known: Sequence[Rule] = ()) -> list[VariantList]:
    """Forms that occur `min_count` times, in groups. A difference that a `known` rule makes gets more credit."""
    counts = np.bincount(stream.ids, minlength=len(stream.types))
    classes = word_classes(stream, counts >= min_count)
    order = [n for n in np.lexsort((np.array(stream.types), -counts)).tolist() if counts[n] >= min_count]
    pairs = candidate_pairs(stream.types, [n for n in order if classes[n] != "numeral"])
    heads = {n: n for n in order}
    if len(pairs):
        odds = pair_odds(stream, pairs, known)
        links: dict[int, list[tuple[float, int]]] = defaultdict(list)
        for (common, rare), value in zip(pairs[odds > LINK_ODDS].tolist(), odds[odds > LINK_ODDS], strict=True):
            links[rare].append((value, common))
        # A form joins one commoner form only, so that two common words never merge through a rare one.
        for n in order:
            if n in links:
                heads[n] = heads[max(links[n])[1]]
    groups: dict[int, dict[str, int]] = defaultdict(dict)
    for n, head in heads.items():
        groups[head][stream.types[n]] = int(counts[n])
    return [VariantList(stream.types[head], "", forms, classes[head]) for head, forms in groups.items()]


def word_classes(stream: WordStream, wanted: NDArray[np.bool_]) -> dict[int, str]:
    """`numeral`, `name` or `word` for the wanted types. A name is mostly capitalised, in all its spellings."""
    numbers = np.flatnonzero(wanted).tolist()
    forms = [stream.types[n] for n in numbers]
    key = group_numbers(spelling_keys(forms))
    capitals, tokens = (
        np.bincount(key, np.bincount(stream.ids, weights, len(stream.types))[numbers])[key]
        for weights in (stream.capitalised, None)
    )
    written_in_capitals = stream.capitalised.sum() > len(stream.ids) / 2
    names = (capitals > NAME_CAPITALS * tokens) & (not written_in_capitals)
    return {
        n: "numeral" if numeral else "name" if name else "word"
        for n, numeral, name in zip(numbers, are_numerals(forms), names, strict=True)
    }


def candidate_pairs(types: list[str], commonest_first: list[int]) -> Indices:
    """Rows of (commoner type, rarer type) whose keys are one letter apart or have the same skeleton."""
    forms = [types[n] for n in commonest_first]
    index: dict[str, list[int]] = defaultdict(list)
    pairs: list[tuple[int, int]] = []
    for n, key, skeleton in zip(commonest_first, spelling_keys(forms), keys(forms, skeleton_rules()), strict=True):
        commoner: set[int] = set()
        for entry in {f"={key}", f"#{skeleton}", key, *(key[:i] + key[i + 1 :] for i in range(len(key)))}:
            listed = index[entry]
            commoner.update(listed)
            if len(listed) < CANDIDATES_PER_KEY:
                listed.append(n)
        pairs.extend((other, n) for other in sorted(commoner))
    return np.array(pairs, np.intp).reshape(-1, 2)


def pair_odds(stream: WordStream, pairs: Indices, known: Sequence[Rule] = ()) -> NDArray[np.float64]:
    """The log-odds that each pair is one word."""
    return sum((WEIGHTS[name] * sign for name, sign in pair_signs(stream, pairs, known).items()), np.zeros(len(pairs)))


def pair_signs(stream: WordStream, pairs: Indices, known: Sequence[Rule] = ()) -> dict[str, NDArray[np.float64]]:
    """What speaks for or against each pair being one word."""
    key = spelling_keys(stream.types)
    skeletons = keys(stream.types, skeleton_rules())
    skeleton = group_numbers(skeletons)
    common, rare = pairs.T
    left, right = [key[n] for n in common], [key[n] for n in rare]
    differences = list(map(_difference, left, right))
    difference = group_numbers(differences)
    times_seen = np.bincount(difference)[difference]
    likeness = _context_likeness(stream, skeleton, pairs)
    length = np.array(list(map(len, key)))[pairs].min(axis=1)
    evidence = np.log(np.bincount(stream.ids)[rare])
    same_key = np.array([first == second for first, second in zip(left, right, strict=True)])

    def among_others(values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The mean over the other pairs with this difference, drawn towards the mean of all."""
        others = np.bincount(difference, values)[difference] - values
        return np.asarray(np.log((others + 3 * values.mean() + 1e-3) / (times_seen + 2) / (values.mean() + 1e-3)))

    signs = {
        "bias": np.ones(len(pairs)),
        "same key": same_key,
        "same skeleton": skeleton[common] == skeleton[rare],
        "edits": cpdist(left, right, scorer=Levenshtein.distance),
        "edits as written": cpdist(*([stream.types[n] for n in side] for side in pairs.T), scorer=Levenshtein.distance),
        "at the start": np.array([at_start for _, at_start, _ in differences]) & ~same_key,
        "at the end": np.array([at_end for _, _, at_end in differences]) & ~same_key,
        "adds letters": np.array([not letters[0] for letters, _, _ in differences]) & ~same_key,
        "length": np.log1p(length),
        "skeleton length": np.log1p(np.array(list(map(len, skeletons)))[pairs].min(axis=1)),
        "like contexts": np.sqrt(likeness),
        "evidence": evidence,
        "like contexts, by evidence": np.sqrt(likeness) * evidence,
        # A difference that is mere spelling shows in pairs with like contexts, and in long words.
        "difference in like contexts": among_others(likeness) * ~same_key,
        "difference in long words": among_others((length >= 6) * 1.0) * ~same_key,
        "known rule": _made_by(known, stream.types, pairs) if known else np.zeros(len(pairs)),
    }
    return {name: np.asarray(sign, np.float64) for name, sign in signs.items()}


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

    def makes(rule: Rule, source: str, target: str) -> bool:
        places = ((source[:n], source[n + len(rule.source) :]) for n in range(len(source) + 1))
        return any(
            (before + rule.source + after, before + rule.target + after) == (source, target)
            and rule.fits(before, after)
            for before, after in places
        )

    return [
        any(makes(rule, a, b) or makes(rule, b, a) for rule in by_letters.get(_difference(a, b)[0], ()))
        for a, b in ((types[common], types[rare]) for common, rare in pairs.tolist())
    ]


def _context_likeness(stream: WordStream, skeleton: Indices, pairs: Indices) -> NDArray[np.float64]:
    """The cosine of two types' neighbours, weighted by how surprising each neighbour is."""
    shape = (len(stream.types), int(skeleton.max()) + 1)
    before, after = stream.ids[:-1], stream.ids[1:]
    contexts = sparse.hstack(
        [count_matrix(after, skeleton[before], shape), count_matrix(before, skeleton[after], shape)]
    ).tocoo()
    usual = contexts.sum(axis=0) ** 0.75
    expected = contexts.sum(axis=1)[contexts.row] * usual[contexts.col] / usual.sum()
    contexts.data = np.maximum(np.log(contexts.data / expected), 0) * contexts.data**0.25
    unit = sparse.diags_array(1 / np.sqrt((contexts**2).sum(axis=1) + 1e-9)) @ contexts.tocsr()
    unit.sort_indices()
    batches = np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1)
    return np.concatenate([(unit[batch[:, 0]] * unit[batch[:, 1]]).sum(axis=1) for batch in batches])
