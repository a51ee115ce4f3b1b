"""A survey of the spelling of a corpus's places."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices, group_numbers
from varkit.corpus import geography
from varkit.corpus.dates import periods_of
from varkit.corpus.document import Document, Position
from varkit.corpus.groups import year_of
from varkit.corpus.labels import unify
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import fold
from varkit.dialects.distances import Correlation, classical_mds, complete_linkage, mantel, spelling_distances
from varkit.dialects.editions import unshared
from varkit.dialects.feature_ranking import DistinctiveFeature, rank_features
from varkit.engine import choices
from varkit.engine.choices import Variables
from varkit.engine.variants.corpus_rules import CorpusRules
from varkit.engine.variants.keys import skeleton_keys, spelling_keys
from varkit.engine.variants.rules import NOTHING, Rule
from varkit.engine.variants.tables import RuleSource, group_variants
from varkit.engine.variants.transcription import Transcription
from varkit.engine.variants.word_classes import excluded_by_tags
from varkit.errors import InputError, UsageError, brief_repr, counted, some
from varkit.learn.matrices import one_hot, one_hot_labels, scale_rows
from varkit.progress import notes, tracked

PROFILED_RULES = 24
LOCAL_RATIO = 5  # a local word is so many times as common in one place as in the rest
MAX_RANKING_TEXTS = 4000
MAX_PLACES = 1000
_CHANGE = re.compile(r"\s*(?:→|-?>)\s*")


class Site(NamedTuple):
    """A place in the survey. `plane` has its coordinates in the multidimensional scaling of the distances."""

    name: str
    texts: int
    words: int
    position: Position | None
    cluster: int
    plane: tuple[float, float]


class VariantCount(NamedTuple):
    """A place or period chose the variant `option` so many `times`, on so many `occasions`."""

    group: str
    option: str
    times: float
    occasions: float

    @property
    def share(self) -> float | None:
        return self.times / self.occasions if self.occasions else None


class SpellingTrace(NamedTuple):
    """One rule, or the spellings of one word."""

    name: str
    options: list[str]
    places: list[VariantCount]
    periods: list[VariantCount]


@dataclass(frozen=True)
class Dialects:
    """`distances`, `kilometres` and the leaves of the `tree`, a SciPy linkage, are in the order of `places`.

    `profiles` has the rules that differ most between places. `field` is what the places are values of.
    """

    field: str
    compared: str
    places: list[Site]
    telling: list[DistinctiveFeature]
    profiles: list[VariantCount]
    distances: Floats
    kilometres: Floats
    tree: Floats
    correlation: Correlation | None
    traces: list[SpellingTrace]
    __repr__ = brief_repr


class Survey:
    """A text whose label is None counts in no place, but does in its period."""

    def __init__(
        self,
        documents: list[Document],
        field: str,
        labels: Sequence[str | None],
        groups: str,
        name_tags: Sequence[str],
        transcription: RuleSource | None,
    ) -> None:
        # Lists from the lemmas of some places would lack the spellings of the others.
        if groups == "auto" and not all(d.has_lemmas for d, place in zip(documents, labels, strict=True) if place):
            groups = "spelling"
        self.written, self.field, self.name_tags = WordStream.of(documents), field, name_tags
        table = Transcription.read(transcription)
        if transcription is None:
            table = unshared(table, self.written, labels)
        self.stream = WordStream.of(table.plain_documents(documents)) if table.rules else self.written
        self.corpus = group_variants(self.stream, groups, name_tags)
        self.names, self.members = one_hot_labels(labels)
        self.groups = np.array([self.names.index(label) if label else -1 for label in labels])
        self.names_and_numerals = excluded_by_tags(self.stream, name_tags)
        self.periods, self.in_period = one_hot_labels(*periods_of([year_of(document) for document in documents]))
        self.by_place = self.members.T @ self.stream.counts

    def dialects(self, compared: str, clusters: int | None, top: int, rules: list[str], words: list[str]) -> Dialects:
        """`rules` and `words` are those to trace."""
        stream, corpus, shared = self.stream, self.corpus, self._shared_words()
        traces = self._traces(rules, words) if rules or words else []
        kinds = {"trigram": choices.trigrams(stream, corpus), "variant": choices.variants(stream, corpus)}
        for kind, variables in (kinds | {"rule": choices.rules(stream, corpus)[1]}).items():
            kinds[kind] = replace(variables, written=scale_rows(variables.written.copy(), shared))
            kinds[kind].written.eliminate_zeros()
        if not kinds[compared].names:
            raise InputError(
                "No word has two spellings that each occur twice, so there is nothing to compare. Add text."
            )
        distances = spelling_distances(kinds[compared].counts(self.by_place)[0], kinds[compared].variable)
        tree, cluster = complete_linkage(distances, clusters)
        given = geography.given_positions(stream.documents)
        positions = geography.positions_of(geography.median_vectors(self.groups, len(self.names), given))
        vectors = geography.to_vectors(np.array([at or (np.nan, np.nan) for at in positions]))
        kilometres = geography.kilometres(vectors[:, None], vectors)
        placed = np.ix_(*[np.flatnonzero([at is not None for at in positions])] * 2)
        sizes = (self.members.sum(axis=0), stream.lengths @ self.members)
        columns = (*(size.astype(int).tolist() for size in sizes), positions, cluster.tolist())
        places = list(map(Site, self.names, *columns, map(tuple, classical_mds(distances).tolist())))
        correlation = mantel(distances[placed], kilometres[placed], [place.name for place in places if place.position])
        features, profiles = self._distinctive_features(kinds, top), self._profiles(kinds["rule"])
        return Dialects(
            self.field, compared, places, features, profiles, distances, kilometres, tree, correlation, traces
        )

    def _traces(self, rules: list[str], words: list[str]) -> list[SpellingTrace]:
        """Of the text as it is written: who asks for u > v wants to see it, whoever's choice it was."""
        stream, corpus = self.written, self.corpus
        if stream is not self.stream:
            corpus = CorpusRules(stream, by_lemma=corpus.by_lemma, name_tags=self.name_tags)
        found, by_rule = choices.rules(stream, corpus)
        traces = [self._trace(*_rule_variable(rule, found, by_rule)) for rule in rules]
        return traces + [self._trace(*_word_variable(word, stream.types, corpus)) for word in words]

    def _trace(self, name: str, variable: Variables) -> SpellingTrace:
        places = _rows(self.names, variable.names, *variable.counts(self.members.T @ self.written.counts))
        periods = _rows(self.periods, variable.names, *variable.counts(self.in_period.T @ self.written.counts))
        return SpellingTrace(name, variable.names, places, periods)

    def _shared_words(self) -> Floats:
        """(types,): 0 for a word that is at home in one place, however it is spelled, since most are names; else 1."""
        word = group_numbers(skeleton_keys(self.stream.types))
        words = word.max(initial=0) + 1
        counts = (self.by_place @ one_hot(word, words)).tocoo()
        sizes, totals = self.stream.lengths @ self.members, np.bincount(counts.col, counts.data, words)
        expected = (totals[counts.col] - counts.data) * sizes[counts.row] / (sizes.sum() - sizes[counts.row] + 1)
        local = counts.col[counts.data > LOCAL_RATIO * expected + 3]
        return (~np.isin(word, local) & ~self.names_and_numerals).astype(np.float32)

    def _profiles(self, rules: Variables) -> list[VariantCount]:
        """The rules with the largest chi-square between places."""
        times, occasions = (counts[:, rules.marked] for counts in rules.counts(self.by_place))
        share = times.sum(axis=0) / np.maximum(occasions.sum(axis=0), 1e-9)
        squares = ((times - occasions * share) ** 2 / (occasions * share * (1 - share) + 1)).sum(axis=0)
        best = np.argsort(-squares, kind="stable")[:PROFILED_RULES]
        return _rows(self.names, rules.only_marked().select(best).names, times[:, best], occasions[:, best])

    def _distinctive_features(self, kinds: dict[str, Variables], top: int) -> list[DistinctiveFeature]:
        rows = self._balanced_sample()
        texts, types = self.stream.select(rows), np.unique(self.stream.ids[np.isin(self.stream.rows, rows)])
        features: list[DistinctiveFeature] = []
        for kind in tracked(list(kinds), "Finding telling features"):
            variables = replace(kinds[kind], written=kinds[kind].written[types])
            features += rank_features(texts, self.groups[rows], self.names, kind, variables, top)
        return sorted(features, key=lambda feature: feature.place)

    def _balanced_sample(self) -> Indices:
        """Texts from each place in turn, so that only the largest places lose any."""
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.groups >= 0))
        order = order[np.argsort(self.groups[order], kind="stable")]
        turn = np.arange(len(order)) - np.searchsorted(self.groups[order], self.groups[order])
        return np.sort(order[np.argsort(turn, kind="stable")[:MAX_RANKING_TEXTS]])


def _rows(groups: list[str], variants: list[str], times: Floats, occasions: Floats) -> list[VariantCount]:
    return [
        VariantCount(group, name, round(float(times[row, column]), 1), round(float(occasions[row, column]), 1))
        for row, group in enumerate(groups)
        for column, name in enumerate(variants)
    ]


def select_places(documents: list[Document], field: str, min_documents: int) -> list[str | None]:
    """Each document's place, or None if that is left out."""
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


def _rule_variable(typed: str, rules: list[Rule], by_rule: Variables) -> tuple[str, Variables]:
    """The title and the variable to trace, for a rule as a user typed it."""
    sides = ["" if side in (NOTHING, "0") else fold(side) for side in _CHANGE.split(typed.strip())]
    for number, rule in enumerate(rules):
        if [rule.source, rule.target] == sides or str(rule) == typed.strip():
            return str(rule), by_rule.select(np.flatnonzero(by_rule.variable == number))
    if len(sides) != 2:
        raise UsageError(f"Write a rule like 'a>ae', in quotes, with 0 for nothing; got {typed!r}.")
    near = [f"{rule.source or 0}>{rule.target or 0}" for rule in rules if {rule.source, rule.target} & set(sides)]
    hint = f"It has {some(near, 8)}." if near else "`varkit rules` lists those that it has."
    raise InputError(f"The corpus does not have the rule {typed}. {hint}")


def _word_variable(typed: str, types: list[str], corpus: CorpusRules) -> tuple[str, Variables]:
    """The spellings of one inflected word: that of which `typed` is a form, or else the lemma, or has the key."""
    word, known = fold(typed.strip()), corpus.commonest_word
    lists = sorted(corpus.all_lists, key=lambda found: -found.tokens)
    found = known.get(word) or next((found for found in lists if found.lemma == word), None)
    if found is None and word and word not in types:
        key, *others = spelling_keys([word, *(found.commonest for found in lists)])
        found = lists[others.index(key)] if key in others else None
    if found is None and word not in types:
        raise InputError(f"The corpus does not have the word {typed!r}. Try `varkit search` for its spellings.")
    # Counts are of forms, so one that is mostly another word would count that word.
    forms = [form for form in found.forms if known[form].lemma == found.lemma] if found else []
    return word, choices.spellings(types, [forms or [found.commonest if found else word]])
