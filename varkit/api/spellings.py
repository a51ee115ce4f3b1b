"""From an old form to modern words, and from a word to its old spellings."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter
from typing import Protocol, runtime_checkable

from varkit.api.models import plug_in
from varkit.api.normaliser_model import ModelSource, NormaliserModel, load_normaliser
from varkit.api.sources import Source, as_corpus
from varkit.corpus.labels import clean
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold
from varkit.engine.candidates import METHODS
from varkit.engine.generation import DEFAULT_MIN_CHANCE, Spelling, with_modern_form
from varkit.engine.matching import MAX_LETTERS, Match, is_matchable
from varkit.engine.variants import VariantList
from varkit.errors import InputError, UsageError, require_range
from varkit.formats.input_file import UNTAGGED
from varkit.normaliser.model import familiar
from varkit.normaliser.passage import Passage

PLUG_INS = "varkit.matchers"
_SPECIAL = re.compile(r'[\\.^$*+?()\[\]{}|"]')


@runtime_checkable
class Matcher(Protocol):
    """What a plug-in provides: for each folded form, up to `most` modern words, each with its probability."""

    def rank(self, forms: Sequence[str], most: int) -> Iterable[Iterable[tuple[str, float]]]: ...


def match(words: str | Iterable[str], model: ModelSource | Matcher, *, top: int = 5) -> list[list[Match]]:
    """For each old form, its likeliest modern words, out of context."""
    require_range("top", top, 1)
    if isinstance(model, str) and (make := plug_in(PLUG_INS, model)):
        if not isinstance(made := make(), Matcher):
            raise InputError(f"The plug-in {model} made no matcher: that needs a method rank(forms, most).")
        model = made
    if isinstance(model, Matcher):
        return _matched_by(model, _forms(words), top)
    return load_normaliser(model).trained.matcher.match(_forms(words), top)


def _matched_by(matcher: Matcher, forms: list[str], top: int) -> list[list[Match]]:
    """None of varkit's methods has a share."""
    rankings = [list(ranked) for ranked in matcher.rank(forms, top)]
    if len(rankings) != len(forms) or any(isinstance(one, str) for ranked in rankings for one in ranked):
        raise InputError("A matcher gives a list for each form, of pairs of a word and its probability.")
    return [
        [Match(word, float(chance), dict.fromkeys(METHODS, 0.0)) for word, chance in nlargest(top, own, itemgetter(1))]
        for own in rankings
    ]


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

    def regex(self) -> str:
        """Finds the spellings as whole words, in any case, in Python's and Perl's dialect."""
        forms = sorted((spelling.form for spelling in self.spellings), key=lambda form: (-len(form), form))
        return rf"(?i)(?<!\w)(?<!\w['’])(?:{_either(forms)})(?!\w)".replace(" ", r"\s+")

    def cql(self) -> str:
        """For CQPweb, Sketch Engine and BlackLab. A spelling in two words is a sequence of tokens."""
        forms = [spelling.form for spelling in self.spellings]
        single = [form for form in forms if " " not in form]
        sequences = [[_either(single)]] * bool(single) + [
            [_either([w]) for w in form.split()] for form in forms if " " in form
        ]
        queries = [" ".join(f'[word="(?i)({token})"]' for token in tokens) for tokens in sequences]
        return queries[0] if len(queries) == 1 else " | ".join(f"({query})" for query in queries)


def _either(forms: Sequence[str]) -> str:
    return "|".join(_SPECIAL.sub(r"\\\g<0>", form) for form in forms)


def expand(
    words: str | Iterable[str] | None,
    model: ModelSource,
    *,
    threshold: float = DEFAULT_MIN_CHANCE,
    top: int | None = None,
    texts: Source | None = None,
) -> list[Expansion]:
    """Each word's attested and predicted spellings; with None, those of every modern word in the model's pairs.

    A prediction's changes must together be as likely as `threshold`. `texts` add the forms in them that the model
    does not know and that are nearest to a spelling of the word. An old form is taken for its modern word.
    """
    if not 0 < threshold <= 1 or (top is not None and top < 1):
        raise UsageError(f"threshold must be above 0 and at most 1, and top 1 or more; got {threshold} and {top}.")
    loaded = load_normaliser(model)
    attested = loaded.variant_lists(None if words is None else _modern(_forms(words), loaded))
    wanted = [variants.lemma for variants in attested]
    expanded = loaded.generator.expand([with_modern_form(variants) for variants in attested], threshold)
    nearest = _nearest(loaded, wanted, expanded, texts) if texts is not None else [[] for _ in wanted]
    methods, expansions = loaded.trained.matcher.methods, []
    for variants, spellings, found in zip(attested, expanded, nearest, strict=True):
        total, seen = sum(spelling.expected for spelling in spellings), variants.forms
        common = familiar(methods, [spelling.form for spelling in spellings])
        own = [
            ExpandedSpelling(form, _kind(form, variants), seen.get(form, 0), expected / total)
            for (form, _, expected), is_common in zip(spellings, common, strict=True)
            if _worth_a_query(form, variants, is_common or form in methods.vocabulary.index.numbers)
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


def _forms(words: str | Iterable[str]) -> list[str]:
    given = [words] if isinstance(words, str) else list(words)
    forms = [fold(word if word.isalpha() else clean(word)) for word in given]
    for word, form in zip(given, forms, strict=True):
        if not is_matchable(form):
            raise InputError(f"A word has 1 to {MAX_LETTERS} letters; got {word[:MAX_LETTERS]!r} ({len(word):,}).")
    return forms


def _modern(forms: list[str], model: NormaliserModel) -> list[str]:
    listed = model.trained.matcher.methods.vocabulary.index.numbers
    read = model.trained.read_forms(forms)
    return [
        reading.ranked[0][0] if form not in listed and reading.ranked and reading.ranked[0][1] > 0.5 else form
        for form, reading in zip(forms, read, strict=True)
    ]


def _nearest(
    model: NormaliserModel, words: list[str], expanded: list[list[Spelling]], texts: Source
) -> list[list[ExpandedSpelling]]:
    methods = model.trained.matcher.methods
    counts = Counter(
        Passage([Split.of(document) for document in as_corpus(texts, metadata=False, columns=UNTAGGED)]).forms
    )
    made = {spelling.form for spellings in expanded for spelling in spellings}
    known = (made, methods.known.forms.numbers, methods.vocabulary.index.numbers)
    missing = [form for form, _ in counts.most_common() if not any(form in forms for forms in known)]
    # Every other word competes for the forms, with the spellings that it is known to have.
    asked = set(words)
    rivals = [
        [Spelling(form, count, count) for form, count in with_modern_form(variants).forms.items()]
        for variants in model.variant_lists()
        if variants.lemma not in asked
    ]
    found: list[list[ExpandedSpelling]] = [[] for _ in words]
    for form, nearest in zip(missing, model.generator.nearest(missing, expanded + rivals), strict=True):
        if nearest and nearest.word < len(words):
            found[nearest.word].append(ExpandedSpelling(form, "nearest", counts[form], 0.0))
    return found
