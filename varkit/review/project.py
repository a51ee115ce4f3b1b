"""A review project: texts, what the models made of them, and an editor's decisions."""

import json
import os
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timezone
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from typing_extensions import Self

from varkit.arrays import Array
from varkit.errors import InputError, UsageError, counted
from varkit.formats.uploads import Upload, label, read_uploads
from varkit.normaliser.options import check_threshold
from varkit.progress import quietly, tracked
from varkit.review import edits, groups, learning, surveys
from varkit.review import results as r
from varkit.review.anchors import with_rivals
from varkit.review.decisions import SET, Decision, Step, log_lines, parse_log, read_log
from varkit.review.edits import ConflictError, Edit
from varkit.review.exports import exported
from varkit.review.files import ProjectFiles, read_by, with_words_written
from varkit.review.models import ModelChoice, Models
from varkit.review.search import Query, matches
from varkit.review.state import Change
from varkit.review.store import Store
from varkit.review.view import ReviewedWord, View
from varkit.review.word_table import Sheet
from varkit.storage.files import PathLike, decoded, read_bytes

MAX_BULK = 200_000
UNSEEN_FORM = "zaqwe"  # a model builds its indexes at the first form that it has to search for
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _alone(
    method: Callable[Concatenate["Project", Parameters], Result],
) -> Callable[Concatenate["Project", Parameters], Result]:
    @wraps(method)
    def locked(project: "Project", /, *arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        with project._lock:
            return method(project, *arguments, **options)

    return locked


class Project:
    """Opens the file, or makes it. A change is on the disk when its call returns. Threads may share a project."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._store, self._lock = Store(self.path), RLock()
        self._models_lock = RLock()  # long work holds only this, so that editing goes on
        self._whole: View | None = None
        self._since_whole: list[Change] = []
        with self._store.damage_reported():
            self._files = ProjectFiles(self._store)
            self._replay()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @_alone
    def close(self) -> None:
        self._store.close()

    def _replay(self) -> None:
        desk = self._files.desk()
        for step in tracked(self._store.steps(undone=False), "Replaying decisions"):
            desk.take(step)
        self._desk, self._whole, self._undone = desk, None, self._store.steps(undone=True)[::-1]
        self._changed()

    def _changed(self, *changes: Change) -> None:
        self._revision = secrets.token_hex(8)
        self._since_whole = [*self._since_whole, *changes] if self._whole else []

    def _view(self, document: str = "") -> View:
        if document:
            return View.of(self._desk, [(self._sheet(document), slice(None))])
        if self._whole is None or (self._since_whole and not self._whole.refresh(self._since_whole)):
            self._whole = View.of(self._desk, [(sheet, slice(None)) for sheet in self._desk.sheets.values()])
        self._since_whole = []
        return self._whole

    def _sheet(self, document: str) -> Sheet:
        if (sheet := self._desk.sheets.get(document)) is None:
            raise InputError(f"The project has no document {document!r}.")
        return sheet

    def _take(self, label: str, decisions: Iterable[Decision] = (), **others: Any) -> r.ProjectState:
        step = Step(0, label, datetime.now(timezone.utc).isoformat(timespec="seconds"), tuple(decisions), **others)
        step, self._undone = replace(step, id=self._store.log(step, self._undone)), []
        self._changed(self._desk.take(step))
        return self.state()

    def _check(self, revision: str | None) -> None:
        if revision not in (None, self._revision):
            raise ConflictError("The project has changed since you saw this, so nothing was done. Look again.")

    @_alone
    def state(self) -> r.ProjectState:
        changes, own = self._desk.changes, dict(self._store.rows("SELECT name, kind FROM models"))
        labels = changes[-1].step.label if changes else None, self._undone[-1].label if self._undone else None
        choice, misfits = self._files.models.choice, sum(len(change.misfits) for change in changes)
        return r.ProjectState(
            self.path.stem, self._revision, choice, own, self._desk.threshold, len(changes), *labels, misfits
        )

    def add(self, files: PathLike | Upload | Iterable[PathLike | Upload], *, replace: bool = False) -> list[str]:
        """All the files or none; returns their documents' names. With `replace`, a file takes the place of the one of
        its name, and the decisions are replayed on it."""
        given = [files] if isinstance(files, str | os.PathLike | Upload) else files
        found = read_uploads(
            [one if isinstance(one, Upload) else Upload(Path(one).name, read_bytes(Path(one))) for one in given]
        )
        found = [(upload, list(map(with_words_written, own))) for upload, own in found]
        if len({upload.name for upload, _ in found}) < len(found):
            raise InputError("Two of the files have one name. Rename one.")
        with self._models_lock:
            if not replace:
                with self._lock:
                    self._files.check_new([upload for upload, _ in found], self._desk.removed)
            words = iter(read_by(self._taught(), [document for _, documents in found for document in documents]))
            with self._lock:
                with self._store.together():
                    if replace or self._desk.removed:
                        steps = [*self._store.steps(undone=False), *self._undone]
                        self._store.rewrite(with_rivals(steps, self._desk.anchors))
                    names = [self._files.add(upload, own, [next(words) for _ in own]) for upload, own in found]
                self._replay()
        return [name for own in names for name in own]

    def use(self, normaliser: PathLike = "", tagger: PathLike = "", modern: str = "", semantic: str = "") -> None:
        """Reads every text anew with these models, and replays the decisions."""
        given = normaliser, tagger, modern, semantic
        names = [str(Path(one).absolute() if Path(one).is_file() else one) for one in given]
        with self._models_lock:
            with self._lock:
                models = self._files.models_for(ModelChoice(*names))
                files = dict.fromkeys(sheet.file for sheet in self._desk.every_sheet.values())
                documents = {name: one for file in files for name, one in self._files.documents(file).items()}
            models.load()
            words = read_by(self._taught(models), list(documents.values()))
            with self._lock:
                self._files.use(models, dict(zip(documents, words, strict=True)))
                self._replay()

    def _taught(self, models: Models | None = None) -> Models:
        with self._lock:
            models, taught = (
                models or self._files.models,
                [pair for one in self._desk.changes for pair in one.taught.items()],
            )
        models.learn(taught)
        return models

    def warm_up(self) -> None:
        """Loads the models now, rather than at the first word that needs them."""
        with self._models_lock:
            self._taught().suggest([UNSEEN_FORM])
        with self._lock:
            self._view()

    @_alone
    def remove(self, document: str) -> r.ProjectState:
        """With any others of its file. They stay in the project file, so that this can be undone."""
        return self._take(f"Remove {document}", removed=self._sheet(document).file)

    @_alone
    def documents(self) -> list[r.DocumentSummary]:
        query = "SELECT d.name, f.name, f.format, d.metadata FROM documents d JOIN files f ON d.file = f.id"
        about, view = {name: rest for name, *rest in self._store.rows(query)}, self._view()
        counts = surveys.tallies(view)
        return [
            r.DocumentSummary(
                sheet.name, *about[sheet.name][:2], json.loads(about[sheet.name][2]), sheet.is_tokenised, *own
            )  # type: ignore[call-arg]
            for sheet, own in zip(view.sheets, counts, strict=True)
        ]

    @_alone
    def words(self, document: str, offset: int = 0, limit: int = 1000) -> r.Found:
        """Punctuation is among them."""
        sheet = self._sheet(document)
        view = View.of(self._desk, [(sheet, slice(offset, offset + limit))])
        return r.Found(len(sheet.rows), view.words(np.arange(len(view.rows))), self._revision)

    def choices(self, document: str, start: int, end: int) -> r.Choices:
        """The models' ranked readings of the word, with the methods' weights as the decisions have left them."""
        with self._lock:
            word = edits.seen_word(self._desk, document, start, end)
            window = learning.window(self._desk, word)
        if not self._models_lock.acquire(timeout=3):
            return r.Choices(word, [], [], "The models are busy. You can still type a reading.")
        try:
            with quietly():
                return learning.choices(self._taught, word, window)
        finally:
            self._models_lock.release()

    @_alone
    def edit(self, /, edit: Edit | ReviewedWord, **changes: Any) -> r.ProjectState:
        """An `Edit`, or a word and the rest of one. Raises `ConflictError` if the word is no longer as it was seen."""
        if isinstance(edit, ReviewedWord):
            edit = Edit(edit.document, edit.start, edit.end, edit.version, **changes)
        word = edits.seen_word(self._desk, edit.document, edit.start, edit.end, edit.version)
        return self._take(*edits.decided(self._desk, edit, word))

    @_alone
    def undo(self, revision: str | None = None) -> r.ProjectState:
        """With a `revision`, only if the project is still in it."""
        self._check(revision)
        if self._desk.changes:
            self._store.rows("UPDATE steps SET is_undone = 1 WHERE id = ?", self._desk.changes[-1].step.id)
            self._changed(change := self._desk.take_back())
            self._undone.append(change.step)
        return self.state()

    @_alone
    def redo(self, revision: str | None = None) -> r.ProjectState:
        self._check(revision)
        if self._undone:
            self._store.rows("UPDATE steps SET is_undone = 0 WHERE id = ?", self._undone[-1].id)
            self._changed(self._desk.take(self._undone.pop()))
        return self.state()

    def _matches(self, query: Query) -> tuple[View, Array]:
        view = self._view(query.document)
        return view, matches(view, query)

    @_alone
    def search(self, query: Query, offset: int = 0, limit: int = 100) -> r.Found:
        view, places = self._matches(query)
        return r.Found(len(places), view.words(places[offset : offset + limit], context=True), self._revision)

    @_alone
    def preview(self, /, query: Query, limit: int = 100, **values: str | None) -> r.Preview:
        """What `correct` would do."""
        (view, places), given = self._matches(query), edits.values_of(values)
        words = view.words(places[:limit], context=True)
        return r.Preview(
            len(places), words, [edits.fitted(self._desk, given, one.form) for one in words], self._revision
        )

    @_alone
    def correct(self, /, query: Query, revision: str | None = None, **values: str | None) -> r.ProjectState:
        """Gives every word that is found these values, as one step."""
        self._check(revision)
        (view, places), given = self._matches(query), edits.values_of(values)
        if not 0 < len(places) <= MAX_BULK:
            raise UsageError(f"One correction takes 1 to {MAX_BULK:,} words, and this finds {len(places):,}.")
        label = f"{counted(len(places), 'word')} → {', '.join(given.values())}"
        return self._take(label, edits.at_each(view, places, SET, given))

    @_alone
    def queue(self, layer: str = "norm", offset: int = 0, limit: int = 50, document: str = "") -> r.Groups:
        """For "norm" or "tag": first the decisions that are expected to put the most words right."""
        return r.Groups(*groups.queue(self._view(document), layer, slice(offset, offset + limit)), self._revision)

    @_alone
    def accept(
        self, count: int, layer: str = "norm", offset: int = 0, document: str = "", revision: str | None = None
    ) -> r.ProjectState:
        """Settles `count` groups of that queue as they are read, as one step."""
        self._check(revision)
        view = self._view(document)
        if count < 1 or not len(places := groups.queued_words(view, layer, slice(offset, offset + count))):
            raise UsageError("There is nothing to accept in that part of the queue.")
        return self._take(f"Accept {counted(len(places), 'word')}", edits.accepted(view, places, layer))

    @_alone
    def variants(self, kind: str = "variants", form: str = "", offset: int = 0, limit: int = 100) -> r.Groups:
        """The open "variants", the "decided" forms or the "modern" ones, by frequency. `form` is a pattern."""
        return r.Groups(*groups.variants(self._view(), kind, form, slice(offset, offset + limit)), self._revision)

    @_alone
    def values(self, layer: str, limit: int = 2000) -> list[str]:
        """Those in use, the commonest first."""
        return surveys.values_in_use(self._view(), layer, limit)

    @_alone
    def threshold_curve(self) -> r.ThresholdCurve:
        return r.ThresholdCurve(self._desk.threshold, *surveys.threshold_curve(self._view()))

    @_alone
    def set_threshold(self, threshold: float) -> r.ProjectState:
        check_threshold(threshold)
        return self._take(f"Threshold {threshold:.0%}", threshold=round(threshold, 2))

    @_alone
    def history(self, offset: int = 0, limit: int = 100) -> list[r.LoggedStep]:
        """The latest first."""
        steps = [change.step for change in self._desk.changes[::-1][offset : offset + limit]]
        return [
            r.LoggedStep(step.id, step.label, step.time, sum(1 + len(one.others) for one in step.decisions))
            for step in steps
        ]

    @_alone
    def misfits(self) -> list[Decision]:
        """Those whose word is no longer there. They stay in the log, and hold again if it comes back."""
        return [decision for change in self._desk.changes for decision in change.misfits]

    @_alone
    def export_log(self) -> str:
        return log_lines(with_rivals([change.step for change in self._desk.changes], self._desk.anchors))

    @_alone
    def import_log(self, log: PathLike | Upload) -> r.ProjectState:
        """As one step."""
        if isinstance(log, Upload):
            decisions = parse_log(decoded(log.content, path := Path(label(log.name)), "utf-8", ""), path)
        else:
            decisions = read_log(log)
        return self._take(f"Import {counted(len(decisions), 'decision')}", decisions)

    @_alone
    def export(self, document: str, format: str | None = None) -> tuple[str, bytes]:
        """A file's name and content: by default the user's own file if that can be handed back, or else the text."""
        documents = self._files.documents(self._sheet(document).file)
        return exported(documents, document, format, lambda name: self._view(name).annotated(documents[name]))

    def train(self, kind: str) -> str:
        """Adapts the project's normaliser or tagger to the decisions. Returns the new model's name, for `use`."""
        with self._models_lock:
            with self._lock:
                texts = learning.corrected_texts(self._view(), kind)
            model = learning.trained(self._files.models, kind, texts, f"Trained on the corrections in {self.path.stem}")
            with self._lock:
                name = f"{label(self.path.stem)}-{kind}-{len(self._store.rows('SELECT name FROM models')) + 1}"
                self._store.rows("INSERT INTO models VALUES (?, ?, ?)", name, kind, model.to_bytes())
        return name

    @_alone
    def export_model(self, name: str) -> bytes:
        """The content of a model file."""
        if not (found := self._store.rows("SELECT content FROM models WHERE name = ?", name)):
            raise InputError(f"The project has no model {name!r}.")
        return found[0][0]
