"""Which spelling was chosen on each occasion: the sociolinguist's variables, their variants and their occasions.

Counting a variant against its occasions is what keeps the subject out. A new subject changes how often a word is
needed, and another hand or place changes how it is spelt.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, Mask, distinct, group_numbers, lengths, letters_of, numbered, picked
from varkit.corpus.stream import WordStream, count_matrix
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.variants.corpus_rules import CorpusRules
from varkit.engine.variants.grouping import candidate_pairs, pair_log_odds
from varkit.engine.variants.letters import is_vowel
from varkit.engine.variants.rules import NOTHING, Rule
from varkit.engine.variants.word_classes import word_classes
from varkit.learn.matrices import one_hot
from varkit.learn.softmax import logistic

OTHERWISE = "otherwise"
MAX_PAIRED_FORMS = 5000
PAIRS_PER_FORM = 2
MIN_PAIR_LOG_ODDS = -1.0
MIN_FORMS = 2  # with a variant of a letter, for that to be marked
FREQUENT_WORDS = 200
EDGE = "#"
CLASSES = EDGE, "C", "V"


@dataclass(frozen=True)
class Variables:
    """`written` (types, variants) says how often one token of a word type shows each variant. The rest are (variants,).

    Variants with the same `variable` are alternatives, and together make up its occasions. One that is not `marked`
    is only what the others leave over, and is no feature of its own.
    """

    names: list[str]
    variable: Indices
    written: sparse.csr_array
    marked: Mask

    @property
    def membership(self) -> sparse.csr_array:
        """(variants, variables)"""
        return one_hot(self.variable, self.variable.max(initial=-1) + 1)

    def select(self, variants: Indices) -> "Variables":
        names = picked(self.names, variants)
        return Variables(names, self.variable[variants], self.written[:, variants], self.marked[variants])

    def only_marked(self) -> "Variables":
        return self.select(np.flatnonzero(self.marked))

    def counts(self, tokens: sparse.csr_array) -> tuple[Floats, Floats]:
        """From (groups, types): how often each variant was chosen, and on how many occasions, as (groups, variants)."""
        times = (tokens @ self.written).toarray().astype(float)
        return times, (times @ self.membership)[:, self.variable]


def _from_forms(types: list[str], variables: Iterable[Mapping[str, Mapping[str, float]]]) -> Variables:
    """Each variable maps its variants to the forms that show them, each with a weight. The variant "" is unmarked."""
    number = {form: n for n, form in enumerate(types)}
    variants = [(n, name, forms) for n, variable in enumerate(variables) for name, forms in variable.items()]
    cells = [
        (number[form], column, weight)
        for column, (_, _, forms) in enumerate(variants)
        for form, weight in forms.items()
        if form in number
    ]
    rows, columns, weights = np.array(cells).reshape(-1, 3).T
    written = sparse.csr_array(
        (weights.astype(np.float32), (rows.astype(np.int32), columns.astype(np.int32))), (len(types), len(variants))
    )
    names, variable = [name for _, name, _ in variants], np.array([n for n, _, _ in variants], np.intp)
    return Variables([name or OTHERWISE for name in names], variable, written, lengths(names) > 0)


def spellings(types: list[str], lists: Iterable[Collection[str]]) -> Variables:
    """Each list is a variable, and its forms are the variants."""
    return _from_forms(types, ({form: {form: 1} for form in forms} for forms in lists))


def variants(stream: WordStream, corpus: CorpusRules) -> Variables:
    """The variant lists. A form is counted for its commonest word only, since untagged text cannot say which it is."""
    lists = (
        [form for form in found.forms if corpus.commonest_word[form].key == found.key]
        for found in corpus.lists
        if found.word_class == "word"
    )
    return spellings(stream.types, [forms for forms in lists if len(forms) > 1])


def rules(stream: WordStream, corpus: CorpusRules) -> tuple[list[Rule], Variables]:
    """Each rule against the other spellings of the words that it applies in. A homograph counts by its share."""
    sides: dict[Rule, tuple[dict[str, float], dict[str, float]]] = defaultdict(lambda: ({}, {}))
    for derivation in corpus.derivations:
        for rule in dict.fromkeys(rule for found in derivation.rules.values() for rule in found if not rule.keeps):
            for form, found in derivation.rules.items():
                side = sides[rule][rule not in found]
                side[form] = side.get(form, 0) + derivation.variants.forms[form] / corpus.form_counts[form]
    return list(sides), _from_forms(stream.types, ({str(rule): used, "": rest} for rule, (used, rest) in sides.items()))


def trigrams(stream: WordStream, corpus: CorpusRules) -> Variables:
    """Of words that are no names or numerals. `_` is the edge of a word. A trigram has no alternatives."""
    words = {form for found in corpus.all_lists if found.word_class == "word" for form in found.forms}
    others = corpus.form_counts.keys() - words
    holders: dict[str, dict[str, float]] = defaultdict(dict)
    for form, word_class in zip(stream.types, word_classes(stream, np.ones(len(stream.types), bool)), strict=True):
        if word_class == "word" and form not in others:
            for start in range(len(form)):
                holders[f"_{form}_"[start : start + 3]][form] = 1
    return _from_forms(stream.types, ({trigram: forms} for trigram, forms in holders.items()))


# The rest need no variant lists. They read the types numbered `words`, commonest first; `keys` are those of all types.


def frequent_words(stream: WordStream, words: Indices, keys: list[str]) -> Variables:
    """One variable, for which every token is an occasion: which frequent word it is, however it is spelt."""
    key = group_numbers(picked(keys, words))
    order = np.argsort(-np.bincount(key, np.bincount(stream.ids)[words]), kind="stable")
    names = picked(stream.types, words[np.unique(key, return_index=True)[1][order[:FREQUENT_WORDS]]])
    variant, every = np.full(len(keys), len(names)), np.arange(len(names) + 1)
    variant[words] = np.minimum(np.argsort(order)[key], len(names))
    return Variables([*names, OTHERWISE], 0 * every, one_hot(variant, len(every)), every < len(names))


def form_pairs(stream: WordStream, words: Indices) -> tuple[Variables, Floats]:
    """*daer* for *dar*: each form against its likeliest commoner variants; and each pair's probability."""
    pairs = candidate_pairs(stream.types, words[:MAX_PAIRED_FORMS].tolist())
    odds = pair_log_odds(stream, pairs)
    order = np.lexsort((-odds, pairs[:, 1]))
    rank = np.arange(len(order)) - np.searchsorted(pairs[order, 1], pairs[order, 1])
    kept = order[(rank < PAIRS_PER_FORM) & (odds[order] > MIN_PAIR_LOG_ODDS)]
    forms, every = picked(stream.types, pairs[kept].ravel()), np.arange(2 * len(kept))
    names = [f"{form} for {forms[n - 1]}" if n % 2 else OTHERWISE for n, form in enumerate(forms)]
    written = count_matrix(pairs[kept].ravel(), every, (len(stream.types), len(every)))
    return Variables(names, every // 2, written, every % 2 == 1), logistic(odds[kept])


def key_letters(types: list[str], words: Indices, keys: list[str]) -> Variables:
    """*gh* for *g*: how each letter of a word's key is written. This reaches words that occur only once."""
    forms, keys = picked(types, words), picked(keys, words)
    alphabet, letters = _number_letters(keys)
    classes = np.array([0, *(1 + is_vowel(letter) for letter in alphabet[1:])])[letters]
    at = np.flatnonzero(letters)
    shape = len(CLASSES), len(alphabet), len(CLASSES)
    contexts = np.ravel_multi_index((classes[at - 1], letters[at], classes[at + 1]), shape)
    pieces, written = numbered(list(chain.from_iterable(_align_to_keys(forms, keys))))

    def name(context: int, piece: int) -> str:
        before, letter, after = np.unravel_index(context, shape)
        return f"{pieces[piece] or NOTHING} for {alphabet[letter]} / {CLASSES[before]}_{CLASSES[after]}"

    return _from_occurrences(len(types), words.repeat(lengths(keys)), contexts, written, name)


def letter_bigrams(types: list[str], words: Indices) -> Variables:
    """*z* after *s*: what follows each letter. This sees what no key foresees, such as abbreviation signs."""
    forms = [unicodedata.normalize("NFD", form) for form in picked(types, words)]
    alphabet, letters = _number_letters(forms)
    shown = [f"◌{letter}" if unicodedata.combining(letter) else letter for letter in alphabet]
    owners = words.repeat(lengths(forms) + 1)
    return _from_occurrences(len(types), owners, letters[:-1], letters[1:], lambda a, b: f"{shown[b]} after {shown[a]}")


def _number_letters(words: list[str]) -> tuple[list[str], Indices]:
    """The alphabet, and the words' letters in a row as its numbers. The edges of words are number 0."""
    codes, letters = distinct(letters_of(["", *words]).astype(np.int64))
    return [EDGE, *map(chr, codes[1:].tolist())], letters


def _align_to_keys(forms: list[str], keys: list[str]) -> Iterable[Sequence[str]]:
    """What each form has for each letter of its key: gh-e-l-ij-c for *gelik*."""
    differing = {form: key for form, key in zip(forms, keys, strict=True) if form != key}
    pieces = EditCosts.plain([*differing, *differing.values()]).pieces([*differing.values()], [*differing])
    aligned = {form: [before + first, *rest] for form, (before, first, *rest) in zip(differing, pieces, strict=True)}
    return (aligned.get(form, form) for form in forms)


def _from_occurrences(
    type_count: int, types: Indices, contexts: Indices, outcomes: Indices, name: Callable[[int, int], str]
) -> Variables:
    """The arrays are (occurrences,). Each context is a variable, whose outcomes are its variants, commonest first."""
    width = outcomes.max() + 1
    events, event = distinct(contexts * width + outcomes)
    forms = np.bincount(event)
    order = np.lexsort((-forms, events // width))
    events, variable = events[order], distinct(events // width)[1][order]
    # The commonest variant is what the others leave over, so it would count the same change twice.
    marked = (np.diff(variable, prepend=-1) == 0) & (forms[order] >= MIN_FORMS)
    names = [name(*divmod(one, width)) if marked[n] else OTHERWISE for n, one in enumerate(events.tolist())]
    return Variables(names, variable, count_matrix(types, np.argsort(order)[event], (type_count, len(events))), marked)
