"""The state of a review: the steps that have been taken, laid over what the models read.

Nothing here is stored. The state is made anew by taking the logged steps again, so it is the same after a restart, and
follows a new model or a new transcription.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

import numpy as np

from varkit.corpus.annotated import with_loose_tokens
from varkit.corpus.tokens import is_word
from varkit.editing import sheet as s
from varkit.editing.anchors import Anchors, Span
from varkit.editing.decisions import DICTIONARY, IGNORE, LAYERS, SET, Decision, Step
from varkit.editing.sheet import Layers, Sheet, Strings
from varkit.engine.arrays import Array, picked
from varkit.normaliser.capitals import dressed
from varkit.normaliser.decisions import DEFAULT_THRESHOLD

# For each folded form: the four values that hold for all its words, the step that set them, and the normal form that
# was last chosen for one of them, with its chance.
FOR_ALL, STEP, LEARNED, LEARNED_CHANCE = slice(0, 4), 4, 5, 6
AGREED, DISPUTED = 900, 500

Run = list[tuple[Decision, Span]]  # a span is negative if there is none
Suggest = Callable[[Sequence[str]], Layers]  # the models' readings of words that an editor has cut anew


@dataclass
class Change:
    """What it takes to undo a step. `taught` are its pairs of form and modern word, folded."""

    step: Step
    threshold: float
    rows: list[tuple[Sheet, Array, Array]] = field(default_factory=list)
    forms: dict[int, Array] = field(default_factory=dict)
    displaced: dict[tuple[str, int, int], Array] = field(default_factory=dict)  # by a merge or a split
    misfits: list[Decision] = field(default_factory=list)
    taught: dict[str, str] = field(default_factory=dict)


class Desk:
    def __init__(self, strings: Strings, sheets: Iterable[Sheet], suggest: Suggest, *, learns: bool = True) -> None:
        self.strings, self.suggest, self.learns = strings, suggest, learns
        self.every_sheet = {sheet.name: sheet for sheet in sheets}
        self.changes: list[Change] = []
        self.removed: set[int] = set()
        self.threshold = DEFAULT_THRESHOLD
        self._forms = np.zeros((0, LEARNED_CHANCE + 1), np.int32)
        self.dress, self.anchors = cache(self._dress), cache(self._anchors)

    @property
    def sheets(self) -> dict[str, Sheet]:
        every = self.every_sheet
        return {name: one for name, one in every.items() if one.file not in self.removed} if self.removed else every

    @property
    def forms(self) -> Array:
        """A row for each string."""
        if (missing := len(self.strings) - len(self._forms)) > 0:
            further = np.full((missing + 1000, self._forms.shape[1]), s.NOTHING, np.int32)
            further[:, STEP] = 0
            self._forms = np.concatenate([self._forms, further])
        return self._forms

    def take(self, step: Step) -> Change:
        self.changes.append(change := Change(step, self.threshold))
        self.threshold = self.threshold if step.threshold is None else step.threshold
        self.removed |= {step.removed} if step.removed is not None else set()
        for (name, scope), decisions in groupby(step.decisions, lambda one: (one.document, one.scope)):
            sheet = self.every_sheet.get(name)
            for run in self._runs(name, decisions):
                if scope == "all":
                    self._decide_forms(change, sheet, run)
                else:
                    self._decide_words(change, sheet, run)
        return change

    def take_back(self) -> Change:
        change = self.changes.pop()
        for sheet, old, new in reversed(change.rows):
            sheet.exchange(new, old)
        for form, old in change.forms.items():
            self.forms[form] = old
        self.threshold = change.threshold
        self.removed.discard(change.step.removed or -1)
        return change

    def _runs(self, name: str, decisions: Iterable[Decision]) -> Iterator[Run]:
        """Those of a run follow each other in the text, so they can be taken at once."""
        run, end, anchors = Run(), 0, self.anchors(name)
        for decision in decisions:
            span = anchors and anchors.find(decision)
            if run and (decision.others or run[-1][0].others or (span and span[0] < end)):
                yield run
                run = []
            run.append((decision, span or (-1, -1)))
            end = span[1] if span else end
        yield run

    def _anchors(self, name: str) -> Anchors | None:
        return Anchors(self.every_sheet[name].text) if name in self.every_sheet else None

    def _decide_forms(self, change: Change, sheet: Sheet | None, run: Run) -> None:
        for decision, span in run:
            values = self._values(decision, for_all=True)
            is_given = values != s.NOTHING
            for written in dict.fromkeys([decision.form, "".join(decision.form.split())]):  # a tagger closes it up
                form = self._remembered(change, written)
                self.forms[form, FOR_ALL] = np.where(is_given, values, self.forms[form, FOR_ALL])
                self.forms[form, STEP] = change.step.id
                self._teach(change, decision, form)
            # Other words that were decided one by one stay so, but not the one at which this was said.
            if sheet and (place := self._words_at(change, sheet, np.array([span])))[0] >= 0:
                new = sheet.rows[place]
                new[:, s.CHOSEN] = np.where(is_given, s.NOTHING, new[:, s.CHOSEN])
                self._exchange(change, sheet, sheet.rows[place], new)

    def _decide_words(self, change: Change, sheet: Sheet | None, run: Run) -> None:
        if sheet is None:
            change.misfits += [decision for decision, _ in run]
            return
        decisions, spans = [decision for decision, _ in run], np.array([span for _, span in run], np.int64)
        owners = np.arange(len(run))
        if others := decisions[0].others:  # it is alone in its run
            spans = np.array([decisions[0].start, *others])[:, None] + np.array([0, len(decisions[0].form)])
            spans[spans[:, 1] > len(sheet.text)] = -1
            owners = np.zeros(len(spans), np.int64)
        places = self._words_at(change, sheet, spans)
        change.misfits += picked(decisions, owners[places < 0])
        if not len(owners := owners[places >= 0]):
            return
        old = sheet.rows[places[places >= 0]]
        new, (used, firsts) = old.copy(), np.unique(owners, return_index=True)
        kinds = {
            _content(decisions[n]): (decisions[n], flags)
            for n, flags in zip(used, old[firsts, s.FLAGS].tolist(), strict=True)
        }
        known = {kind: self._values(decision, for_all=False) for kind, (decision, _) in kinds.items()}
        values = np.array([known[_content(decision)] for decision in picked(decisions, used)])[
            np.searchsorted(used, owners)
        ]
        new[:, s.CHOSEN], new[:, s.STEP] = np.where(values != s.NOTHING, values, old[:, s.CHOSEN]), change.step.id
        self._exchange(change, sheet, old, new)
        for decision, flags in kinds.values():
            if self.learns and decision.action == SET and decision.norm and is_word(decision.form):
                self._learn(change, decision, is_modern=bool(flags & s.IS_MODERN))

    def _words_at(self, change: Change, sheet: Sheet, spans: Array) -> Array:
        """Their rows, or -1. What was decided as a word is one, however a later model cuts the text."""
        places = sheet.find(*spans.T)
        is_new = (places < 0) & (spans[:, 0] >= 0)
        if sheet.is_tokenised or not is_new.any():
            return places
        self._cut(change, sheet, spans[is_new])
        return sheet.find(*spans.T)

    def _cut(self, change: Change, sheet: Sheet, spans: Array) -> None:
        """Makes words of these spans. What they leave of the words that were there becomes words too."""
        stretches = [sheet.overlapping(start, end) for start, end in spans.tolist()]
        places = sorted({place for stretch in stretches for place in range(stretch.start, stretch.stop)})
        old, pieces = sheet.rows[places], set(map(tuple, spans.tolist()))
        for start, end in old[:, : s.FORM].tolist():
            own = spans[np.searchsorted(spans[:, 1], start, "right") : np.searchsorted(spans[:, 0], end)]
            found, given = with_loose_tokens(sheet.text[start:end], (own - start).clip(0, end - start))
            pieces.update(map(tuple, (found[given < 0] + start).tolist()))
        words = sorted(pieces)
        forms = [sheet.text[start:end] for start, end in words]
        new = s.rows_for(self.strings, forms, np.array(words), self.suggest(forms))
        # A word that comes back has what was decided for it.
        earlier = ChainMap(*[one.displaced for one in reversed(self.changes) if one.displaced])
        for number, (start, end) in enumerate(words):
            new[number] = earlier.get((sheet.name, start, end), new[number])
        change.displaced.update(((sheet.name, int(row[s.START]), int(row[s.END])), row) for row in old)
        new[:, s.STEP] = change.step.id
        self._exchange(change, sheet, old, new)

    def _exchange(self, change: Change, sheet: Sheet, old: Array, new: Array) -> None:
        sheet.exchange(old, new)
        change.rows.append((sheet, old, new))

    def _values(self, decision: Decision, *, for_all: bool) -> Array:
        given = [getattr(decision, layer) for layer in LAYERS]
        given[0] = undressed(given[0], decision.form) if for_all and given[0] else given[0]
        values = [s.NOTHING if value is None else self.strings.number(value) for value in given]
        is_kept = decision.action in (IGNORE, DICTIONARY) or (for_all and decision.norm == decision.form)
        return np.array([s.KEPT if is_kept else values[0], *values[1:]])

    def _learn(self, change: Change, decision: Decision, *, is_modern: bool) -> None:
        form, norm = self._remembered(change, decision.form), int(self._values(decision, for_all=True)[0])
        earlier, chance = self.forms[form, [LEARNED, LEARNED_CHANCE]].tolist()
        is_agreed = earlier == s.NOTHING or (earlier == norm and chance == AGREED)
        self.forms[form, [LEARNED, LEARNED_CHANCE]] = norm, AGREED if is_agreed else DISPUTED
        if not is_modern:  # for a modern word only the context can tell
            self._teach(change, decision, form)

    def _teach(self, change: Change, decision: Decision, form: int) -> None:
        if word := decision.form if decision.action == DICTIONARY else decision.norm:
            number = self.strings.number(word)
            change.taught[self.strings[form]] = self.strings[self.strings.folds[number]]

    def _remembered(self, change: Change, written: str) -> int:
        """The number of its folded form, whose row can then be changed."""
        number = self.strings.number(written)
        form = int(self.strings.folds[number])
        change.forms.setdefault(form, self.forms[form].copy())
        return form

    def _dress(self, norm: int, written: int) -> int:
        return (
            written if norm == s.KEPT else self.strings.number(dressed(self.strings[norm], self.strings[written], ()))
        )


def _content(decision: Decision) -> tuple[object, ...]:
    return decision.action, decision.form, decision.norm, decision.tag, decision.lemma, decision.semantic


def undressed(norm: str, form: str) -> str:
    """*Have* for *Haue* is *have* for *haue*, but *I* for *i* keeps its capital."""
    return norm.lower() if dressed(norm.lower(), form, ()) == norm else norm
