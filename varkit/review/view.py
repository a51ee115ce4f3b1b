"""A materialised view of what holds for each token.

A choice for the word outranks one for its form, then the file's own annotation, then the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.errors import require_choice
from varkit.review.decisions import CONTEXT, LAYERS
from varkit.review.state import AGREED, FOR_ALL, FORM_STEP, LEARNED_NORM, LEARNED_PROBABILITY, ReviewState, UndoRecord
from varkit.review.token_table import KEPT, NOTHING, SURE, Column, Flag, StringTable, TokenTable

# The last two are settled. A tag is never doubtful, changed or learned: its confidence says how sure it is.
STATUSES = ("none", "unchanged", "changed", "doubtful", "learned", "model", "own", "decided")
NONE, UNCHANGED, CHANGED, DOUBTFUL, LEARNED, MODEL, OWN, DECIDED = range(len(STATUSES))
QUEUES = ("norm", "tag")  # the layers that have a status
CONTRADICTED = 800  # the highest probability of a modern word that the editor read otherwise elsewhere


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


class TokenView(NamedTuple):
    """Arrays with a row for each token of some stretches of tables. `owners` and `indices` are its table and its row
    there. `values` and `is_chosen` are (tokens, LAYERS). `proposed` is the probability of a change that depends on the
    threshold alone, or else -1."""

    state: ReviewState
    tables: list[TokenTable]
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

    @property
    def strings(self) -> StringTable:
        return self.state.strings

    @classmethod
    def of(cls, state: ReviewState, tables: list[TokenTable], stretches: Sequence[slice | Array] = ()) -> "TokenView":
        """Of a stretch of rows in each table, or else of all."""
        pairs = list(zip(tables, stretches or [slice(None)] * len(tables), strict=True))
        parts = [table.at(stretch) for table, stretch in pairs]
        rows = parts[0] if len(parts) == 1 else np.concatenate([np.zeros((0, Column.COUNT), np.int32), *parts])
        sizes = np.array([len(part) for part in parts], np.int64)
        numbered = (np.arange(*at.indices(len(one.rows))) if isinstance(at, slice) else at for one, at in pairs)
        indices = np.concatenate([sizes[:0], *numbered])
        forms, flags, values = (rows[:, column].copy() for column in (Column.FORM, Column.FLAGS, Column.VALUES))
        folds, is_chosen = state.strings.folds[forms], np.zeros(values.shape, bool)
        status, probability, proposed = _by_model(state, rows, folds, flags, values[:, 0])
        tag_status = np.where(flags & Flag.OWN_TAG, OWN, np.where(values[:, 1] | values[:, 2], MODEL, NONE))
        tag_probability, versions = rows[:, Column.TAG_PROBABILITY].copy(), rows[:, Column.STEP].copy()
        # Only the words that a decision may touch are looked at again.
        has_decisions = (state.forms[:, FORM_STEP] > 0) | (state.forms[:, LEARNED_NORM] != NOTHING)
        touched = np.flatnonzero(has_decisions[folds] | (versions > 0))
        own, by_form = rows[touched], state.forms[folds[touched]]
        values[touched], is_chosen[touched], status[touched], probability[touched] = _by_editor(
            state, own, by_form, values[touched], status[touched], probability[touched]
        )
        tagged = touched[is_chosen[touched, 1] | is_chosen[touched, 2]]
        is_settled = (is_chosen[tagged, 1:3] | (values[tagged, 1:3] == 0)).all(axis=1)
        tag_status[tagged], tag_probability[tagged[is_settled]] = DECIDED, SURE
        versions[touched] = np.maximum(versions[touched], by_form[:, FORM_STEP])
        proposed[status >= LEARNED] = -1
        owners, is_word = np.repeat(np.arange(len(parts)), sizes), (flags & Flag.IS_WORD) > 0
        found = (status, probability, tag_status, tag_probability, proposed, versions)
        return cls(state, tables, owners, indices, rows, folds, is_word, values, is_chosen, *found)

    def refresh(self, records: Sequence[UndoRecord]) -> bool:
        """Updates a view of whole tables after these steps or their undoing, if they only set values."""
        is_stale = np.zeros(len(self.strings), bool)
        for record in records:
            is_recut = any(not np.array_equal(old[:, Column.SPAN], new[:, Column.SPAN]) for _, old, new in record.rows)
            if is_recut or record.step.threshold is not None or record.step.removed is not None:
                return False
            is_stale[list(record.forms)] = True
            for _, old, _ in record.rows:
                is_stale[self.strings.folds[old[:, Column.FORM]]] = True
        if len(places := np.flatnonzero(is_stale[self.folds])):
            owners, firsts = np.unique(self.owners[places], return_index=True)
            fresh = TokenView.of(self.state, picked(self.tables, owners), np.split(self.indices[places], firsts[1:]))
            for name in self._fields[self._fields.index("rows") :]:
                getattr(self, name)[places] = getattr(fresh, name)
        return True

    def open_words(self, layer: str) -> tuple[Array, Array]:
        """For each word, whether it is still open in this layer, and the probability that it is right."""
        require_choice("layer", layer, QUEUES)
        if layer == "norm":
            return is_open(self.norm_status) & self.is_word, self.norm_probability
        return is_open(self.tag_status) & self.is_word, self.tag_probability

    def words(self, places: Array, *, context: bool = False) -> list[ReviewedWord]:
        texts, reach, words = self.strings.texts, CONTEXT * context, []
        states = self.norm_status, self.norm_probability, self.tag_status, self.tag_probability, self.versions
        columns = self.owners, self.indices, self.rows[:, : Column.FORM + 1], self.is_word, self.values, *states
        for row in zip(*(column[places].tolist() for column in columns), strict=True):
            owner, index, (start, end, form), is_word, (norm, tag, lemma, semantic), *state, version = row
            table = self.tables[owner]
            where = table.name, index, start, end, texts[form], is_word
            norms = texts[norm], STATUSES[state[0]], state[1] / SURE
            tags = texts[tag], texts[lemma], texts[semantic], STATUSES[state[2]], state[3] / SURE
            gap = table.text[table.rows[index - 1, Column.END] if index else 0 : start]
            sides = table.text[max(start - reach, 0) : start], table.text[end : end + reach]
            words.append(ReviewedWord(*where, *norms, *tags, version, gap, *sides))
        return words

    def annotated(self, document: Document) -> Annotated:
        """Of one whole table."""
        texts, upos = self.strings.texts, self.rows[:, Column.UPOS] * ~self.is_chosen[:, 1]
        columns = zip((*LAYERS, "upos"), (*self.values.T, upos), strict=True)
        layers = {name: picked(texts, column) for name, column in columns if column.any()}
        of_norms = np.where(self.norm_status > NONE, self.norm_probability, -1)
        probabilities = np.where(self.tag_status > NONE, self.tag_probability, of_norms).tolist()
        layers["confidence"] = [f"{own / SURE:.3f}" if own >= 0 else "" for own in probabilities]
        names = [" ".join(layer for n, layer in enumerate(LAYERS) if bits >> n & 1) for bits in range(16)]
        layers["decided"] = picked(names, self.is_chosen @ (1 << np.arange(len(LAYERS))))
        forms, spans = picked(texts, self.rows[:, Column.FORM]), self.rows[:, Column.SPAN].astype(np.int64)
        return Annotated(document, layers, (forms, spans))


def is_open(status: Array) -> Array:
    return (status > NONE) & (status < OWN)


def _by_model(state: ReviewState, rows: Array, folds: Array, flags: Array, norms: Array) -> tuple[Array, Array, Array]:
    """Status, probability and `proposed`. A change that is under the threshold is taken out of `norms`."""
    probability, is_own = rows[:, Column.NORM_PROBABILITY].copy(), (flags & Flag.OWN_NORM) > 0
    differs = (state.strings.folds[norms] != folds) & (norms > 0) & ~is_own
    status = np.where(is_own, OWN, np.where(differs, CHANGED, np.where(norms > 0, UNCHANGED, NONE))).astype(np.int8)
    proposed = np.where(differs, probability, -1)
    doubtful = np.flatnonzero(differs & (probability < round(state.threshold * SURE)))
    norms[doubtful], probability[doubtful] = rows[doubtful, Column.FORM], rows[doubtful, Column.AS_WRITTEN]
    status[doubtful] = DOUBTFUL
    return status, probability, proposed


def _by_editor(
    state: ReviewState, rows: Array, by_form: Array, values: Array, status: Array, probability: Array
) -> tuple[Array, Array, Array, Array]:
    """Values, whether each was chosen, and the status and probability of the normal form."""
    forms, chosen, for_all = rows[:, Column.FORM], rows[:, Column.CHOSEN].copy(), by_form[:, FOR_ALL].copy()
    learned = _in_case_of(state, by_form[:, LEARNED_NORM], forms)
    has_learned, is_modern = (learned != NOTHING) & (status < OWN), (rows[:, Column.FLAGS] & Flag.IS_MODERN) > 0
    agrees = state.strings.folds[learned] == state.strings.folds[values[:, 0]]
    follows, least = has_learned & ~is_modern, by_form[:, LEARNED_PROBABILITY]
    probability = np.where(follows, np.maximum(probability * (agrees & (least == AGREED)), least), probability)
    probability = np.where(has_learned & is_modern & ~agrees, np.minimum(probability, CONTRADICTED), probability)
    values[follows, 0], status = learned[follows], np.where(follows, LEARNED, status)
    for_all[:, 0] = _in_case_of(state, for_all[:, 0], forms)
    chosen[:, 0] = np.where(chosen[:, 0] == KEPT, forms, chosen[:, 0])
    chosen = np.where(chosen != NOTHING, chosen, for_all)
    is_chosen = chosen != NOTHING
    status[is_chosen[:, 0]], probability[is_chosen[:, 0]] = DECIDED, SURE
    return np.where(is_chosen, chosen, values), is_chosen, status, probability


def _in_case_of(state: ReviewState, norms: Array, forms: Array) -> Array:
    """In the capitals of each form. All words of one form have one of the `norms`."""
    given, result = np.flatnonzero(norms != NOTHING), norms.copy()
    used, places = distinct(forms[given])
    firsts = np.zeros(len(used), np.int32)
    firsts[places] = norms[given]
    result[given] = np.array(list(map(state.restore_case, firsts.tolist(), used.tolist())), np.int32)[places]
    return result
