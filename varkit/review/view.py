"""What holds for each word now. A choice for the word outranks one for its form, then the file, then the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.errors import require_choice
from varkit.review import state as d
from varkit.review import word_table as s
from varkit.review.decisions import CONTEXT, LAYERS
from varkit.review.word_table import Sheet

# The last two are settled. A tag is never doubtful, changed or learned: its confidence says how sure it is.
STATUSES = ("none", "unchanged", "changed", "doubtful", "learned", "model", "own", "decided")
NONE, UNCHANGED, CHANGED, DOUBTFUL, LEARNED, MODEL, OWN, DECIDED = range(len(STATUSES))
QUEUES = ("norm", "tag")  # the layers that have a status
SHAKEN = 800  # the most confidence in a modern word that was read otherwise elsewhere


@dataclass(frozen=True)
class ReviewedWord:
    """`index` counts the document's tokens. `gap` is the text since the token before, and `left` and `right` are its
    context, if that was asked for. An edit names the `version` that it has seen."""

    document: str
    index: int
    start: int
    end: int
    form: str
    is_word: bool
    norm: str
    norm_status: str
    norm_confidence: float
    tag: str
    lemma: str
    semantic: str
    tag_status: str
    tag_confidence: float
    version: int
    gap: str
    left: str
    right: str


class View(NamedTuple):
    """An entry for each token of some stretches of sheets. `values` has a column for each of LAYERS, and `proposed`
    is the chance of a change that depends on the threshold alone, or else -1."""

    desk: d.ReviewState
    sheets: list[Sheet]
    owners: Array
    indices: Array
    rows: Array
    folds: Array
    is_word: Array
    values: Array
    is_chosen: Array
    norm_status: Array
    norm_probability: Array
    tag_status: Array
    tag_probability: Array
    proposed: Array
    versions: Array

    @classmethod
    def of(cls, desk: d.ReviewState, stretches: Sequence[tuple[Sheet, slice | Array]]) -> "View":
        parts = [sheet.at(stretch) for sheet, stretch in stretches]
        rows = parts[0] if len(parts) == 1 else np.concatenate([np.zeros((0, s.COLUMNS), np.int32), *parts])
        sizes = np.array([len(part) for part in parts], np.int64)
        numbered = (
            np.arange(*own.indices(len(sheet.rows))) if isinstance(own, slice) else own for sheet, own in stretches
        )
        indices = np.concatenate([sizes[:0], *numbered])
        forms, flags, values = rows[:, s.FORM].copy(), rows[:, s.FLAGS].copy(), rows[:, s.VALUES].copy()
        folds, is_chosen = desk.strings.folds[forms], np.zeros(values.shape, bool)
        status, probability, proposed = _by_model(desk, rows, folds, flags, values[:, 0])
        tag_status = np.where(flags & s.OWN_TAG, OWN, np.where(values[:, 1] | values[:, 2], MODEL, NONE))
        tag_probability, versions = rows[:, s.TAG_CHANCE].copy(), rows[:, s.STEP].copy()
        # Only the words that a decision may touch are looked at again.
        has_decisions = (desk.forms[:, d.STEP] > 0) | (desk.forms[:, d.LEARNED] != s.NOTHING)
        touched = np.flatnonzero(has_decisions[folds] | (versions > 0))
        own, by_form = rows[touched], desk.forms[folds[touched]]
        values[touched], is_chosen[touched], status[touched], probability[touched] = _by_editor(
            desk, own, by_form, values[touched], status[touched], probability[touched]
        )
        tagged = touched[is_chosen[touched, 1] | is_chosen[touched, 2]]
        is_settled = (is_chosen[tagged, 1:3] | (values[tagged, 1:3] == 0)).all(axis=1)
        tag_status[tagged], tag_probability[tagged[is_settled]] = DECIDED, s.SURE
        versions[touched] = np.maximum(versions[touched], by_form[:, d.STEP])
        proposed[status >= LEARNED] = -1
        sheets, owners = [sheet for sheet, _ in stretches], np.repeat(np.arange(len(parts)), sizes)
        found = (status, probability, tag_status, tag_probability, proposed, versions)
        return cls(desk, sheets, owners, indices, rows, folds, (flags & s.IS_WORD) > 0, values, is_chosen, *found)

    def refresh(self, changes: Sequence[d.Change]) -> bool:
        """Brings a view of whole sheets up to date with steps that were taken or undone, if they only set values."""
        is_stale = np.zeros(len(self.desk.strings), bool)
        for change in changes:
            is_recut = any(not np.array_equal(old[:, : s.FORM], new[:, : s.FORM]) for _, old, new in change.rows)
            if is_recut or change.step.threshold is not None or change.step.removed is not None:
                return False
            is_stale[list(change.forms)] = True
            for _, old, _ in change.rows:
                is_stale[self.desk.strings.folds[old[:, s.FORM]]] = True
        if len(places := np.flatnonzero(is_stale[self.folds])):
            owners, firsts = np.unique(self.owners[places], return_index=True)
            stretches = zip(picked(self.sheets, owners), np.split(self.indices[places], firsts[1:]), strict=True)
            fresh = View.of(self.desk, list(stretches))
            for name in self._fields[self._fields.index("rows") :]:
                getattr(self, name)[places] = getattr(fresh, name)
        return True

    def open_words(self, layer: str) -> tuple[Array, Array]:
        """For each word, whether it is still open in this layer, and its chance of being right."""
        require_choice("layer", layer, QUEUES)
        status, probability = (
            (self.norm_status, self.norm_probability) if layer == "norm" else (self.tag_status, self.tag_probability)
        )
        return is_open(status) & self.is_word, probability

    def words(self, places: Array, *, context: bool = False) -> list[ReviewedWord]:
        texts, reach, words = self.desk.strings.texts, CONTEXT * context, []
        states = (self.norm_status, self.norm_probability, self.tag_status, self.tag_probability, self.versions)
        numbers = np.column_stack([column[places] for column in (self.owners, self.indices, *states)])
        for row, values, own in zip(
            self.rows[places].tolist(), self.values[places].tolist(), numbers.tolist(), strict=True
        ):
            (start, end), (norm, *others), sheet, index = (
                row[: s.FORM],
                [texts[v] for v in values],
                self.sheets[own[0]],
                own[1],
            )
            where = sheet.name, index, start, end, texts[row[s.FORM]], bool(row[s.FLAGS] & s.IS_WORD)
            gap = sheet.text[sheet.rows[index - 1, s.END] if index else 0 : start]
            sides = sheet.text[max(start - reach, 0) : start], sheet.text[end : end + reach]
            norms, tags = (norm, STATUSES[own[2]], own[3] / s.SURE), (*others, STATUSES[own[4]], own[5] / s.SURE)
            words.append(ReviewedWord(*where, *norms, *tags, own[6], gap, *sides))  # type: ignore[arg-type, call-arg]
        return words

    def annotated(self, document: Document) -> Annotated:
        """Of one whole sheet."""
        texts = self.desk.strings.texts
        columns = dict(
            zip((*LAYERS, "upos"), [*self.values.T, self.rows[:, s.UPOS] * ~self.is_chosen[:, 1]], strict=True)
        )
        layers = {name: picked(texts, column) for name, column in columns.items() if column.any()}
        probabilities = np.where(self.tag_status > NONE, self.tag_probability, self.norm_probability)
        is_known = (self.tag_status > NONE) | (self.norm_status > NONE)
        layers["confidence"] = [
            f"{c / s.SURE:.3f}" * known for c, known in zip(probabilities.tolist(), is_known.tolist(), strict=True)
        ]
        names = [" ".join(layer for n, layer in enumerate(LAYERS) if bits >> n & 1) for bits in range(16)]
        layers["decided"] = picked(names, self.is_chosen @ (1 << np.arange(len(LAYERS))))
        return Annotated(
            document, layers, (picked(texts, self.rows[:, s.FORM]), self.rows[:, : s.FORM].astype(np.int64))
        )


def is_open(status: Array) -> Array:
    return (status > NONE) & (status < OWN)


def _by_model(desk: d.ReviewState, rows: Array, folds: Array, flags: Array, norms: Array) -> tuple[Array, Array, Array]:
    """Status, chance and `proposed`. A change that is under the threshold is taken out of `norms`."""
    probability, is_own = rows[:, s.NORM_CHANCE].copy(), (flags & s.OWN_NORM) > 0
    differs = (desk.strings.folds[norms] != folds) & (norms > 0) & ~is_own
    status = np.where(is_own, OWN, np.where(differs, CHANGED, np.where(norms > 0, UNCHANGED, NONE))).astype(np.int8)
    proposed = np.where(differs, probability, -1)
    doubtful = np.flatnonzero(differs & (probability < round(desk.threshold * s.SURE)))
    norms[doubtful], probability[doubtful], status[doubtful] = (
        rows[doubtful, s.FORM],
        rows[doubtful, s.AS_WRITTEN],
        DOUBTFUL,
    )
    return status, probability, proposed


def _by_editor(
    desk: d.ReviewState, rows: Array, by_form: Array, values: Array, status: Array, probability: Array
) -> tuple[Array, Array, Array, Array]:
    """Values, whether each was chosen, and the status and chance of the normal form."""
    forms, chosen, for_all = rows[:, s.FORM], rows[:, s.CHOSEN].copy(), by_form[:, d.FOR_ALL].copy()
    learned = _dressed(desk, by_form[:, d.LEARNED], forms)
    has_learned, is_modern = (learned != s.NOTHING) & (status < OWN), (rows[:, s.FLAGS] & s.IS_MODERN) > 0
    agrees = desk.strings.folds[learned] == desk.strings.folds[values[:, 0]]
    follows, least = has_learned & ~is_modern, by_form[:, d.LEARNED_CHANCE]
    probability = np.where(
        follows, np.where(agrees & (least == d.AGREED), np.maximum(probability, least), least), probability
    )
    probability = np.where(has_learned & is_modern & ~agrees, np.minimum(probability, SHAKEN), probability)
    values[follows, 0], status = learned[follows], np.where(follows, LEARNED, status)
    for_all[:, 0], chosen[:, 0] = (
        _dressed(desk, for_all[:, 0], forms),
        np.where(chosen[:, 0] == s.KEPT, forms, chosen[:, 0]),
    )
    chosen = np.where(chosen != s.NOTHING, chosen, for_all)
    is_chosen = chosen != s.NOTHING
    decided = is_chosen[:, 0]
    return (
        np.where(is_chosen, chosen, values),
        is_chosen,
        np.where(decided, DECIDED, status),
        np.where(decided, s.SURE, probability),
    )


def _dressed(desk: d.ReviewState, norms: Array, forms: Array) -> Array:
    """In the capitals of each form. All words of one form have one of the `norms`."""
    given, result = np.flatnonzero(norms != s.NOTHING), norms.copy()
    used, places = distinct(forms[given])
    firsts = np.zeros(len(used), np.int32)
    firsts[places] = norms[given]
    result[given] = np.array(list(map(desk.dress, firsts.tolist(), used.tolist())), np.int32)[places]
    return result
