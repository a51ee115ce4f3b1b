"""The component `varkit_normaliser`. It reads the text with varkit's own tokens, and carries the result over to
spaCy's by character offset."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from varkit.arrays import Array, lengths, picked
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.engine.alignment.letters import EditCosts
from varkit.models.normaliser import NormaliserModel, load_normaliser
from varkit.normaliser.options import NormaliserOptions, read_options
from varkit.spacy.component import Component, texts_of, token_columns
from varkit.spacy.extensions import RECORD
from varkit.storage.records import from_tree, to_tree


class _Change(NamedTuple):
    doc: Doc
    start: int
    end: int
    original: str
    norm: str


class NormaliserComponent(Component):
    def __init__(self, model: str, arguments: dict[str, Any], *, merge: bool) -> None:
        self.name_or_path, self.arguments, self.merge = model, arguments, merge

    @cached_property
    def loaded(self) -> NormaliserModel:
        return load_normaliser(self.name_or_path)

    @cached_property
    def options(self) -> NormaliserOptions:
        return read_options(**self.arguments)

    def annotate(self, docs: Sequence[Doc]) -> None:
        splits = list(map(Split.of_text, texts_of(docs)))
        if any(rule.tests_tags for rule in self.loaded.word_rules(self.options)):
            splits = list(map(_tagged, splits, docs))
        batch = self.loaded.apply(splits, self.options)
        for number, doc in enumerate(docs):
            record = doc.user_data[RECORD] = {"text": batch.text(number), **batch.columns_of(number)._asdict()}
            record["chances"] = record.pop("probabilities")  # as saved Docs have it
        changed, words = np.flatnonzero(batch.changed[batch.word_tokens]), batch.columns
        owners = np.searchsorted(batch.word_bounds, changed, side="right") - 1
        spans = words.starts[changed].tolist(), words.ends[changed].tolist()
        spellings = picked(words.originals, changed), picked(words.norms, changed)
        changes = list(map(_Change, picked(docs, owners), *spans, *spellings))
        if self.merge:
            _merge(changes)
        tokens = _whole_tokens(docs, owners, words.starts[changed], words.ends[changed])
        for change, token in zip(changes, tokens.tolist(), strict=True):
            if token >= 0:
                change.doc[token].norm_ = change.norm.lower()
        _share_out(picked(changes, np.flatnonzero(tokens < 0)))

    def state(self) -> dict[str, Any]:
        """A plug-in is found again by its name."""
        return {"model": None if self.loaded.is_plug_in else self.loaded.to_bytes(), "wishes": to_tree(self.options)}

    def restore(self, state: dict[str, Any]) -> None:
        self.loaded = load_normaliser(state["model"] or self.name_or_path)
        self.options = from_tree(NormaliserOptions, state["wishes"])


def _tagged(split: Split, doc: Doc) -> Split:
    """Each word has the tag of the token that it starts in."""
    starts = Passage([split]).spans()[:, 0]
    tokens = np.searchsorted([token.idx for token in doc], starts, side="right") - 1
    return split._replace(tags=[doc[token].tag_ or doc[token].pos_ for token in tokens.tolist()])


def _merge(changes: Sequence[_Change]) -> None:
    for doc, own in groupby(changes, attrgetter("doc")):
        spans = [doc.char_span(change.start, change.end) for change in own]
        with doc.retokenize() as retokeniser:
            for span in spans:
                if span is not None and len(span) > 1:
                    retokeniser.merge(span)


def _whole_tokens(docs: Sequence[Doc], owners: Array, starts: Array, ends: Array) -> Array:
    """The number of the token that is exactly each span, in the span's own document, or -1."""
    offsets, sizes = token_columns(docs, ["IDX", "LENGTH"]).astype(np.int64)
    counts = lengths(docs)
    places, wanted = np.repeat(np.arange(len(docs)), counts) << 32 | offsets, owners << 32 | starts
    tokens = np.searchsorted(places, wanted, side="right") - 1
    exact = (places[tokens] == wanted) & (sizes[tokens] == ends - starts)
    return np.where(exact, tokens - (np.cumsum(counts) - counts)[owners], -1)


def _share_out(changes: Sequence[_Change]) -> None:
    """Each token gets what its own letters became: *lou* and *'d* are *lov* and *'d*."""
    pairs = list({(change.original, change.norm): None for change in changes})
    originals = ["".join(letter.lower()[0] for letter in original) for original, _ in pairs]
    norms = [norm.lower() for _, norm in pairs]
    cut = dict(zip(pairs, EditCosts.plain(originals + norms).pieces(originals, norms), strict=True))
    letters: dict[tuple[int, int], list[str]] = {}
    for doc, start, end, original, norm in changes:
        before, *pieces = cut[original, norm]
        pieces[0] = before + pieces[0]
        for token in doc.char_span(start, end, alignment_mode="expand") or ():
            own = letters.setdefault((id(doc), token.i), list(token.text))
            first, last = max(start, token.idx), min(end, token.idx + len(token))
            own[first - token.idx : last - token.idx] = pieces[first - start : last - start]
            if made := "".join(own).strip().lower():
                token.norm_ = made
