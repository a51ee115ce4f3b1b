"""Trigrams, variants and rules by name, and the choices that a scribe had."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Indices, group_numbers
from varkit.corpus.stream import WordStream
from varkit.engine.variants.corpus_rules import CorpusRules
from varkit.engine.variants.grouping import word_classes
from varkit.engine.variants.rules import Rule

OTHERWISE = "otherwise"


class Choices(NamedTuple):
    """Options with the same number in `variables` are rivals. `written` is a stream's types by options."""

    names: list[str]
    variables: Indices
    written: sparse.csr_array

    def where(self, options: Indices) -> "Choices":
        return Choices(
            [self.names[n] for n in options], group_numbers(self.variables[options]), self.written[:, options]
        )

    def positive(self) -> "Choices":
        """Without the options that only say that a rule was not used."""
        return self.where(np.flatnonzero([name != OTHERWISE for name in self.names]))


def _choices(stream: WordStream, variables: Iterable[Mapping[str, Mapping[str, float]]]) -> Choices:
    """Each variable maps its options to the forms that show them, and to how much of each form does."""
    number = {form: n for n, form in enumerate(stream.types)}
    options = [(n, name, forms) for n, variable in enumerate(variables) for name, forms in variable.items()]
    cells = [
        (number[form], column, share)
        for column, (_, _, forms) in enumerate(options)
        for form, share in forms.items()
        if form in number
    ]
    rows, columns, shares = np.array(cells).reshape(-1, 3).T
    written = sparse.csr_array(
        (shares.astype(np.float32), (rows.astype(np.int32), columns.astype(np.int32))), (len(number), len(options))
    )
    return Choices([name for _, name, _ in options], np.array([n for n, _, _ in options], np.intp), written)


def trigrams(stream: WordStream, engine: CorpusRules) -> Choices:
    """Of words that are no names or numerals. `_` is the edge of a word."""
    classes = word_classes(stream, np.ones(len(stream.types), bool))
    words = {form for found in engine.all_lists if found.word_class == "word" for form in found.forms}
    others = engine.form_counts.keys() - words
    holders: dict[str, dict[str, float]] = defaultdict(dict)
    for number, form in enumerate(stream.types):
        if classes[number] == "word" and form not in others:
            for start in range(len(form)):
                holders[f"_{form}_"[start : start + 3]][form] = 1
    return _choices(stream, ({trigram: forms} for trigram, forms in holders.items()))


def variants(stream: WordStream, engine: CorpusRules) -> Choices:
    """A form is counted for its commonest word only, since untagged text cannot say which it is."""
    lists = (
        [form for form in found.forms if engine.commonest_word[form].key == found.key]
        for found in engine.lists
        if found.word_class == "word"
    )
    return spellings(stream, [forms for forms in lists if len(forms) > 1])


def spellings(stream: WordStream, lists: Iterable[Collection[str]]) -> Choices:
    return _choices(stream, ({form: {form: 1} for form in forms} for forms in lists))


def rules(stream: WordStream, engine: CorpusRules) -> tuple[list[Rule], Choices]:
    """Each rule against the other spellings of the words that it applies in. A homograph counts by its share."""
    sides: dict[Rule, tuple[dict[str, float], dict[str, float]]] = defaultdict(lambda: ({}, {}))
    for derivation in engine.derivations:
        for rule in dict.fromkeys(rule for found in derivation.rules.values() for rule in found if not rule.keeps):
            for form, found in derivation.rules.items():
                side = sides[rule][rule not in found]
                side[form] = side.get(form, 0) + derivation.variants.forms[form] / engine.form_counts[form]
    return list(sides), _choices(stream, ({str(rule): used, OTHERWISE: rest} for rule, (used, rest) in sides.items()))
