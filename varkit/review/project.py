"""A review project: texts, what the models made of them, and an editor's decisions."""

import json
import os
import secrets
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timezone
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

import numpy as np

from varkit.errors import InputError, UsageError, counted
from varkit.formats.uploads import Upload, label, read_uploads
from varkit.normaliser.options import check_threshold
from varkit.progress import quietly, tracked
from varkit.review import edits, groups, learning, results
from varkit.review.anchors import with_ambiguity
from varkit.review.decisions import SET, Decision, Step, log_lines, parse_log, read_log
from varkit.review.edits import ConflictError, Edit
from varkit.review.files import ProjectFiles, apply_models, export_document, with_words_in_text
from varkit.review.models import ModelChoice, ProjectModels
from varkit.review.search import Query, document_counts, find_words, threshold_curve, values_in_use
from varkit.review.state import UndoRecord
from varkit.review.store import ProjectStore
from varkit.review.token_table import TokenTable
from varkit.review.view import ReviewedWord, TokenView
from varkit.storage.files import PathLike, decode_text, read_bytes

MAX_BULK = 200_000
UNSEEN_FORM = "zaqwe"  # a model builds its indexes at the first form that it has to search for
Method = TypeVar("Method", bound=Callable[..., Any])


def _locked(method: Method) -> Method:
    @wraps(method)
    def locked(project: "Project", /, *arguments: Any, **options: Any) -> Any:
        with project._lock:
            return method(project, *arguments, **options)

    return cast(Method, locked)


class Project(AbstractContextManager["Project"]):
    """Opens the file, or makes it. A change is on the disk when its call returns. Threads may share a project."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._store, self._lock = ProjectStore(self.path), RLock()
        self._models_lock = RLock()  # long work holds only this, so that editing goes on
        self._project_view: TokenView | None = None
        self._pending: list[UndoRecord] = []
        with self._store.reporting_damage():
            self._files = ProjectFiles(self._store)
            self._replay()

    def __exit__(self, *_: object) -> None:
        self.close()

    @_locked
    def close(self) -> None:
        self._store.close()

    def _replay(self) -> None:
        state = self._files.initial_state()
        for step in tracked(self._store.steps(undone=False), "Replaying decisions"):
            state.apply(step)
        self._state, self._project_view, self._undone = state, None, self._store.steps(undone=True)[::-1]
        self._changed()

    def _changed(self, *records: UndoRecord) -> None:
        self._revision = secrets.token_hex(8)
        self._pending = [*self._pending, *records] if self._project_view else []

    def _view(self, document: str = "") -> TokenView:
        if document:
            return TokenView.of(self._state, [self._table(document)])
        if self._project_view is None or (self._pending and not self._project_view.refresh(self._pending)):
            self._project_view = TokenView.of(self._state, list(self._state.tables.values()))
        self._pending = []
        return self._project_view

    def _table(self, document: str) -> TokenTable:
        if (table := self._state.tables.get(document)) is None:
            raise InputError(f"The project has no document {document!r}.")
        return table

    def _commit(self, label: str, decisions: Iterable[Decision] = (), **others: Any) -> results.ProjectState:
        step = Step(0, label, datetime.now(timezone.utc).isoformat(timespec="seconds"), tuple(decisions), **others)
        step, self._undone = replace(step, id=self._store.log(step, self._undone)), []
        self._changed(self._state.apply(step))
        return self.state()

    def _check(self, revision: str | None) -> None:
        if revision not in (None, self._revision):
            raise ConflictError("The project has changed since you saw this, so nothing was done. Look again.")

    @_locked
    def state(self) -> results.ProjectState:
        records, own = self._state.undo_stack, dict(self._store.rows("SELECT name, kind FROM models"))
        labels = records[-1].step.label if records else None, self._undone[-1].label if self._undone else None
        choice, misfits = self._files.models.choice, sum(len(record.misfits) for record in records)
        return results.ProjectState(
            self.path.stem, self._revision, choice, own, self._state.threshold, len(records), *labels, misfits
        )

    def add(self, files: PathLike | Upload | Iterable[PathLike | Upload], *, replace: bool = False) -> list[str]:
        """All the files or none; returns their documents' names. With `replace`, a file takes the place of the one of
        its name, and the decisions are replayed on it."""
        given = [files] if isinstance(files, str | os.PathLike | Upload) else files
        uploads = [one if isinstance(one, Upload) else Upload(Path(one).name, read_bytes(Path(one))) for one in given]
        found = [(upload, list(map(with_words_in_text, own))) for upload, own in read_uploads(uploads)]
        if len({upload.name for upload, _ in found}) < len(found):
            raise InputError("Two of the files have one name. Rename one.")
        with self._models_lock:
            if not replace:
                with self._lock:
                    self._files.check_new([upload for upload, _ in found], self._state.removed)
            documents = [document for _, own in found for document in own]
            words = iter(apply_models(self._updated_models(), documents))
            with self._lock:
                with self._store.transaction():
                    if replace or self._state.removed:
                        steps = [*self._store.steps(undone=False), *self._undone]
                        self._store.rewrite(with_ambiguity(steps, self._state.anchors))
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
                files = dict.fromkeys(table.file for table in self._state.all_tables.values())
                documents = {name: one for file in files for name, one in self._files.documents(file).items()}
            models.load()
            words = apply_models(self._updated_models(models), list(documents.values()))
            with self._lock:
                self._files.use(models, dict(zip(documents, words, strict=True)))
                self._replay()

    def _updated_models(self, models: ProjectModels | None = None) -> ProjectModels:
        with self._lock:
            models = models or self._files.models
            feedback = [pair for record in self._state.undo_stack for pair in record.feedback.items()]
        models.learn(feedback)
        return models

    def warm_up(self) -> None:
        """Loads the models now, rather than at the first word that needs them."""
        with self._models_lock:
            self._updated_models().suggest([UNSEEN_FORM])
        with self._lock:
            self._view()

    @_locked
    def remove(self, document: str) -> results.ProjectState:
        """With any others of its file. They stay in the project file, so that this can be undone."""
        return self._commit(f"Remove {document}", removed=self._table(document).file)

    @_locked
    def documents(self) -> list[results.DocumentSummary]:
        query = "SELECT d.name, f.name, f.format, d.metadata FROM documents d JOIN files f ON d.file = f.id"
        about, view, documents = {name: rest for name, *rest in self._store.rows(query)}, self._view(), []
        for table, counts in zip(view.tables, document_counts(view), strict=True):
            file, format, metadata = about[table.name]
            source = table.name, file, format, json.loads(metadata), table.is_tokenised
            documents.append(results.DocumentSummary(*source, *counts))
        return documents

    @_locked
    def words(self, document: str, offset: int = 0, limit: int = 1000) -> results.WordPage:
        """Punctuation is among them."""
        table = self._table(document)
        view = TokenView.of(self._state, [table], [slice(offset, offset + limit)])
        return results.WordPage(len(table.rows), view.words(np.arange(len(view.rows))), self._revision)

    def choices(self, document: str, start: int, end: int) -> results.WordChoices:
        """The models' ranked readings of the word, with the methods' weights as the decisions have left them."""
        with self._lock:
            word = edits.checked_word(self._state, document, start, end)
            window = learning.context_window(self._state, word)
        if not self._models_lock.acquire(timeout=3):
            return results.WordChoices(word, [], [], "The models are busy. You can still type a reading.")
        try:
            with quietly():
                return learning.ranked_choices(self._updated_models, word, window)
        finally:
            self._models_lock.release()

    @_locked
    def edit(self, /, edit: Edit | ReviewedWord, **fields: Any) -> results.ProjectState:
        """An `Edit`, or a word and the rest of one. Raises `ConflictError` if the word is no longer as it was seen."""
        if isinstance(edit, ReviewedWord):
            edit = Edit(edit.document, edit.start, edit.end, edit.version, **fields)
        word = edits.checked_word(self._state, edit.document, edit.start, edit.end, edit.version)
        return self._commit(*edits.decisions_for(self._state, edit, word))

    @_locked
    def undo(self, revision: str | None = None) -> results.ProjectState:
        """With a `revision`, only if the project is still in it."""
        self._check(revision)
        if self._state.undo_stack:
            self._store.rows("UPDATE steps SET is_undone = 1 WHERE id = ?", self._state.undo_stack[-1].step.id)
            self._changed(record := self._state.undo())
            self._undone.append(record.step)
        return self.state()

    @_locked
    def redo(self, revision: str | None = None) -> results.ProjectState:
        self._check(revision)
        if self._undone:
            self._store.rows("UPDATE steps SET is_undone = 0 WHERE id = ?", self._undone[-1].id)
            self._changed(self._state.apply(self._undone.pop()))
        return self.state()

    @_locked
    def search(self, query: Query, offset: int = 0, limit: int = 100) -> results.WordPage:
        places = find_words(view := self._view(query.document), query)
        return results.WordPage(len(places), view.words(places[offset : offset + limit], context=True), self._revision)

    @_locked
    def preview(self, /, query: Query, limit: int = 100, **values: str | None) -> results.Preview:
        """What `correct` would do."""
        places, given = find_words(view := self._view(query.document), query), edits.values_of(values)
        words = view.words(places[:limit], context=True)
        corrected = [edits.values_for_form(self._state, given, one.form) for one in words]
        return results.Preview(len(places), words, corrected, self._revision)

    @_locked
    def correct(self, /, query: Query, revision: str | None = None, **values: str | None) -> results.ProjectState:
        """Gives every word that is found these values, as one step."""
        self._check(revision)
        places, given = find_words(view := self._view(query.document), query), edits.values_of(values)
        if not 0 < len(places) <= MAX_BULK:
            raise UsageError(f"One correction takes 1 to {MAX_BULK:,} words, and this finds {len(places):,}.")
        label = f"{counted(len(places), 'word')} → {', '.join(given.values())}"
        return self._commit(label, edits.decisions_at(view, places, SET, given))

    @_locked
    def queue(self, layer: str = "norm", offset: int = 0, limit: int = 50, document: str = "") -> results.GroupPage:
        """For "norm" or "tag": first the decisions that are expected to put the most words right."""
        return self._page(groups.queue(self._view(document), layer), offset, limit)

    @_locked
    def accept(
        self, count: int, layer: str = "norm", offset: int = 0, document: str = "", revision: str | None = None
    ) -> results.ProjectState:
        """Settles `count` groups of that queue as they are read, as one step."""
        self._check(revision)
        queue = groups.queue(view := self._view(document), layer)
        if count < 1 or not len(places := queue.places[queue.members(slice(offset, offset + count))]):
            raise UsageError("There is nothing to accept in that part of the queue.")
        return self._commit(f"Accept {counted(len(places), 'word')}", edits.acceptances(view, places, layer))

    @_locked
    def variants(self, kind: str = "variants", form: str = "", offset: int = 0, limit: int = 100) -> results.GroupPage:
        """The open "variants", the "decided" forms or the "modern" ones, by frequency. `form` is a pattern."""
        return self._page(groups.variants(self._view(), kind, form), offset, limit)

    def _page(self, ranking: groups.GroupRanking, offset: int, limit: int) -> results.GroupPage:
        return results.GroupPage(*ranking.page(slice(offset, offset + limit)), self._revision)

    @_locked
    def values(self, layer: str, limit: int = 2000) -> list[str]:
        """Those in use, the commonest first."""
        return values_in_use(self._view(), layer, limit)

    @_locked
    def threshold_curve(self) -> results.ThresholdCurve:
        return results.ThresholdCurve(self._state.threshold, *threshold_curve(self._view()))

    @_locked
    def set_threshold(self, threshold: float) -> results.ProjectState:
        check_threshold(threshold)
        return self._commit(f"Threshold {threshold:.0%}", threshold=round(threshold, 2))

    @_locked
    def history(self, offset: int = 0, limit: int = 100) -> list[results.LoggedStep]:
        """The latest first."""
        steps = [record.step for record in self._state.undo_stack[::-1][offset : offset + limit]]
        return [results.LoggedStep(step.id, step.label, step.time, step.size) for step in steps]

    @_locked
    def misfits(self) -> list[Decision]:
        """Those whose word is no longer there. They stay in the log, and hold again if it comes back."""
        return [decision for record in self._state.undo_stack for decision in record.misfits]

    @_locked
    def export_log(self) -> str:
        return log_lines(with_ambiguity([record.step for record in self._state.undo_stack], self._state.anchors))

    @_locked
    def import_log(self, log: PathLike | Upload) -> results.ProjectState:
        """As one step."""
        if isinstance(log, Upload):
            decisions = parse_log(decode_text(log.content, path := Path(label(log.name)), "utf-8", ""), path)
        else:
            decisions = read_log(log)
        return self._commit(f"Import {counted(len(decisions), 'decision')}", decisions)

    @_locked
    def export(self, document: str, format: str | None = None) -> tuple[str, bytes]:
        """A file's name and content: by default the user's own file if that can be handed back, or else the text."""
        documents = self._files.documents(self._table(document).file)
        return export_document(documents, document, format, lambda name: self._view(name).annotated(documents[name]))

    def train(self, kind: str) -> str:
        """Adapts the project's normaliser or tagger to the decisions. Returns the new model's name, for `use`."""
        with self._models_lock:
            with self._lock:
                texts = learning.corrected_texts(self._view(), kind)
            model = learning.train_model(self._files.models, kind, texts, self.path.stem)
            with self._lock:
                name = f"{label(self.path.stem)}-{kind}-{len(self._store.rows('SELECT name FROM models')) + 1}"
                self._store.rows("INSERT INTO models VALUES (?, ?, ?)", name, kind, model.to_bytes())
        return name

    @_locked
    def export_model(self, name: str) -> bytes:
        """The content of a model file."""
        if not (found := self._store.rows("SELECT content FROM models WHERE name = ?", name)):
            raise InputError(f"The project has no model {name!r}.")
        return found[0][0]
