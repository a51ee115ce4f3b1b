"""How the spelling of a corpus differs from place to place."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from varkit.api.sources import Source, as_corpus
from varkit.api.tagger_model import TaggerSource
from varkit.api.tagging import with_lemmas
from varkit.api.variation import corpus_rules
from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, unify
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import fold
from varkit.engine.corpus_rules import CorpusRules
from varkit.engine.keys import spelling_keys
from varkit.engine.rules import NOTHING, Rule
from varkit.errors import InputError, UsageError, counted, require_choice, require_range, some
from varkit.progress import notes
from varkit.verify.dialects import choices
from varkit.verify.dialects.distances import MOST_CLUSTERS
from varkit.verify.dialects.survey import Dialects, Survey, Trace
from varkit.verify.targets import year_of

MAX_PLACES = 1000
_CHANGE = re.compile(r"\s*(?:→|-?>)\s*")


def dialects(
    corpus: Source,
    *,
    label: str = "place",
    compare: str = "variants",
    clusters: int | None = None,
    rules: str | Sequence[str] = (),
    words: str | Sequence[str] = (),
    top: int = 5,
    min_documents: int = 5,
    groups: str = "auto",
    name_tags: Sequence[str] = (),
    tagger: TaggerSource | None = None,
) -> Dialects:
    """Telling features, profiles, distances and clusters of the places, with traces of `rules` and `words`."""
    require_choice("compare", compare, ("variants", "rules"))
    require_range("top", top, 1)
    documents, field = list(with_lemmas(as_corpus(corpus), tagger)), field_name(label)
    labels = _surveyed(documents, field, min_documents)
    most = min(MOST_CLUSTERS, len(set(filter(None, labels))))
    require_range("clusters", clusters, 1, most)
    # Lists from the lemmas of some places would lack the spellings of the others.
    complete = all(document.has_lemmas for document, place in zip(documents, labels, strict=True) if place)
    stream = WordStream.of(documents)
    engine = corpus_rules(stream, "spelling" if groups == "auto" and not complete else groups, name_tags, 2, None)
    survey = Survey(stream, field, labels, [year_of(document) for document in documents], name_tags)
    found, by_rule = choices.rules(stream, engine)
    traces = [_rule_trace(survey, rule, found, by_rule) for rule in _listed(rules)]
    traces += [_word_trace(survey, word, engine) for word in _listed(words)]
    kinds = {"trigram": choices.trigrams(stream, engine), "variant": choices.variants(stream, engine), "rule": by_rule}
    return survey.dialects(kinds, compare.removesuffix("s"), clusters, top, traces)


def _listed(items: str | Sequence[str]) -> list[str]:
    return list(dict.fromkeys([items] if isinstance(items, str) else items))


def _surveyed(documents: list[Document], field: str, min_documents: int) -> list[str | None]:
    labels = unify([document.label(field) for document in documents])
    sizes = Counter(filter(None, labels))
    if len(sizes) < 2:
        found = f"only {next(iter(sizes))}" if sizes else "none"
        raise InputError(f"Comparing takes texts of two {field}s or more, and these have {found}. Add a metadata.csv.")
    kept = {name for name, size in sizes.items() if size >= min_documents}
    if len(kept) < 2:
        notes.warning(f"Under two {field}s have {min_documents} texts, so all are compared, on little evidence.")
        kept = set(sizes)
    if len(kept) > MAX_PLACES:
        raise InputError(f"{len(kept):,} {field}s are more than the limit of {MAX_PLACES:,}. Raise --min-documents.")
    notes.info(f"Comparing {counted(len(kept), field)}.")
    if few := [name for name in sizes if name not in kept]:
        notes.info(f"  Left out {len(few):,} with under {min_documents} texts (--min-documents): {some(few)}.")
    if unknown := labels.count(None):
        notes.info(f"  Left out {counted(unknown, 'text')} with no {field}, a doubtful one or a region.")
    return [name if name in kept else None for name in labels]


def _rule_trace(survey: Survey, typed: str, rules: list[Rule], by_rule: choices.Choices) -> Trace:
    sides = ["" if side in (NOTHING, "0") else fold(side) for side in _CHANGE.split(typed.strip())]
    for number, rule in enumerate(rules):
        if [rule.source, rule.target] == sides or str(rule) == typed.strip():
            return survey.trace(str(rule), by_rule.where(np.array([2 * number, 2 * number + 1])))
    if len(sides) != 2:
        raise UsageError(f"Write a rule like 'a>ae', in quotes, with 0 for nothing; got {typed!r}.")
    near = [f"{rule.source or 0}>{rule.target or 0}" for rule in rules if {rule.source, rule.target} & set(sides)]
    hint = f"It has {some(near, 8)}." if near else "`varkit rules` lists those that it has."
    raise InputError(f"The corpus does not have the rule {typed}. {hint}")


def _word_trace(survey: Survey, typed: str, engine: CorpusRules) -> Trace:
    """The spellings of one inflected word: that of which `typed` is a form, or else the lemma, or has the key."""
    word, known = fold(typed.strip()), engine.commonest_word
    lists = sorted(engine.all_lists, key=lambda found: -found.tokens)
    found = known.get(word) or next((found for found in lists if found.lemma == word), None)
    if found is None and word and word not in survey.stream.types:
        key, *others = spelling_keys([word, *(found.commonest for found in lists)])
        found = lists[others.index(key)] if key in others else None
    if found is None and word not in survey.stream.types:
        raise InputError(f"The corpus does not have the word {typed!r}. Try `varkit search` for its spellings.")
    # Counts are of forms, so one that is mostly another word would count that word.
    forms = [form for form in found.forms if known[form].lemma == found.lemma] if found else []
    return survey.trace(word, choices.spellings(survey.stream, [forms or [found.commonest if found else word]]))
