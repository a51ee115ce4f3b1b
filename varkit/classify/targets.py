"""What a corpus offers to learn: labels, years and positions, and what has to be left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Floats, Indices, group_numbers
from varkit.corpus.document import Document
from varkit.corpus.geography import given_positions
from varkit.corpus.groups import WIDEST_DATE, year_of
from varkit.corpus.labels import field_name, unify
from varkit.errors import InputError, UsageError, counted, some
from varkit.progress import notes

MIN_DATED_TEXTS = 10
STRAY_YEARS = 400
APART_DEGREES = 0.5
_RESERVED = ("id", "in_domain", "reason", "words", "text", "doubts", "overridden", "unread")


def target_fields(labels: str | Sequence[str]) -> list[str]:
    names = map(field_name, [labels] if isinstance(labels, str) else labels)
    return ["date" if name == "year" else name for name in names]


@dataclass(frozen=True)
class Targets:
    labels: dict[str, list[str | None]]
    years: list[int | None] | None
    positions: Floats | None  # (texts, 2): latitude and longitude, or NaN

    @classmethod
    def of(cls, documents: Sequence[Document], fields: Sequence[str] = ()) -> "Targets":
        """Without `fields`, place and date, whichever the corpus has enough of."""
        wanted = target_fields(fields) or ["place", "date"]
        if reserved := set(wanted) & set(_RESERVED):
            raise UsageError(f"--label cannot be {reserved.pop()}. Rename that column.")
        labels = {name: unify([d.label(name) for d in documents]) for name in wanted if name != "date"}
        years = [year_of(document) for document in documents] if "date" in wanted else None
        problems = {name: _label_problem(name, values) for name, values in labels.items()}
        problems |= {"date": _date_problem(years)} if years is not None else {}
        present = sorted({name for document in documents for name in document.metadata})
        read = f"The fields read are {some(present, 12)}." if present else _NO_METADATA
        if all(problems.values()) or (fields and any(problems.values())):
            raise InputError(f"Nothing to learn: {'; '.join(filter(None, problems.values()))}. {read}")
        for name, problem in problems.items():
            if problem:
                notes.warning(f"Not learning the {name}: {problem}. {read}")
        if years and not problems["date"]:
            _refuse_stray_years(documents, years)
        labels = {name: values for name, values in labels.items() if not problems[name]}
        positions = given_positions(documents) if "place" in labels else None
        return cls(labels, None if problems.get("date") else years, positions)

    @classmethod
    def for_testing(cls, documents: Sequence[Document], known: dict[str, list[str]], *, dated: bool) -> "Targets":
        """Whatever the documents have of what a model learned, spelled as the model's `known` labels are."""
        labels = {}
        for name, spellings in known.items():
            spelling = {label.casefold(): label for label in spellings}
            if any(values := unify([document.label(name) for document in documents])):
                labels[name] = [value and spelling.get(value.casefold(), value) for value in values]
        years = [year_of(document) for document in documents] if dated else []
        if not labels and not (dated and any(document.date for document in documents)):
            wanted = " or ".join([*known, *(["date"] if dated else [])])
            raise InputError(f"No document has a {wanted} to score the model on. Put a metadata.csv beside the texts.")
        return cls(labels, years if any(years) else None, given_positions(documents) if "place" in labels else None)

    def select(self, rows: Indices) -> "Targets":
        labels = {name: [values[row] for row in rows] for name, values in self.labels.items()}
        positions = None if self.positions is None else self.positions[rows]
        return Targets(labels, self.years and [self.years[row] for row in rows], positions)

    def sample(self, most: int) -> Indices:
        """So many rows at most, among them a share of those that have each label or a year."""
        columns: list[Sequence[object]] = [*self.labels.values(), *filter(None, [self.years])]
        order = np.random.default_rng(0).permutation(len(columns[0]))
        has = np.array([[value is not None for value in column] for column in columns])[:, order]
        turns = np.where(has, has.cumsum(axis=1), len(order) + 1).min(axis=0)
        return np.sort(order[np.argsort(turns, kind="stable")[:most]])

    def strata(self) -> Indices | None:
        """The first label. Never the year: dealing years out evenly would show calibration which ones a fold lacks."""
        return next((group_numbers(values) for values in self.labels.values()), None)

    def report(self, documents: Sequence[Document]) -> None:
        for name, values in self.labels.items():
            sizes = Counter(filter(None, values))
            notes.info(f"{name.capitalize()}: {counted(len(sizes), 'label')} on {counted(sizes.total(), 'document')}.")
            if unused := [d.value(name) or "(empty)" for d, v in zip(documents, values, strict=True) if v is None]:
                kinds = some([value for value, _ in Counter(unused).most_common()])
                notes.info(f"  Left out {len(unused):,} with no {name}, a doubtful one or a region: {kinds}.")
        if self.positions is not None:
            seen: dict[str, list[Floats]] = defaultdict(list)
            for place, position in zip(self.labels["place"], self.positions, strict=True):
                if place and not np.isnan(position[0]):
                    seen[place].append(position)
            if seen and (unplaced := sorted(set(filter(None, self.labels["place"])) - set(seen))):
                notes.info(f"  Without coordinates, so that their texts will get no position: {some(unplaced)}.")
            if apart := [place for place, found in seen.items() if np.ptp(found, axis=0).max() > APART_DEGREES]:
                notes.warning(f"  The coordinates of one place lie far apart, so their median is used: {some(apart)}.")
        if self.years:
            years = [year for year in self.years if year is not None]
            notes.info(f"Date: {min(years)} to {max(years)} on {counted(len(years), 'document')}.")
            if undated := [d.id for d, year in zip(documents, self.years, strict=True) if year is None]:
                notes.info(f"  Left out {len(undated):,} not dated to within {WIDEST_DATE} years: {some(undated)}.")


_NO_METADATA = "The texts have no metadata: put a metadata.csv with the columns file, place and date beside them."


def _refuse_stray_years(documents: Sequence[Document], years: list[int | None]) -> None:
    """One mistyped year would widen every interval."""
    first, last = np.quantile([year for year in years if year is not None], [0.1, 0.9], method="nearest")
    reach = max(STRAY_YEARS, 2 * (last - first))
    for document, year in zip(documents, years, strict=True):
        if year is not None and not first - reach <= year <= last + reach:
            raise InputError(
                f"{document.origin or document.id}: the year {year} is far from the others ({first} to {last}). "
                "Correct it, or leave it empty."
            )


def _label_problem(name: str, values: list[str | None]) -> str | None:
    sizes = Counter(filter(None, values))
    if not sizes:
        return f"no document has a {name}"
    if len(sizes) == 1:
        return f"the only {name} is {next(iter(sizes))}, and it takes texts of a second to tell them apart"
    return f"no {name} has more than one document" if max(sizes.values()) == 1 else None


def _date_problem(years: list[int | None]) -> str | None:
    dated = [year for year in years if year is not None]
    if len(dated) < MIN_DATED_TEXTS:
        return f"{len(dated) or 'no'} documents have a date, and at least {MIN_DATED_TEXTS} are needed"
    return f"all documents are from {dated[0]}" if len(set(dated)) == 1 else None
