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
from varkit.normaliser.options import NormaliserOptions
from varkit.review.token_table import Flag, Layers

BEST_READING = NormaliserOptions(threshold=0)
ALTERNATIVES = 6
MOST_RECENT = 300  # decisions that move the weights when a project is opened

TagFunction = Callable[[Sequence[Document], bool], list[Tagged]]  # of documents, and whether each is one word
SpansAndLayers = tuple[Array, Layers]  # spans and layers, for `rows_for`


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


class ProjectModels:
    """Each is loaded when it is first needed. `held` has the content of those that the project holds, by name."""

    def __init__(self, choice: ModelChoice, held: Mapping[str, bytes]) -> None:
        choice.check()
        self.choice, self._held = choice, held
        self._feedback: list[tuple[str, str]] = []
        self._learned: NormaliserModel | None = None

    @cached_property
    def normaliser(self) -> NormaliserModel | None:
        return load_normaliser(self._held.get(name, name)) if (name := self.choice.normaliser) else None

    @cached_property
    def tagger(self) -> TaggerModel | None:
        return load_tagger(self._held.get(name, name)) if (name := self.choice.tagger) else None

    @cached_property
    def _tag(self) -> TagFunction | None:
        if tagger := self.tagger:
            return lambda documents, alone: tagger.apply(documents, separate=not alone)
        if not (self.choice.modern and self.normaliser):
            return None
        from varkit.historical.tagger import HistoricalTagger, tag_documents

        lexicons = [self.choice.semantic] * bool(self.choice.semantic)
        historical = HistoricalTagger.load(self.normaliser, self.choice.modern, NormaliserOptions(), lexicons)

        def tag(documents: Sequence[Document], alone: bool) -> list[Tagged]:
            historical.options = NormaliserOptions(variants=dict(self._feedback))  # it reads the editor's spellings
            return tag_documents(documents, historical, None, tokenised=False, separate=not alone)

        return tag

    @classmethod
    def of(cls, normaliser: NormaliserModel | None = None, tag: TagFunction | None = None) -> "ProjectModels":
        """Those that are loaded already."""
        models = cls(ModelChoice(), {})
        vars(models).update(normaliser=normaliser, _tag=tag)
        return models

    @property
    def capitalised(self) -> set[str]:
        """The words that the normaliser always gives a capital."""
        normaliser = self.normaliser
        return set(normaliser.trained.conventions.capitalised if normaliser and not normaliser.is_plug_in else ())

    def load(self) -> None:
        _ = self.normaliser, self._tag

    def learn(self, feedback: list[tuple[str, str]]) -> None:
        """Online learning: updates the matching methods' weights from the decisions. After an undo it starts anew."""
        if self.normaliser is None or self.normaliser.is_plug_in or feedback == self._feedback:
            self._feedback = feedback
            return
        goes_on = self._learned is not None and feedback[: len(self._feedback)] == self._feedback
        start, new = (self._learned, feedback[len(self._feedback) :]) if goes_on else (None, feedback)
        answers = {form: word for form, word in new[-MOST_RECENT:] if is_matchable(form)}
        self._learned = replace(self.normaliser, normaliser=(start or self.normaliser).trained.reweighed(answers))
        self._feedback = feedback

    def read(self, documents: Sequence[Document], *, alone: bool = False) -> list[SpansAndLayers]:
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
            numbers[:, places] = own.confidence, own.probabilities[:, 0], [is_modern[form] for form in own.originals]
            layers = {"norm": norms, "norm_chance": numbers[0], "as_written": numbers[1]}
            layers |= _tag_layers(text) | {"flags": numbers[2].astype(int) * Flag.IS_MODERN}
            found.append(_with_own(text.document, spans, layers))
        return found

    def suggest(self, forms: Sequence[str]) -> Layers:
        """For words out of context."""
        read = self.read([Document.of_lines("word", [[Word("".join(form.split()))]]) for form in forms], alone=True)
        return {name: [np.asarray(layers[name]).tolist()[0] for _, layers in read] for name in read[0][1]}

    def alternatives(self, window: Document, place: int) -> tuple[list[Match], list[Reading]]:
        """For one of the window's words."""
        readings = list(self._tag([window], False)[0].words[place].alternatives) if self._tag else []
        normaliser = self._learned or self.normaliser
        if normaliser is None:
            return [], readings
        batch, form = normaliser.apply([Split.of(window)], BEST_READING), fold(window.words[place].form)
        if not len(numbers := np.flatnonzero(batch.word_tokens == place)):
            return [], readings
        columns, row = batch.columns, numbers[0]
        probabilities = dict(zip(columns.choices[row], columns.probabilities[row].tolist(), strict=True))
        matched = [] if normaliser.is_plug_in else normaliser.trained.matcher.match([form], ALTERNATIVES)[0]
        shares = {one.word: one.shares for one in matched}
        words = sorted(filter(None, {**shares, **probabilities}), key=lambda word: -probabilities.get(word, 0))
        matches = [Match(word, probabilities.get(word, 0), dict(shares.get(word, {}))) for word in words]
        return matches[:ALTERNATIVES], readings


def _split(text: Annotated) -> Split:
    source, spans = text.document.text, text.spans.tolist()
    gaps = [source[: spans[0][0]], *text.gaps(), source[spans[-1][1] :]] if spans else [source]
    return Split(list(text.forms), gaps, False, list(text.layer("tag")), spans, text.document.foreign)


def _tag_layers(text: Annotated) -> dict[str, Any]:
    layers = {name: text.layers[name] for name in ("tag", "lemma", "semantic", "upos") if name in text.layers}
    return {**layers, "tag_chance": np.array(text.layers["confidence"], float)} if layers else {}


def _with_own(document: Document, spans: Array, layers: dict[str, Any]) -> SpansAndLayers:
    """The file's own annotation replaces the models', with probability 1."""
    flags = np.zeros(len(spans), int) + layers.get("flags", 0)
    for name in ("norm", "tag", "lemma"):
        flag, probabilities = (Flag.OWN_NORM, "norm_chance") if name == "norm" else (Flag.OWN_TAG, "tag_chance")
        own = np.array([getattr(word, name) for word in document.words], object)
        if (is_given := own != "").any():
            layers[name] = np.where(is_given, own, np.array(layers.get(name, [""] * len(own)), object))
            layers[probabilities] = np.where(is_given, 1, np.array(layers.get(probabilities, 0), float))
            flags |= is_given * flag
    return spans, layers | {"flags": flags}
