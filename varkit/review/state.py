"""The state of a review: the steps that have been taken, laid over what the models read.

Nothing here is stored. The state is made anew by taking the logged steps again, so it is the same after a restart, and
follows a new model or a new transcription.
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
from varkit.normaliser.decisions import DEFAULT_THRESHOLD
from varkit.review import word_table as s
from varkit.review.anchors import Anchors, Span
from varkit.review.decisions import DICTIONARY, IGNORE, SET, Decision, Step
from varkit.review.word_table import Layers, Sheet, Strings

# For each folded form: the four values that hold for all its words, the step that set them, and the normal form that
# was last chosen for one of them, with its chance.
FOR_ALL, STEP, LEARNED, LEARNED_CHANCE = slice(0, 4), 4, 5, 6
AGREED, DISPUTED = 900, 500
NOWHERE = (-1, -1)

Run = list[tuple[Decision, Span]]
Content = tuple[str, str, str | None, str | None, str | None, str | None]  # action, form, and a value for each layer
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


class ReviewState:
    """`capitalised` are the words that always have a capital, in lower case."""

    def __init__(
        self,
        strings: Strings,
        sheets: Iterable[Sheet],
        suggest: Suggest,
        capitalised: Container[str] = (),
        *,
        learns: bool = True,
    ) -> None:
        self.strings, self.suggest, self.capitalised, self.learns = strings, suggest, capitalised, learns
        self.every_sheet = {sheet.name: sheet for sheet in sheets}
        self.changes: list[Change] = []
        self.removed: set[int] = set()
        self.threshold = DEFAULT_THRESHOLD
        self._forms = np.zeros((0, LEARNED_CHANCE + 1), np.int32)
        self.dress, self.anchors, self._values = cache(self._dress), cache(self._anchors), cache(self._numbered)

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
            sheet, anchors = self.every_sheet.get(name), self.anchors(name)
            run = [(one, (anchors and anchors.find(one)) or NOWHERE) for one in decisions]
            if scope == "all":
                self._decide_forms(change, sheet, run)
            elif sheet:
                self._decide_words(change, sheet, run)
            else:
                change.misfits += [decision for decision, _ in run]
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

    def _anchors(self, name: str) -> Anchors | None:
        return Anchors(self.every_sheet[name].text) if name in self.every_sheet else None

    def _decide_forms(self, change: Change, sheet: Sheet | None, run: Run) -> None:
        for decision, span in run:
            values = np.array(self._values(_content(decision), for_all=True))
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

    def _decide_words(self, change: Change, sheet: Sheet, run: Run) -> None:
        """All at once, unless one has to wait for another: to cut a word anew, or to decide it again."""
        ordered = np.sort(places := sheet.find(_spans(run)), kind="stable")
        if ordered[0] >= 0 and (ordered[1:] != ordered[:-1]).all():
            self._set(change, sheet, run, places)
            return
        for part in _in_text_order(run):
            self._set(change, sheet, part, self._words_at(change, sheet, _spans(part)))

    def _set(self, change: Change, sheet: Sheet, run: Run, places: Array) -> None:
        decisions, sizes = [decision for decision, _ in run], [1 + len(decision.others) for decision, _ in run]
        contents, owners, fits = list(map(_content, decisions)), np.arange(len(run)).repeat(sizes), places >= 0
        change.misfits += picked(decisions, owners[~fits])
        if not len(found := places[fits]):
            return
        given = np.array([self._values(content, for_all=False) for content in contents], np.int32)
        old, values = sheet.at(found), given.T.take(owners[fits], axis=1).T
        new = old.copy("F")
        new[:, s.CHOSEN], new[:, s.STEP] = np.where(values != s.NOTHING, values, old[:, s.CHOSEN]), change.step.id
        sheet.rows[found, s.STORED :] = new[:, s.STORED :]
        change.rows.append((sheet, old, new))
        # Of like decisions only the last one teaches anything.
        firsts = places[list(accumulate(sizes[:-1], initial=0))].tolist() if self.learns else []
        last = {contents[number]: number for number, place in enumerate(firsts) if place >= 0}
        for number in sorted(last.values()):
            if (decision := decisions[number]).action == SET and decision.norm and is_word(decision.form):
                self._learn(change, decision, is_modern=bool(sheet.rows[firsts[number], s.FLAGS] & s.IS_MODERN))

    def _words_at(self, change: Change, sheet: Sheet, spans: Array) -> Array:
        """Their rows, or -1. What was decided as a word is one, however a later model cuts the text."""
        places = sheet.find(spans)
        is_new = (places < 0) & (spans[:, 0] >= 0) & (spans[:, 1] <= len(sheet.text))
        if sheet.is_tokenised or not is_new.any():
            return places
        self._cut(change, sheet, spans[is_new])
        return sheet.find(spans)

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

    def _numbered(self, content: Content, *, for_all: bool) -> list[int]:
        action, form, norm, *others = content
        is_kept = action in (IGNORE, DICTIONARY)
        if for_all and norm:
            is_kept |= norm == form and norm.lower() not in self.capitalised
            norm = self.undressed(norm, form)
        values = [s.NOTHING if value is None else self.strings.number(value) for value in (norm, *others)]
        return [s.KEPT if is_kept else values[0], *values[1:]]

    def _learn(self, change: Change, decision: Decision, *, is_modern: bool) -> None:
        form, norm = self._remembered(change, decision.form), self._values(_content(decision), for_all=True)[0]
        earlier, probability = self.forms[form, LEARNED:].tolist()
        is_agreed = earlier == s.NOTHING or (earlier == norm and probability == AGREED)
        self.forms[form, LEARNED:] = norm, AGREED if is_agreed else DISPUTED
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
        if form not in change.forms:
            change.forms[form] = self.forms[form].copy()
        return form

    def _dress(self, norm: int, written: int) -> int:
        return (
            written
            if norm == s.KEPT
            else self.strings.number(with_capitals(self.strings[norm], self.strings[written], ()))
        )

    def undressed(self, norm: str, form: str) -> str:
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
