"""From what an editor asks for at one word to the decisions that are logged."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from varkit.arrays import Array
from varkit.corpus.labels import clean
from varkit.corpus.tokens import GAP
from varkit.errors import UsageError, VarkitError, counted, require_choice
from varkit.review import word_table as s
from varkit.review.decisions import ACTIONS, DICTIONARY, LAYERS, MAX_VALUE, MERGE, SET, SPLIT, Decision, is_value
from varkit.review.groups import reading_of
from varkit.review.state import ReviewState
from varkit.review.view import ReviewedWord, View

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


def seen_word(desk: ReviewState, document: str, start: int, end: int, version: int | None = None) -> ReviewedWord:
    sheet = desk.sheets.get(document)
    place = int(sheet.find(np.array([[start, end]]))[0]) if sheet and 0 <= start <= end <= len(sheet.text) else -1
    if sheet is None or place < 0:
        raise ConflictError("That word is no longer there: it was merged, split or removed. Look at the text again.")
    (word,) = View.of(desk, [(sheet, slice(place, place + 1))]).words(np.array([0]), context=True)
    if version is not None and word.version != version:
        now = ", ".join(filter(None, (word.norm, word.tag, word.lemma)))
        raise ConflictError(
            f"“{word.form}” was changed elsewhere since you saw it, and is now “{now}”. Decide it again."
        )
    return word


def decided(desk: ReviewState, edit: Edit, word: ReviewedWord) -> tuple[str, list[Decision]]:
    """A label for the step, and its decisions."""
    require_choice("action", edit.action, ACTIONS)
    require_choice("scope", edit.scope, SCOPES)
    sheet = desk.sheets[word.document]
    if edit.action in (MERGE, SPLIT):
        return _recut(desk, edit, word)
    values = values_of(vars(edit)) if edit.action == SET else {}
    label = f"{word.form} → {', '.join(values.values())}" if values else f"{edit.action.capitalize()}: {word.form}"
    here = Decision.at(edit.action, sheet.name, sheet.text, word.start, word.end, **values)
    if edit.scope == "one" and edit.action != DICTIONARY:
        return label, [here]
    if edit.scope == "alike" and edit.action != DICTIONARY:
        view, layer = _of_form(desk, word), "tag" if values and "norm" not in values else "norm"
        own = np.flatnonzero((view.indices == word.index) & (view.owners == view.sheets.index(sheet)))
        readings, is_open = reading_of(view, layer), view.open_words(layer)[0]
        are_alike = is_open & (readings == readings[own])
        are_alike[own] = True
        places = np.flatnonzero(are_alike)
        label += f" ({counted(len(places), 'word')})" * (len(places) > 1)
        return label, list(at_each(view, places, edit.action, values, word.form))
    return f"{label} (all)", [here._replace(scope="all")]


def fitted(desk: ReviewState, values: Mapping[str, str], form: str, model: str = "") -> dict[str, str]:
    """A normal form takes this form's capitals, as it has those of the form `model`."""
    if "norm" not in values:
        return dict(values)
    numbers = map(desk.strings.number, (desk.undressed(values["norm"], model), form))
    return {**values, "norm": desk.strings[desk.dress(*numbers)]}


def at_each(view: View, places: Array, action: str, values: Mapping[str, str], model: str = "") -> Iterator[Decision]:
    own: Callable[[str], Mapping[str, Any]] = cache(lambda form: fitted(view.desk, values, form, model))
    return (one._replace(action=action, **own(one.form)) for one, _ in _bundled(view, places, []))


def accepted(view: View, places: Array, layer: str) -> Iterator[Decision]:
    """Each word gets what it is read as."""
    names, texts = LAYERS[:1] if layer == "norm" else LAYERS[1:], view.desk.strings.texts
    for decision, numbers in _bundled(view, places, list(map(LAYERS.index, names))):
        values: dict[str, Any] = {name: texts[number] for name, number in zip(names, numbers, strict=True) if number}
        yield decision._replace(**values)


def _bundled(view: View, places: Array, layers: list[int]) -> Iterator[tuple[Decision, list[int]]]:
    """One bare decision for a document's words that are written alike and agree in these layers, with their values."""
    keys = np.array([*view.values[places].T[layers], view.rows[places, s.FORM], view.owners[places]])
    order = np.lexsort(keys)
    keys, starts = keys[:, order], view.rows[places[order], s.START].tolist()
    firsts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
    bounds = pairwise([*firsts.tolist(), len(starts)])
    for (first, last), (*values, form, owner) in zip(bounds, keys[:, firsts].T.tolist(), strict=True):
        sheet, start, end = view.sheets[owner], starts[first], starts[first] + len(view.desk.strings[form])
        yield Decision.at(SET, sheet.name, sheet.text, start, end, others=starts[first + 1 : last]), values


def _of_form(desk: ReviewState, word: ReviewedWord) -> View:
    number = desk.strings.number(word.form)
    is_same = desk.strings.folds == desk.strings.folds[number]
    return View.of(desk, [(one, is_same.take(one.rows[:, s.FORM]).nonzero()[0]) for one in desk.sheets.values()])


def _recut(desk: ReviewState, edit: Edit, word: ReviewedWord) -> tuple[str, list[Decision]]:
    sheet, at = desk.sheets[word.document], edit.at or 0
    if sheet.is_tokenised:
        raise UsageError(
            "This file has its own tokens, which are kept. For two words in one, type both in the normal form, and "
            "put + between their tags and lemmas."
        )
    if edit.action == SPLIT and not (0 < at < len(word.form) and word.form[:at].strip() and word.form[at:].strip()):
        raise UsageError(f"A split is made inside the word: after 1 to {len(word.form) - 1} characters.")
    following = sheet.rows[word.index + 1 : word.index + 2, s.FORM].tolist()
    if edit.action == MERGE and (not following or GAP in (word.form, desk.strings[following[0]])):
        raise UsageError("A word is merged with the next, and never across a gap.")
    places = [(sheet, word.index)]
    if edit.scope != "one":
        view = _of_form(desk, word)
        others = zip(view.owners.tolist(), view.indices.tolist(), strict=True)
        places = [(view.sheets[owner], index) for owner, index in others if not view.sheets[owner].is_tokenised]
    decisions, folds, taken = list[Decision](), desk.strings.folds, ("", -1)
    for own, index in places:
        rows = own.rows[index : index + 2, : s.FORM + 1].tolist()
        start, end, _ = rows[0]
        if edit.action == SPLIT and end - start == len(word.form):
            spans = [(start, start + len(word.form[:at].rstrip())), (end - len(word.form[at:].lstrip()), end)]
        elif (
            edit.action == MERGE
            and len(rows) > 1
            and folds[rows[1][2]] == folds[following[0]]
            and taken != (own.name, index)
        ):
            spans, taken = [(start, rows[1][1])], (own.name, index + 1)
        else:
            continue
        decisions += [Decision.at(edit.action, own.name, own.text, *span) for span in spans]
    shown = (
        f"{word.form[:at]} | {word.form[at:]}"
        if edit.action == SPLIT
        else f"{word.form} + {desk.strings[following[0]]}"
    )
    return f"{edit.action.capitalize()}: {shown}" + " (all)" * (edit.scope != "one"), decisions
