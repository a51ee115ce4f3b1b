"""The component `varkit_tagger`. The parts of a word that was written apart each get its tag and lemma, and a token
that holds several words gets all of theirs, with + between."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc

from varkit.arrays import Array, distinct, lengths, picked
from varkit.corpus.split import Split
from varkit.models.tagger import TaggerModel, load_tagger
from varkit.spacy.component import Component, token_columns
from varkit.spacy.extensions import READINGS
from varkit.tagger.batch import TaggedBatch, round_down


class TaggerComponent(Component):
    def __init__(self, model: str, *, separate: bool, retokenise: bool) -> None:
        self.name_or_path, self.separate, self.retokenise = model, separate, retokenise

    @cached_property
    def loaded(self) -> TaggerModel:
        return load_tagger(self.name_or_path)

    def annotate(self, docs: Sequence[Doc]) -> None:
        splits, tokens = _splits(docs)
        batch = self.loaded.batch([], splits, separate=self.separate)
        _record(docs, batch)
        if self.retokenise:
            _retokenise(docs, batch)
            words, tokens = np.arange(len(batch.forms)), _splits(docs)[1]
        else:
            words, tokens = (
                np.searchsorted(batch.firsts, np.arange(len(batch.tokens)), "right") - 1,
                tokens[batch.tokens],
            )
        found, strings, bounds = batch.analyses, docs[0].vocab.strings, np.append([0], np.cumsum(lengths(docs)))
        values: Any = np.zeros((bounds[-1], 2), np.uint64)
        shared = np.flatnonzero(np.isin(tokens, tokens[1:][np.diff(tokens) == 0]))
        for column, (names, own) in enumerate(((found.tag_names, found.tags), (found.lemma_names, found.lemmas))):
            chosen = own[found.best][words]
            used, places = distinct(chosen.astype(np.int64))
            values[tokens, column] = np.array(list(map(strings.add, picked(names, used))), np.uint64)[places]
            for token, pieces in groupby(shared.tolist(), tokens.__getitem__):
                parts = {words[piece]: names[chosen[piece]] for piece in pieces}
                values[token, column] = strings.add("+".join(parts.values()))
        for doc, (start, end) in zip(docs, pairwise(bounds.tolist()), strict=True):
            doc.from_array(["TAG", "LEMMA"], values[start:end])

    def state(self) -> dict[str, Any]:
        """A plug-in is found again by its name."""
        return {"model": None if self.loaded.is_plug_in else self.loaded.to_bytes()}

    def restore(self, state: dict[str, Any]) -> None:
        self.loaded = load_tagger(state["model"] or self.name_or_path)


def _splits(docs: Sequence[Doc]) -> tuple[list[Split], Array]:
    """Without the tokens that are spacing, and the places of the others among all."""
    orths, starts, sizes = token_columns(docs, ["ORTH", "IDX", "LENGTH"])
    used, places = np.unique(orths, return_inverse=True)
    written = [docs[0].vocab.strings[orth] for orth in used.tolist()]
    tokens = np.flatnonzero(np.array([not word.isspace() for word in written], bool)[places])
    starts, ends = starts[tokens].astype(np.int64), (starts + sizes)[tokens].astype(np.int64)
    words, spans = picked(written, places[tokens]), np.column_stack([starts, ends])
    gaps = picked(["", " "], (starts != np.roll(ends, 1)).astype(np.int64))
    bounds = pairwise(np.searchsorted(tokens, np.append([0], np.cumsum(lengths(docs)))).tolist())
    return [Split(words[a:b], [*gaps[a:b], ""], given_spans=spans[a:b].tolist()) for a, b in bounds], tokens


def _record(docs: Sequence[Doc], batch: TaggedBatch) -> None:
    found = batch.analyses
    tags, lemmas = picked(found.tag_names, found.tags), picked(found.lemma_names, found.lemmas)
    probabilities = round_down(found.probabilities)
    for doc, (start, end) in zip(docs, pairwise(batch.bounds), strict=True):
        own = slice(found.bounds[start], found.bounds[end])
        doc.user_data[READINGS] = {
            "starts": batch.spans[start:end, 0].copy(),
            "ends": batch.spans[start:end, 1].copy(),
            "bounds": found.bounds[start : end + 1] - own.start,
            "tags": tags[own],
            "lemmas": lemmas[own],
            "chances": probabilities[own].copy(),
        }


def _retokenise(docs: Sequence[Doc], batch: TaggedBatch) -> None:
    """Split first, since a word may begin inside one token and end in the next."""
    pieces, ends = batch.pieces, batch.pieces.ends()
    for number, doc in enumerate(docs):
        spans = batch.spans[slice(*batch.bounds[number : number + 2])]
        own = slice(*np.searchsorted(pieces.texts, [number, number + 1]))
        if (ends[own] == pieces.written[own]).all():
            continue
        inner = spans[spans[:, 1] < spans[:, 3]][:, [1, 3]].tolist()
        by_end = {token.idx + len(token): token for token in doc}
        with doc.retokenize() as retokeniser:
            for end, cuts in groupby(inner, lambda cut: cut[1]):
                token = by_end[end]
                offsets = [0, *(cut - token.idx for cut, _ in cuts), len(token)]
                parts = [token.text[a:b] for a, b in pairwise(offsets)]
                retokeniser.split(token, parts, heads=[(token, n) for n in range(len(parts))])
        with doc.retokenize() as retokeniser:
            for start, end in spans[:, :2].tolist():
                if (span := doc.char_span(start, end)) is not None and len(span) > 1:
                    retokeniser.merge(span)
