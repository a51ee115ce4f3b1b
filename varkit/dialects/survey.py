"""A survey of the spelling of a corpus's places."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, group_numbers
from varkit.corpus import geography
from varkit.corpus.dates import periods_of
from varkit.corpus.document import Document, Position
from varkit.corpus.geography import given_positions
from varkit.corpus.labels import unify
from varkit.corpus.stream import WordStream
from varkit.dialects.choices import OTHERWISE, Choices
from varkit.dialects.distances import Correlation, complete_linkage, mantel, plane, spelling_distances
from varkit.dialects.telling import Telling, telling
from varkit.engine.variants.keys import keys, skeleton_rules
from varkit.engine.variants.word_classes import excluded_by_tags
from varkit.errors import InputError, counted, some
from varkit.learn.matrices import one_hot, one_hot_labels, scale_rows
from varkit.progress import notes, tracked

PROFILED = 24
LOCAL = 5  # times as common in one place as in the rest
MOST_TELLING_TEXTS = 4000  # a larger corpus is thinned, its largest places first
MAX_PLACES = 1000


class Place(NamedTuple):
    """`plane` is where it lies when the distances in spelling are drawn in two dimensions."""

    name: str
    texts: int
    words: int
    position: Position | None
    cluster: int
    plane: tuple[float, float]


class Use(NamedTuple):
    """A place or period chose `option` so many times, of the `chances` that it had."""

    group: str
    option: str
    times: float
    chances: float

    @property
    def share(self) -> float | None:
        return self.times / self.chances if self.chances else None


class Trace(NamedTuple):
    """One rule, or the spellings of one word."""

    name: str
    options: list[str]
    places: list[Use]
    periods: list[Use]


@dataclass(frozen=True)
class Dialects:
    """`distances`, `kilometres` and the leaves of the `tree`, a SciPy linkage, are in the order of `places`.

    `profiles` has the rules that differ most between places. `field` is what the places are values of.
    """

    field: str
    compared: str
    places: list[Place]
    telling: list[Telling]
    profiles: list[Use]
    distances: Floats
    kilometres: Floats
    tree: Floats
    correlation: Correlation | None
    traces: list[Trace]


class Survey:
    """A text whose label is None counts in no place, but does in its period."""

    def __init__(
        self,
        stream: WordStream,
        field: str,
        labels: Sequence[str | None],
        years: Sequence[int | None],
        name_tags: Sequence[str],
    ) -> None:
        self.stream, self.field = stream, field
        self.names, self.members = one_hot_labels(labels)
        self.groups = np.array([self.names.index(label) if label else -1 for label in labels])
        self.names_and_numerals = excluded_by_tags(stream, name_tags)
        self.periods, in_period = one_hot_labels(*periods_of(years))
        self.by_place, self.by_period = self.members.T @ stream.counts, in_period.T @ stream.counts

    def dialects(
        self, kinds: Mapping[str, Choices], compared: str, clusters: int | None, top: int, traces: list[Trace]
    ) -> Dialects:
        shared = self._shared_words()
        kinds = {
            kind: found._replace(written=scale_rows(found.written.copy(), shared)) for kind, found in kinds.items()
        }
        for found in kinds.values():
            found.written.eliminate_zeros()
        choices = kinds[compared]
        if not choices.names:
            raise InputError(
                "No word has two spellings that each occur twice, so there is nothing to compare. Add text."
            )
        distances = spelling_distances(_counts(self.by_place, choices), choices.variables)
        tree, cluster = complete_linkage(distances, clusters)
        positions = self._positions()
        vectors = geography.to_vectors(np.array([at or (np.nan, np.nan) for at in positions]))
        kilometres = geography.kilometres(vectors[:, None], vectors)
        placed = np.ix_(*[np.flatnonzero([at is not None for at in positions])] * 2)
        sizes = (self.members.sum(axis=0), self.stream.lengths @ self.members)
        columns = (*(size.astype(int).tolist() for size in sizes), positions, cluster.tolist())
        places = list(map(Place, self.names, *columns, map(tuple, plane(distances).tolist())))
        rows = self._thinned()
        texts = self.stream.select(rows)
        features: list[Telling] = []
        kept = np.unique(self.stream.ids[np.isin(self.stream.rows, rows)])
        for kind in tracked(list(kinds), "Finding telling features"):
            shown = kinds[kind]._replace(written=kinds[kind].written[kept])
            features += telling(texts, self.groups[rows], self.names, kind, shown, top)
        features.sort(key=lambda item: item.place)
        correlation = mantel(distances[placed], kilometres[placed], [place.name for place in places if place.position])
        profiles = self._profiles(kinds["rule"])
        return Dialects(
            self.field, compared, places, features, profiles, distances, kilometres, tree, correlation, traces
        )

    def trace(self, name: str, choices: Choices) -> Trace:
        places, periods = (
            _uses(groups, choices, _counts(tokens, choices))
            for groups, tokens in ((self.names, self.by_place), (self.periods, self.by_period))
        )
        return Trace(name, choices.names, places, periods)

    def _shared_words(self) -> Floats:
        """0 for the types of a word that is at home in one place, however it is spelled: most are names."""
        word = group_numbers(keys(self.stream.types, skeleton_rules()))
        words = word.max(initial=0) + 1
        counts = (self.by_place @ one_hot(word, words)).tocoo()
        sizes, totals = self.stream.lengths @ self.members, np.bincount(counts.col, counts.data, words)
        expected = (totals[counts.col] - counts.data) * sizes[counts.row] / (sizes.sum() - sizes[counts.row] + 1)
        local = counts.col[counts.data > LOCAL * expected + 3]
        return (~np.isin(word, local) & ~self.names_and_numerals).astype(np.float32)

    def _profiles(self, rules: Choices) -> list[Use]:
        """The rules with the largest chi-square between places."""
        counts = _counts(self.by_place, rules)
        used, chances = counts[:, ::2], counts[:, ::2] + counts[:, 1::2]
        share = used.sum(axis=0) / np.maximum(chances.sum(axis=0), 1e-9)
        squares = ((used - chances * share) ** 2 / (chances * share * (1 - share) + 1)).sum(axis=0)
        options = (2 * np.argsort(-squares, kind="stable")[:PROFILED, None] + np.arange(2)).ravel().astype(np.intp)
        return [use for use in _uses(self.names, rules.where(options), counts[:, options]) if use.option != OTHERWISE]

    def _positions(self) -> list[Position | None]:
        given = given_positions(self.stream.documents)
        return geography.positions_of(geography.median_vectors(self.groups, len(self.names), given))

    def _thinned(self) -> Indices:
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.groups >= 0))
        order = order[np.argsort(self.groups[order], kind="stable")]
        turn = np.arange(len(order)) - np.searchsorted(self.groups[order], self.groups[order])
        return np.sort(order[np.argsort(turn, kind="stable")[:MOST_TELLING_TEXTS]])


def _counts(tokens: sparse.csr_array, choices: Choices) -> Floats:
    return (tokens @ choices.written).toarray().astype(float)


def _uses(groups: list[str], choices: Choices, counts: Floats) -> list[Use]:
    chances = (counts @ one_hot(choices.variables, len(choices.names)))[:, choices.variables]
    return [
        Use(group, name, round(float(counts[row, column]), 1), round(float(chances[row, column]), 1))
        for row, group in enumerate(groups)
        for column, name in enumerate(choices.names)
    ]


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
