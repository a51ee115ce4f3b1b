"""From what an editor asks for at one word to the decisions that are logged."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from varkit.arrays import Array, picked
from varkit.corpus.labels import clean
from varkit.corpus.tokens import GAP
from varkit.errors import UsageError, VarkitError, counted, require_choice
from varkit.review.decisions import ACTIONS, DICTIONARY, LAYERS, MAX_VALUE, MERGE, SET, SPLIT, Decision, is_value
from varkit.review.groups import reading_of
from varkit.review.state import ReviewState
from varkit.review.token_table import Column
from varkit.review.view import ReviewedWord, TokenView

SCOPES = ("one", "alike", "all")


class ConflictError(VarkitError):
    """The project has changed since it was seen, so nothing was done."""


@dataclass(frozen=True)
class Edit:
    """At the word from `start` to `end`, which was seen in this `version`.

    "set" gives it the values that are not None; to accept a reading, give that. "ignore" leaves it as written, and
    "dictionary" does so for every word of its form, and teaches the model. "merge" joins it to the next word, and
    "split" cuts it after `at` characters. The scope "all" is every word of its form that was not decided on its own,
    and "alike" those of them that are open and have its reading.
    """

    document: str
    start: int
    end: int
    version: int
    action: str = SET
    scope: str = "one"
    norm: str | None = None
    tag: str | None = None
    lemma: str | None = None
    semantic: str | None = None
    at: int | None = None


def values_of(given: Mapping[str, str | None]) -> dict[str, str]:
    values = {layer: clean(value) for layer in LAYERS if (value := given.get(layer)) is not None}
    if not values:
        raise UsageError(f"Give a value for {', '.join(LAYERS[:-1])} or {LAYERS[-1]}.")
    if values.get("norm") == "" or not all(map(is_value, values.values())):
        raise UsageError(f"A value is one line of up to {MAX_VALUE} characters, and a normal form is never empty.")
    return values


def checked_word(state: ReviewState, document: str, start: int, end: int, version: int | None = None) -> ReviewedWord:
    """Optimistic locking: the word must still be there, and in this `version`."""
    table = state.tables.get(document)
    place = int(table.find(np.array([[start, end]]))[0]) if table and 0 <= start <= end <= len(table.text) else -1
    if table is None or place < 0:
        raise ConflictError("That word is no longer there: it was merged, split or removed. Look at the text again.")
    (word,) = TokenView.of(state, [table], [slice(place, place + 1)]).words(np.array([0]), context=True)
    if version is not None and word.version != version:
        now = ", ".join(filter(None, (word.norm, word.tag, word.lemma)))
        raise ConflictError(
            f"“{word.form}” was changed elsewhere since you saw it, and is now “{now}”. Decide it again."
        )
    return word


def decisions_for(state: ReviewState, edit: Edit, word: ReviewedWord) -> tuple[str, list[Decision]]:
    """A label for the step, and its decisions."""
    require_choice("action", edit.action, ACTIONS)
    require_choice("scope", edit.scope, SCOPES)
    table = state.tables[word.document]
    if edit.action in (MERGE, SPLIT):
        return _merge_or_split(state, edit, word)
    values = values_of(vars(edit)) if edit.action == SET else {}
    label = f"{word.form} → {', '.join(values.values())}" if values else f"{edit.action.capitalize()}: {word.form}"
    here = Decision.at(edit.action, table.name, table.text, word.start, word.end, **values)
    if edit.scope == "all" or edit.action == DICTIONARY:
        return f"{label} (all)", [here._replace(scope="all")]
    if edit.scope == "one":
        return label, [here]
    view, layer = _view_of_form(state, word), "tag" if values and "norm" not in values else "norm"
    own = np.flatnonzero((view.indices == word.index) & (view.owners == view.tables.index(table)))
    readings, is_open = reading_of(view, layer), view.open_words(layer)[0]
    are_alike = is_open & (readings == readings[own])
    are_alike[own] = True
    places = np.flatnonzero(are_alike)
    label += f" ({counted(len(places), 'word')})" * (len(places) > 1)
    return label, list(decisions_at(view, places, edit.action, values, word.form))


def values_for_form(state: ReviewState, values: Mapping[str, str], form: str, source: str = "") -> dict[str, str]:
    """A normal form takes this form's capitals, as it has those of the `source` form."""
    if "norm" not in values:
        return dict(values)
    numbers = map(state.strings.number, (state.strip_case(values["norm"], source), form))
    return {**values, "norm": state.strings[state.restore_case(*numbers)]}


def decisions_at(
    view: TokenView, places: Array, action: str, values: Mapping[str, str], source: str = ""
) -> Iterator[Decision]:
    own: Callable[[str], Mapping[str, Any]] = cache(lambda form: values_for_form(view.state, values, form, source))
    return (one._replace(action=action, **own(one.form)) for one, _ in _bundles(view, places, []))


def acceptances(view: TokenView, places: Array, layer: str) -> Iterator[Decision]:
    """Each word gets what it is read as."""
    names, texts = LAYERS[:1] if layer == "norm" else LAYERS[1:], view.strings.texts
    for decision, numbers in _bundles(view, places, list(map(LAYERS.index, names))):
        values: dict[str, Any] = {name: texts[number] for name, number in zip(names, numbers, strict=True) if number}
        yield decision._replace(**values)


def _bundles(view: TokenView, places: Array, layers: list[int]) -> Iterator[tuple[Decision, list[int]]]:
    """One bare decision for a document's words that are written alike and agree in these layers, with their values."""
    keys = np.array([*view.values[places].T[layers], view.rows[places, Column.FORM], view.owners[places]])
    order = np.lexsort(keys)
    keys, starts = keys[:, order], view.rows[places[order], Column.START].tolist()
    firsts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    bounds = pairwise([*firsts.tolist(), len(starts)])
    for (first, last), (*values, form, owner) in zip(bounds, keys[:, firsts].T.tolist(), strict=True):
        table, start, end = view.tables[owner], starts[first], starts[first] + len(view.strings[form])
        yield Decision.at(SET, table.name, table.text, start, end, others=starts[first + 1 : last]), values


def _view_of_form(state: ReviewState, word: ReviewedWord) -> TokenView:
    folded = state.strings.folded_number(word.form)
    is_same, tables = state.strings.folds == folded, list(state.tables.values())
    return TokenView.of(state, tables, [is_same.take(table.rows[:, Column.FORM]).nonzero()[0] for table in tables])


def _merge_or_split(state: ReviewState, edit: Edit, word: ReviewedWord) -> tuple[str, list[Decision]]:
    table, at, is_split = state.tables[word.document], edit.at or 0, edit.action == SPLIT
    if table.is_tokenised:
        raise UsageError(
            "This file has its own tokens, which are kept. For two words in one, type both in the normal form, and "
            "put + between their tags and lemmas."
        )
    head, tail = word.form[:at], word.form[at:]
    if is_split and not (at > 0 and head.strip() and tail.strip()):
        raise UsageError(f"A split is made inside the word: after 1 to {len(word.form) - 1} characters.")
    following = table.rows[word.index + 1 : word.index + 2, Column.FORM].tolist()
    if not is_split and (not following or GAP in (word.form, state.strings[following[0]])):
        raise UsageError("A word is merged with the next, and never across a gap.")
    places = [(table, word.index)]
    if edit.scope != "one":
        view = _view_of_form(state, word)
        others = zip(picked(view.tables, view.owners), view.indices.tolist(), strict=True)
        places = [(own, index) for own, index in others if not own.is_tokenised]
    decisions, folds, taken = list[Decision](), state.strings.folds, ("", -1)
    for own, index in places:
        (start, end, _), *after = own.rows[index : index + 2, : Column.FORM + 1].tolist()
        if is_split and end - start == len(word.form):
            spans = [(start, start + len(head.rstrip())), (end - len(tail.lstrip()), end)]
        elif not is_split and after and folds[after[0][2]] == folds[following[0]] and taken != (own.name, index):
            spans, taken = [(start, after[0][1])], (own.name, index + 1)
        else:
            continue
        decisions += [Decision.at(edit.action, own.name, own.text, *span) for span in spans]
    label = f"Split: {head} | {tail}" if is_split else f"Merge: {word.form} + {state.strings[following[0]]}"
    return label + " (all)" * (edit.scope != "one"), decisions
