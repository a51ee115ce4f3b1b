"""The state of a review: the event log applied to the models' readings, with an undo stack.

Nothing here is stored. The state is rebuilt by replaying the log, so it is the same after a restart, and follows a new
model or a new transcription.
"""

from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, groupby

import numpy as np

from varkit.arrays import Array, picked
from varkit.corpus.annotated import with_loose_tokens
from varkit.corpus.tokens import is_word
from varkit.normaliser.capitals import with_capitals
from varkit.normaliser.options import DEFAULT_THRESHOLD
from varkit.review.anchors import Anchors, Span
from varkit.review.decisions import DICTIONARY, IGNORE, SET, Decision, Step
from varkit.review.token_table import KEPT, NOTHING, Column, Flag, Layers, StringTable, TokenTable, rows_for

# The columns of `ReviewState.forms`. For each folded form: the four values that hold for all its words, the step that
# set them, and the normal form that was last chosen for one of them, with its probability.
FOR_ALL, FORM_STEP, LEARNED_NORM, LEARNED_PROBABILITY = slice(0, 4), 4, 5, 6
AGREED, DISPUTED = 900, 500  # that probability, if the decisions on the form agree and if they do not
NOWHERE = (-1, -1)

Run = list[tuple[Decision, Span]]
Content = tuple[str, str, str | None, str | None, str | None, str | None]  # action, form, and a value for each layer
SuggestFunction = Callable[[Sequence[str]], Layers]  # the models' readings of words that an editor has cut anew


@dataclass
class UndoRecord:
    """What it takes to undo a step. `feedback` has its folded forms with their modern words, for the normaliser."""

    step: Step
    threshold: float
    rows: list[tuple[TokenTable, Array, Array]] = field(default_factory=list)
    forms: dict[int, Array] = field(default_factory=dict)
    displaced: dict[tuple[str, int, int], Array] = field(default_factory=dict)  # by a merge or a split
    misfits: list[Decision] = field(default_factory=list)
    feedback: dict[str, str] = field(default_factory=dict)

    def replace_rows(self, table: TokenTable, old: Array, new: Array) -> None:
        table.replace_rows(old, new)
        self.rows.append((table, old, new))


class ReviewState:
    """`capitalised` are the words that always have a capital, in lower case."""

    def __init__(
        self,
        strings: StringTable,
        tables: Iterable[TokenTable],
        suggest: SuggestFunction,
        capitalised: Container[str] = (),
        *,
        learns: bool = True,
    ) -> None:
        self.strings, self.suggest, self.capitalised, self.learns = strings, suggest, capitalised, learns
        self.all_tables = {table.name: table for table in tables}
        self.undo_stack: list[UndoRecord] = []
        self.removed: set[int] = set()
        self.threshold = DEFAULT_THRESHOLD
        self._forms = np.zeros((0, LEARNED_PROBABILITY + 1), np.int32)
        self.restore_case, self.anchors = cache(self._restore_case), cache(self._anchors)
        self._values = cache(self._encode_values)

    @property
    def tables(self) -> dict[str, TokenTable]:
        every = self.all_tables
        return {name: one for name, one in every.items() if one.file not in self.removed} if self.removed else every

    @property
    def forms(self) -> Array:
        """(strings, 7). It grows with the string table."""
        if (missing := len(self.strings) - len(self._forms)) > 0:
            further = np.full((missing + 1000, self._forms.shape[1]), NOTHING, np.int32)
            further[:, FORM_STEP] = 0
            self._forms = np.concatenate([self._forms, further])
        return self._forms

    def apply(self, step: Step) -> UndoRecord:
        self.undo_stack.append(record := UndoRecord(step, self.threshold))
        self.threshold = self.threshold if step.threshold is None else step.threshold
        self.removed |= {step.removed} if step.removed is not None else set()
        for (name, scope), decisions in groupby(step.decisions, lambda one: (one.document, one.scope)):
            table, anchors = self.all_tables.get(name), self.anchors(name)
            run = [(one, (anchors and anchors.find(one)) or NOWHERE) for one in decisions]
            if scope == "all":
                self._decide_forms(record, table, run)
            elif table:
                self._decide_words(record, table, run)
            else:
                record.misfits += [decision for decision, _ in run]
        return record

    def undo(self) -> UndoRecord:
        record = self.undo_stack.pop()
        for table, old, new in reversed(record.rows):
            table.replace_rows(new, old)
        for form, old in record.forms.items():
            self.forms[form] = old
        self.threshold = record.threshold
        self.removed.discard(record.step.removed or -1)
        return record

    def _anchors(self, name: str) -> Anchors | None:
        return Anchors(self.all_tables[name].text) if name in self.all_tables else None

    def _decide_forms(self, record: UndoRecord, table: TokenTable | None, run: Run) -> None:
        for decision, span in run:
            values = np.array(self._values(_content(decision), for_all=True))
            is_given = values != NOTHING
            for written in dict.fromkeys([decision.form, "".join(decision.form.split())]):  # a tagger closes it up
                form = self._save_for_undo(record, written)
                self.forms[form, FOR_ALL] = np.where(is_given, values, self.forms[form, FOR_ALL])
                self.forms[form, FORM_STEP] = record.step.id
                self._add_feedback(record, decision, form)
            # Other words that were decided one by one stay so, but not the one at which this was said.
            if table and (place := self._words_at(record, table, np.array([span])))[0] >= 0:
                new = table.rows[place]
                new[:, Column.CHOSEN] = np.where(is_given, NOTHING, new[:, Column.CHOSEN])
                record.replace_rows(table, table.rows[place], new)

    def _decide_words(self, record: UndoRecord, table: TokenTable, run: Run) -> None:
        """All at once, unless one has to wait for another: to cut a word anew, or to decide it again."""
        ordered = np.sort(places := table.find(_spans(run)), kind="stable")
        if ordered[0] >= 0 and (ordered[1:] != ordered[:-1]).all():
            self._set(record, table, run, places)
            return
        for part in _in_text_order(run):
            self._set(record, table, part, self._words_at(record, table, _spans(part)))

    def _set(self, record: UndoRecord, table: TokenTable, run: Run, places: Array) -> None:
        decisions, sizes = [decision for decision, _ in run], [1 + len(decision.others) for decision, _ in run]
        contents, owners, fits = list(map(_content, decisions)), np.arange(len(run)).repeat(sizes), places >= 0
        record.misfits += picked(decisions, owners[~fits])
        if not len(found := places[fits]):
            return
        given = np.array([self._values(content, for_all=False) for content in contents], np.int32)
        old, values = table.at(found), given.T.take(owners[fits], axis=1).T
        new = old.copy("F")
        new[:, Column.CHOSEN] = np.where(values != NOTHING, values, old[:, Column.CHOSEN])
        new[:, Column.STEP] = record.step.id
        table.rows[found, Column.STORED :] = new[:, Column.STORED :]
        record.rows.append((table, old, new))
        # Of equal decisions only the last is learned from.
        firsts = places[list(accumulate(sizes[:-1], initial=0))].tolist() if self.learns else []
        last = {contents[number]: number for number, place in enumerate(firsts) if place >= 0}
        for number in sorted(last.values()):
            if (decision := decisions[number]).action == SET and decision.norm and is_word(decision.form):
                flags = table.rows[firsts[number], Column.FLAGS]
                self._learn(record, decision, is_modern=bool(flags & Flag.IS_MODERN))

    def _words_at(self, record: UndoRecord, table: TokenTable, spans: Array) -> Array:
        """Their rows, or -1. What was decided as a word is one, however a later model cuts the text."""
        places = table.find(spans)
        is_new = (places < 0) & (spans[:, 0] >= 0) & (spans[:, 1] <= len(table.text))
        if table.is_tokenised or not is_new.any():
            return places
        self._cut(record, table, spans[is_new])
        return table.find(spans)

    def _cut(self, record: UndoRecord, table: TokenTable, spans: Array) -> None:
        """Makes words of these spans. What they leave of the words that were there becomes words too."""
        stretches = [table.overlapping(start, end) for start, end in spans.tolist()]
        places = sorted({place for stretch in stretches for place in range(stretch.start, stretch.stop)})
        old, pieces = table.rows[places], set(map(tuple, spans.tolist()))
        for start, end in old[:, Column.SPAN].tolist():
            own = spans[np.searchsorted(spans[:, 1], start, "right") : np.searchsorted(spans[:, 0], end)]
            found, given = with_loose_tokens(table.text[start:end], (own - start).clip(0, end - start))
            pieces.update(map(tuple, (found[given < 0] + start).tolist()))
        words = sorted(pieces)
        forms = [table.text[start:end] for start, end in words]
        new = rows_for(self.strings, forms, np.array(words), self.suggest(forms))
        # A word that comes back has what was decided for it.
        earlier = ChainMap(*[one.displaced for one in reversed(self.undo_stack) if one.displaced])
        for number, (start, end) in enumerate(words):
            new[number] = earlier.get((table.name, start, end), new[number])
        record.displaced.update(((table.name, int(row[Column.START]), int(row[Column.END])), row) for row in old)
        new[:, Column.STEP] = record.step.id
        record.replace_rows(table, old, new)

    def _encode_values(self, content: Content, *, for_all: bool) -> list[int]:
        action, form, norm, *others = content
        is_kept = action in (IGNORE, DICTIONARY)
        if for_all and norm:
            is_kept |= norm == form and norm.lower() not in self.capitalised
            norm = self.strip_case(norm, form)
        values = [NOTHING if value is None else self.strings.number(value) for value in (norm, *others)]
        return [KEPT if is_kept else values[0], *values[1:]]

    def _learn(self, record: UndoRecord, decision: Decision, *, is_modern: bool) -> None:
        form, norm = self._save_for_undo(record, decision.form), self._values(_content(decision), for_all=True)[0]
        earlier, probability = self.forms[form, LEARNED_NORM:].tolist()
        is_agreed = earlier == NOTHING or (earlier == norm and probability == AGREED)
        self.forms[form, LEARNED_NORM:] = norm, AGREED if is_agreed else DISPUTED
        if not is_modern:  # for a modern word only the context can tell
            self._add_feedback(record, decision, form)

    def _add_feedback(self, record: UndoRecord, decision: Decision, form: int) -> None:
        if word := decision.form if decision.action == DICTIONARY else decision.norm:
            record.feedback[self.strings[form]] = self.strings[self.strings.folded_number(word)]

    def _save_for_undo(self, record: UndoRecord, written: str) -> int:
        """Returns the number of the folded form, whose row may then be changed."""
        if (form := self.strings.folded_number(written)) not in record.forms:
            record.forms[form] = self.forms[form].copy()
        return form

    def _restore_case(self, norm: int, written: int) -> int:
        strings = self.strings
        return written if norm == KEPT else strings.number(with_capitals(strings[norm], strings[written], ()))

    def strip_case(self, norm: str, form: str) -> str:
        """*Have* for *Haue* is *have* for *haue*, but *I* for *i* keeps its capital, and so does *I'll* for *Ile*."""
        plain = norm.lower()
        if plain == norm or with_capitals(plain, form, ()) != norm:
            return norm
        return with_capitals(plain.replace("’", "'"), plain, self.capitalised)


def _content(decision: Decision) -> Content:
    return decision.action, decision.form, decision.norm, decision.tag, decision.lemma, decision.semantic


def _spans(run: Run) -> Array:
    """Of every word that it decides."""
    starts, lengths = list[int](), list[int]()
    for decision, (start, end) in run:
        starts += [decision.start, *decision.others] if decision.others else [start]
        lengths += [len(decision.form) if decision.others else end - start] * (1 + len(decision.others))
    return np.array([starts, lengths], np.int64).cumsum(axis=0).T


def _in_text_order(run: Run) -> Iterator[Run]:
    """The longest parts whose words follow each other, and so can be cut at once."""
    part, end = Run(), 0
    for decision, span in run:
        if part and (decision.others or part[-1][0].others or NOWHERE < span < (end, 0)):
            yield part
            part = []
        part.append((decision, span))
        end = end if span == NOWHERE else span[1]
    yield part
