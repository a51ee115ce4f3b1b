"""The component `varkit_historical_tagger`. It reads the text with varkit's own tokens, as the command does, and
carries the result over to spaCy's by character offset."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from spacy.tokens import Doc

from varkit.corpus.split import Split
from varkit.historical.projection import Projected, merge_tokens, project_onto
from varkit.historical.tagger import HistoricalTagger, default_year
from varkit.spacy.component import Component, texts_of
from varkit.spacy.extensions import FIELDS


class HistoricalComponent(Component):
    def __init__(self, model: str, options: dict[str, Any], date: str | int | None) -> None:
        self.name_or_path, self.options = model, options
        self.year = default_year(date, has_lexicons=bool(options["semantic"]))

    @cached_property
    def loaded(self) -> HistoricalTagger:
        return HistoricalTagger.with_options(self.name_or_path, **self.options)

    def annotate(self, docs: Sequence[Doc]) -> None:
        years = [default_year(doc._.varkit_date, has_lexicons=True) or self.year for doc in docs]
        for doc, text in zip(docs, self.loaded.tag(list(map(Split.of_text, texts_of(docs))), years), strict=True):
            _annotate(doc, text)

    def state(self) -> dict[str, Any]:
        return self.loaded.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.loaded = HistoricalTagger.from_state(state, self.name_or_path)


def _annotate(doc: Doc, text: Projected) -> None:
    tokens = list(doc)
    spans = [(token.idx, token.idx + len(token)) for token in tokens]
    record: dict[str, list[Any]] = {"starts": [], "ends": [], "fields": []}
    for token, (start, end), parts in zip(tokens, spans, project_onto(text, spans), strict=True):
        if parts and not token.is_space:
            found = merge_tokens(parts)
            token.tag_, token.lemma_, token.pos_ = found.tag, found.lemma, found.upos
            for column, value in zip(record.values(), (start, end, found.semantic), strict=True):
                column.append(value)
    if text.has_fields:
        doc.user_data[FIELDS] = record
