"""The models of a review project, and what they make of a document or of one word."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from varkit.arrays import Array
from varkit.corpus.annotated import Annotated, with_loose_tokens
from varkit.corpus.document import Document, Reading, Word
from varkit.corpus.split import Split
from varkit.corpus.tagged import Tagged
from varkit.corpus.tokens import fold
from varkit.engine.matching.matcher import Match, is_matchable
from varkit.errors import UsageError
from varkit.models.normaliser import NormaliserModel, load_normaliser
from varkit.models.tagger import TaggerModel, load_tagger
from varkit.normaliser.decisions import NormaliserOptions
from varkit.review import word_table as s
from varkit.review.word_table import Layers

BEST_READING = NormaliserOptions(threshold=0)
ALTERNATIVES = 6
MOST_RECENT = 300  # decisions that move the weights when a project is opened

Tag = Callable[[Sequence[Document], bool], list[Tagged]]  # of documents, and whether each is one word
Words = tuple[Array, Layers]  # spans and layers, for `rows_for`


@dataclass(frozen=True)
class ModelChoice:
    """Names or paths. `modern` is a spaCy pipeline that tags the normalised words, and `semantic` a lexicon for it."""

    normaliser: str = ""
    tagger: str = ""
    modern: str = ""
    semantic: str = ""

    def check(self) -> None:
        if self.modern and (self.tagger or not self.normaliser):
            raise UsageError("A modern pipeline follows a normaliser, in the place of a tagger.")
        if self.semantic and not self.modern:
            raise UsageError("Semantic fields need a modern pipeline.")


class Models:
    """Each is loaded when it is first needed. `source` gives the content of those that the project holds."""

    def __init__(self, choice: ModelChoice, source: Callable[[str], str | bytes]) -> None:
        choice.check()
        self.choice, self._source = choice, source
        self._taught: list[tuple[str, str]] = []
        self._learned: NormaliserModel | None = None

    @cached_property
    def normaliser(self) -> NormaliserModel | None:
        return load_normaliser(self._source(self.choice.normaliser)) if self.choice.normaliser else None

    @cached_property
    def tagger(self) -> TaggerModel | None:
        return load_tagger(self._source(self.choice.tagger)) if self.choice.tagger else None

    @cached_property
    def _tag(self) -> Tag | None:
        if tagger := self.tagger:
            return lambda documents, alone: tagger.apply(documents, separate=not alone)
        if not (self.choice.modern and self.normaliser):
            return None
        from varkit.historical.tagger import HistoricalTagger
        from varkit.historical.tagging import tag_documents

        lexicons = [self.choice.semantic] * bool(self.choice.semantic)
        historical = HistoricalTagger.load(self.normaliser, self.choice.modern, NormaliserOptions(), lexicons)

        def tag(documents: Sequence[Document], alone: bool) -> list[Tagged]:
            historical.options = NormaliserOptions(
                variants=dict(self._taught)
            )  # the pipeline reads the editor's spelling
            return tag_documents(documents, historical, None, tokenised=False, separate=not alone)

        return tag

    @classmethod
    def of(cls, normaliser: NormaliserModel | None = None, tag: Tag | None = None) -> "Models":
        """Those that are loaded already."""
        models = cls(ModelChoice(), str)
        vars(models).update(normaliser=normaliser, _tag=tag)
        return models

    @property
    def capitalised(self) -> set[str]:
        """The words that the normaliser always gives a capital."""
        normaliser = self.normaliser
        return set(normaliser.trained.conventions.capitalised if normaliser and not normaliser.is_plug_in else ())

    def load(self) -> None:
        _ = self.normaliser, self._tag

    def learn(self, taught: list[tuple[str, str]]) -> None:
        """Trusts the methods that were for these readings a little more. After an undo it starts anew."""
        if self.normaliser is None or self.normaliser.is_plug_in or taught == self._taught:
            self._taught = taught
            return
        goes_on = self._learned is not None and taught[: len(self._taught)] == self._taught
        start, new = (self._learned, taught[len(self._taught) :]) if goes_on else (None, taught)
        answers = {form: word for form, word in new[-MOST_RECENT:] if is_matchable(form)}
        self._learned = replace(self.normaliser, normaliser=(start or self.normaliser).trained.reweighed(answers))
        self._taught = taught

    def read(self, documents: Sequence[Document], *, alone: bool = False) -> list[Words]:
        """The file's own annotation outranks the models'."""
        tagged = [text.annotated() for text in self._tag(documents, alone)] if self._tag else None
        texts = tagged or list(map(Annotated, documents))
        normaliser = self._learned or self.normaliser
        if normaliser is None:
            return [_with_own(text.document, text.spans, _tag_layers(text)) for text in texts]
        splits = list(map(_split, texts)) if tagged else list(map(Split.of, documents))
        batch, found = normaliser.apply(splits, BEST_READING), []
        for number, (text, split) in enumerate(zip(texts, splits, strict=True)):
            own = batch.columns_of(number)
            if split.given_spans is not None:
                spans, places = split.spans(), batch.word_places(number)
            else:
                spans, given = with_loose_tokens(text.document.text, np.column_stack([own.starts, own.ends]))
                places = np.flatnonzero(given >= 0)
            norms, numbers = np.full(len(spans), "", object), np.zeros((3, len(spans)))
            listed = batch.decisions.readings.listed
            is_modern = {form: fold(form) in listed for form in set(own.originals)}
            norms[places] = own.norms
            numbers[:, places] = (
                own.confidence,
                own.probabilities[:, 0],
                list(map(is_modern.__getitem__, own.originals)),
            )
            layers = {"norm": norms, "norm_chance": numbers[0], "as_written": numbers[1]}
            layers |= _tag_layers(text) | {"flags": numbers[2].astype(int) * s.IS_MODERN}
            found.append(_with_own(text.document, spans, layers))
        return found

    def suggest(self, forms: Sequence[str]) -> Layers:
        """For words out of context."""
        read = self.read([Document.of_lines("word", [[Word("".join(form.split()))]]) for form in forms], alone=True)
        return {name: [np.asarray(layers[name]).tolist()[0] for _, layers in read] for name in read[0][1]}

    def alternatives(self, window: Document, place: int) -> tuple[list[Match], list[Reading]]:
        """For one of the window's words."""
        readings = []
        if self._tag:
            readings = list(self._tag([window], False)[0].words[place].alternatives)
        normaliser = self._learned or self.normaliser
        if normaliser is None:
            return [], readings
        batch, form = normaliser.apply([Split.of(window)], BEST_READING), fold(window.words[place].form)
        if not len(numbers := np.flatnonzero(batch.word_tokens == place)):
            return [], readings
        probabilities = dict(
            zip(batch.columns.choices[numbers[0]], batch.columns.probabilities[numbers[0]].tolist(), strict=True)
        )
        matched = [] if normaliser.is_plug_in else normaliser.trained.matcher.match([form], ALTERNATIVES)[0]
        shares: dict[str, Mapping[str, float]] = {one.word: one.shares for one in matched}
        words = sorted(filter(None, {**shares, **probabilities}), key=lambda word: -probabilities.get(word, 0))
        return [
            Match(word, probabilities.get(word, 0), dict(shares.get(word, {}))) for word in words[:ALTERNATIVES]
        ], readings


def _split(text: Annotated) -> Split:
    source, spans = text.document.text, text.spans.tolist()
    gaps = [source[: spans[0][0]], *text.gaps(), source[spans[-1][1] :]] if spans else [source]
    return Split(list(text.forms), gaps, False, list(text.layer("tag")), spans, text.document.foreign)


def _tag_layers(text: Annotated) -> dict[str, Any]:
    layers: dict[str, Any] = {
        name: text.layers[name] for name in ("tag", "lemma", "semantic", "upos") if name in text.layers
    }
    return layers | ({"tag_chance": text.layers["confidence"]} if layers else {})


def _with_own(document: Document, spans: Array, layers: dict[str, Any]) -> Words:
    flags = np.zeros(len(spans), int) + layers.get("flags", 0)
    for name, flag, probability in (
        ("norm", s.OWN_NORM, "norm"),
        ("tag", s.OWN_TAG, "tag"),
        ("lemma", s.OWN_TAG, "tag"),
    ):
        own = np.array([getattr(word, name) for word in document.words], object)
        if (is_given := own != "").any():
            layers[name] = np.where(is_given, own, np.array(layers.get(name, [""] * len(own)), object))
            layers[f"{probability}_chance"] = np.where(
                is_given, 1, np.array(layers.get(f"{probability}_chance", 0), float)
            )
            flags |= is_given * flag
    return spans, layers | {"flags": flags}
