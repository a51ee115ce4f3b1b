"""The texts and models that a review project holds, and a reviewed document as a file."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace

from varkit.corpus.annotated import Annotated, rows_of
from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.errors import InputError, VarkitError, require_choice, some
from varkit.formats.arguments import in_batches
from varkit.formats.endings import CONVERTED, HANDED_BACK
from varkit.formats.uploads import Upload, documents_of, label
from varkit.formats.writing import WRITERS, written
from varkit.progress import tracked
from varkit.review.edits import ConflictError
from varkit.review.models import ModelChoice, ProjectModels, SpansAndLayers
from varkit.review.state import ReviewState
from varkit.review.store import ProjectStore
from varkit.review.token_table import Layers, StringTable, TokenTable, pack_rows, rows_for, unpack_rows
from varkit.storage.records import checked

BATCH_CHARACTERS = 500_000
PackedRows = tuple[str, bytes]


class ProjectFiles:
    def __init__(self, store: ProjectStore) -> None:
        self.store = store
        self.models = self.models_for(ModelChoice(**checked(store.setting("models", {}), dict[str, str])))

    def models_for(self, choice: ModelChoice) -> ProjectModels:
        query = "SELECT name, content FROM models WHERE name IN (?, ?)"
        return ProjectModels(choice, dict(self.store.rows(query, choice.normaliser, choice.tagger)))

    def initial_state(self) -> ReviewState:
        strings, tables = StringTable(), []
        query = "SELECT name, text, strings, words, is_tokenised, file FROM documents ORDER BY file, number"
        for name, text, texts, words, is_tokenised, file in tracked(self.store.rows(query), "Opening"):
            rows = unpack_rows(texts, words, strings, len(text))
            tables.append(TokenTable(name, text, rows, bool(is_tokenised), file))
        return ReviewState(strings, tables, self.suggest, set(self.store.setting("capitalised", [])))

    def documents(self, file: int) -> dict[str, Document]:
        """Read anew from the file that was added, by their names in the project."""
        (upload,) = self.store.rows("SELECT name, content, format, reading, encoding FROM files WHERE id = ?", file)
        found = list(map(with_words_in_text, documents_of(Upload(*upload))))
        stored = self.store.rows("SELECT name, text FROM documents WHERE file = ? ORDER BY number", file)
        if [document.text for document in found] != [text for _, text in stored]:
            raise InputError(f"This version of varkit reads {upload[0]} otherwise. Add the file again, to replace it.")
        return {name: document for (name, _), document in zip(stored, found, strict=True)}

    def check_new(self, uploads: Sequence[Upload], removed: set[int]) -> None:
        names, files = [upload.name for upload in uploads], self.store.rows("SELECT id, name FROM files")
        if taken := [name for id, name in files if name in names and id not in removed]:
            raise ConflictError(
                f"The project has {some(taken)} already. Replace it, or give the new file another name."
            )

    def add(self, upload: Upload, documents: Sequence[Document], words: Sequence[PackedRows]) -> list[str]:
        """In the place of any file of its name. Returns the names of its documents, which decisions go by."""
        rows = self.store.rows
        earlier = rows("SELECT d.name FROM documents d JOIN files f ON d.file = f.id WHERE f.name = ?", upload.name)
        rows("DELETE FROM files WHERE name = ?", upload.name)
        rows("INSERT INTO files (name, content, format, reading, encoding) VALUES (?, ?, ?, ?, ?)", *upload)
        file, names = self.store.last_id(), []
        for number, (document, own) in enumerate(zip(documents, words, strict=True)):
            name = earlier[0][0] if len(earlier) == len(documents) == 1 else document.id
            while rows("SELECT 1 FROM documents WHERE name = ?", name):
                name += f" ({upload.name})" if name == document.id else f" {number + 1}"
            values = name, file, number, json.dumps(dict(document.metadata)), bool(document.words), document.text
            rows("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *values, *own)
            names.append(name)
        return names

    def use(self, models: ProjectModels, words: dict[str, PackedRows]) -> None:
        with self.store.transaction():
            self.store.set("models", asdict(models.choice))
            self.store.set("capitalised", sorted(models.capitalised))
            self.store.rows("DELETE FROM suggestions")
            for name, own in words.items():
                self.store.rows("UPDATE documents SET strings = ?, words = ? WHERE name = ?", *own, name)
        self.models = models

    def suggest(self, forms: Sequence[str]) -> Layers:
        """The models' readings of these forms, cached in the file so that it opens without its models."""
        query = "SELECT layers FROM suggestions WHERE form = ?"
        known = {form: json.loads(layers) for form in set(forms) for (layers,) in self.store.rows(query, form)}
        if new := [form for form in dict.fromkeys(forms) if form not in known]:
            try:
                suggested = self.models.suggest(new)
            except VarkitError:  # a model has gone; the words are then the editor's to fill in
                return {}
            known |= {form: {name: own[n] for name, own in suggested.items()} for n, form in enumerate(new)}
            with self.store.transaction():
                for form in new:
                    self.store.rows("INSERT INTO suggestions VALUES (?, ?)", form, json.dumps(known[form]))
        return {name: [known[form][name] for form in forms] for name in known[forms[0]]}


def apply_models(models: ProjectModels, documents: Sequence[Document]) -> list[PackedRows]:
    """This takes long, and touches nothing of the project."""
    batches = tracked(list(in_batches(documents, BATCH_CHARACTERS)), "Reading with the models")
    return [one for batch in batches for one in map(_pack, batch, models.read(batch))]


def _pack(document: Document, words: SpansAndLayers) -> PackedRows:
    """With each word as it is written, which a tagger may have closed up."""
    strings, (spans, layers) = StringTable(), words
    forms = [document.text[start:end] for start, end in rows_of(spans)]
    return pack_rows(rows_for(strings, forms, spans, layers), strings)


def with_words_in_text(document: Document) -> Document:
    """CoNLL-U may have *de* and *le* where the text has *du*. To be corrected, a word must stand in the text."""
    if not document.words or all(document.word_spans()):
        return document
    split = Split.of(document)
    forms = ("\n" * ("\n" in gap) + form for gap, form in zip(split.gaps, split.words, strict=False))
    return replace(document, text=" ".join(forms))


def export_document(
    documents: Mapping[str, Document], name: str, format: str | None, annotated: Callable[[str], Annotated]
) -> tuple[str, bytes]:
    """`documents` are those of one file. It is handed back with all of them."""
    own = documents[name]
    format = format or (own.format if own.format in HANDED_BACK else "normalised")
    require_choice("format", format, ["normalised", *WRITERS])
    if format == "normalised":
        return f"{label(name)}.normalised.txt", annotated(name).normalised_text().encode()
    if format == own.format and format in HANDED_BACK:
        return str(own.file), written([_without_own(annotated(one)) for one in documents], format)
    ending = next(ending for ending, named in CONVERTED.items() if named == format)
    return label(name) + ending, written([annotated(name)], format)


def _without_own(text: Annotated) -> Annotated:
    """The file has those values already, perhaps in another column or attribute than they would be written to."""
    layers = dict(text.layers)
    for name in {"norm", "tag", "lemma"} & layers.keys() if text.document.words else ():
        pairs = zip(text.document.words, layers[name], strict=True)
        layers[name] = [value * (value != getattr(word, name)) for word, value in pairs]
    return replace(text, layers=layers)
