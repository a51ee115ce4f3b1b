"""The work of `match` and `expand`: from an old form to modern words, and from a word to its old spellings."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter
from typing import Protocol, runtime_checkable

from varkit.corpus.labels import clean
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold
from varkit.engine.generation.generator import Spelling, with_modern_form
from varkit.engine.matching.candidates import METHODS
from varkit.engine.matching.matcher import MAX_LETTERS, Match, is_matchable
from varkit.engine.variants.lists import VariantList
from varkit.errors import InputError, UsageError, brief_repr
from varkit.formats.arguments import Source, as_corpus
from varkit.formats.input_file import UNTAGGED
from varkit.models.catalogue import resolve_plug_in
from varkit.models.normaliser import ModelSource, NormaliserModel, load_normaliser
from varkit.normaliser.model import is_frequent

_SPECIAL = re.compile(r'[\\.^$*+?()\[\]{}|"]')


@runtime_checkable
class Matcher(Protocol):
    """What a plug-in provides: for each folded form, up to `most` modern words, each with its probability."""

    def rank(self, forms: Sequence[str], most: int) -> Iterable[Iterable[tuple[str, float]]]: ...


def match_forms(forms: list[str], model: ModelSource | Matcher, top: int, phonetic: str | None) -> list[list[Match]]:
    model = resolve_plug_in("matcher", model, Matcher, "rank(forms, most)")
    if not isinstance(model, Matcher):
        return load_normaliser(model).trained.matcher.with_phonetic_key(phonetic).match(forms, top)
    if phonetic:
        raise UsageError("A plug-in has its own methods. Leave out --phonetic, or give a varkit model.")
    rankings = [list(ranked) for ranked in model.rank(forms, top)]
    if len(rankings) != len(forms) or any(isinstance(one, str) for ranked in rankings for one in ranked):
        raise InputError("A matcher gives a list for each form, of pairs of a word and its probability.")
    best = (nlargest(top, own, itemgetter(1)) for own in rankings)  # none of varkit's methods has a share
    return [[Match(word, float(probability), dict.fromkeys(METHODS, 0.0)) for word, probability in own] for own in best]


@dataclass(frozen=True)
class ExpandedSpelling:
    """`kind` is attested, modern, predicted or nearest. `count` is from the training data, or for a nearest form from
    the texts, and `share` is the part of the word's tokens that is expected to be spelled so."""

    form: str
    kind: str
    count: int
    share: float


@dataclass(frozen=True)
class Expansion:
    word: str
    spellings: list[ExpandedSpelling]
    __repr__ = brief_repr

    def regex(self) -> str:
        """Finds the spellings as whole words, in any case, in Python's and Perl's dialect."""
        forms = sorted((spelling.form for spelling in self.spellings), key=lambda form: (-len(form), form))
        return rf"(?i)(?<!\w)(?<!\w['’])(?:{_either(forms)})(?!\w)".replace(" ", r"\s+")

    def cql(self) -> str:
        """For CQPweb, Sketch Engine and BlackLab. A spelling in two words is a sequence of tokens."""
        forms = [spelling.form for spelling in self.spellings]
        single = [form for form in forms if " " not in form]
        sequences = [[_either(single)]] if single else []
        sequences += [[_either([word]) for word in form.split()] for form in forms if " " in form]
        queries = [" ".join(f'[word="(?i)({token})"]' for token in tokens) for tokens in sequences]
        return queries[0] if len(queries) == 1 else " | ".join(f"({query})" for query in queries)


def _either(forms: Sequence[str]) -> str:
    return "|".join(_SPECIAL.sub(r"\\\g<0>", form) for form in forms)


def expand_forms(
    forms: list[str] | None, model: NormaliserModel, threshold: float, top: int | None, texts: Source | None
) -> list[Expansion]:
    attested = model.variant_lists(None if forms is None else _modern_words(forms, model))
    wanted = [variants.lemma for variants in attested]
    expanded = model.generator.expand([with_modern_form(variants) for variants in attested], threshold)
    nearest = _nearest(model, wanted, expanded, texts) if texts is not None else [[] for _ in wanted]
    listed, expansions = model.trained.vocabulary.index.numbers, []
    for variants, spellings, found in zip(attested, expanded, nearest, strict=True):
        total = sum(spelling.expected for spelling in spellings)
        common = is_frequent(model.trained.matcher.search, [spelling.form for spelling in spellings])
        own = [
            ExpandedSpelling(form, _kind(form, variants), variants.forms.get(form, 0), expected / total)
            for (form, _, expected), is_common in zip(spellings, common, strict=True)
            if _worth_a_query(form, variants, is_common or form in listed)
        ]
        expansions.append(Expansion(variants.lemma, own[:top] + found))
    return expansions


def _worth_a_query(form: str, variants: VariantList, is_another_word: bool) -> bool:
    """Not a prediction that would mostly find something else, nor a stray letter once aligned with the word."""
    if form == variants.lemma:
        return True
    if form in variants.forms:
        return len(form) > 2 or variants.forms[form] > max(1, variants.tokens / 500)
    return len(form) > 2 and not is_another_word


def _kind(form: str, variants: VariantList) -> str:
    return "attested" if form in variants.forms else "modern" if form == variants.lemma else "predicted"


def folded_forms(words: str | Iterable[str]) -> list[str]:
    given = [words] if isinstance(words, str) else list(words)
    forms = [fold(word if word.isalpha() else clean(word)) for word in given]
    for word, form in zip(given, forms, strict=True):
        if not is_matchable(form):
            raise InputError(f"A word has 1 to {MAX_LETTERS} letters; got {word[:MAX_LETTERS]!r} ({len(word):,}).")
    return forms


def _modern_words(forms: list[str], model: NormaliserModel) -> list[str]:
    listed = model.trained.vocabulary.index.numbers
    read = model.trained.read_forms(forms)
    return [
        reading.ranked[0][0] if form not in listed and reading.ranked and reading.ranked[0][1] > 0.5 else form
        for form, reading in zip(forms, read, strict=True)
    ]


def _nearest(
    model: NormaliserModel, words: list[str], expanded: list[list[Spelling]], texts: Source
) -> list[list[ExpandedSpelling]]:
    corpus = as_corpus(texts, metadata=False, columns=UNTAGGED)
    counts = Counter(Passage([Split.of(document) for document in corpus]).forms)
    made = {spelling.form for spellings in expanded for spelling in spellings}
    known = (made, model.trained.known.forms.numbers, model.trained.vocabulary.index.numbers)
    missing = [form for form, _ in counts.most_common() if not any(form in forms for forms in known)]
    # Every other word competes for the forms, with the spellings that it is known to have.
    asked = set(words)
    others = [
        [Spelling(form, count, count) for form, count in with_modern_form(variants).forms.items()]
        for variants in model.variant_lists()
        if variants.lemma not in asked
    ]
    found: list[list[ExpandedSpelling]] = [[] for _ in words]
    for form, nearest in zip(missing, model.generator.nearest(missing, expanded + others), strict=True):
        if nearest and nearest.word < len(words):
            found[nearest.word].append(ExpandedSpelling(form, "nearest", counts[form], 0.0))
    return found
