"""The Historical Tagger of Archer and Rayson: a normaliser, then a modern pipeline, then USAS."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from varkit.arrays import picked
from varkit.corpus.dates import parse_date
from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.corpus.tagged import Tagged
from varkit.errors import InputError, UsageError, some
from varkit.formats.arguments import in_batches
from varkit.formats.senses import Sense
from varkit.historical.pipeline import ModernPipeline, TaggedPassage, overlaps
from varkit.historical.projection import Projected, passages
from varkit.historical.substitutes import Substitute, Substitutes, read_substitutes, source_tokens
from varkit.models.catalogue import kind_of
from varkit.models.normaliser import ModelSource, NormaliserModel, load_normaliser
from varkit.models.semantic_lexicons import Lexicons, senses_of
from varkit.normaliser.batch import NormalisedBatch
from varkit.normaliser.options import DEFAULT_THRESHOLD, NormaliserOptions, read_options
from varkit.progress import notes, tracked, working
from varkit.storage.files import DATA, PathLike
from varkit.storage.records import from_tree, to_tree

if TYPE_CHECKING:
    from varkit.historical.pipeline import Language  # type: ignore[attr-defined]
    from varkit.historical.usas import SemanticTagger

PipelineSource: TypeAlias = "PathLike | Language"
PassageCache = dict[tuple[str, ...], TaggedPassage]  # by the words that the pipeline read
PASSAGES_IN_A_STEP = 64
# Most of a language's commonest words are among its stop words, and hardly any of another's.
COMMONEST, FEW_SHARED, MIN_STOP_WORDS, MIN_VOCABULARY = 50, 0.25, 100, 2000
BATCH_CHARACTERS = 2_000_000


@dataclass
class HistoricalTagger:
    """With `guess`, the pipeline reads the normaliser's best reading even of a word that is left as doubtful."""

    normaliser: NormaliserModel
    pipeline: ModernPipeline
    options: NormaliserOptions
    guess: bool = True
    senses: list[Sense] = field(default_factory=list)

    @classmethod
    def load(
        cls,
        model: ModelSource,
        modern: PipelineSource,
        options: NormaliserOptions,
        semantic: Lexicons = (),
        *,
        guess: bool = True,
    ) -> "HistoricalTagger":
        if kind_of(model) == "tagger" or hasattr(model, "analyse"):
            raise UsageError(
                "The model is a tagger, and --modern follows a normaliser. Give one, or leave out --modern."
            )
        normaliser, senses = load_normaliser(model), senses_of(semantic)
        if senses:
            _semantic_tagger_class()
        with working("Loading the pipeline"):
            pipeline = ModernPipeline.load(modern)
        _check_language(normaliser, pipeline)
        return cls(normaliser, pipeline, options, guess, senses)

    @classmethod
    def with_options(
        cls, model: ModelSource, modern: PipelineSource, semantic: Lexicons, threshold: float | None, **arguments: Any
    ) -> "HistoricalTagger":
        """Those of `varkit.normalise`. A `threshold` that is given holds for what the pipeline reads too."""
        options = read_options(DEFAULT_THRESHOLD if threshold is None else threshold, **arguments)
        return cls.load(model, modern, options, semantic, guess=threshold is None)

    @cached_property
    def _substitutes(self) -> list[Substitute]:
        table = DATA / "rules" / f"stand-ins-{self.pipeline.language}.tsv"
        return read_substitutes(table) if table.is_file() else []

    @cached_property
    def _semantic_tagger(self) -> "SemanticTagger":
        return _semantic_tagger_class()(self.senses)

    @property
    def rules_test_tags(self) -> bool:
        return any(rule.tests_tags for rule in self.normaliser.word_rules(self.options))

    def tag(self, splits: Sequence[Split], years: Sequence[int | None]) -> list[Projected]:
        """Where a rule changes a word by its tag, the passage is tagged again."""
        cache = PassageCache()
        return self._project(self.normalise(splits, cache), cache, years if self.senses else ())

    def normalise(self, splits: Sequence[Split], cache: PassageCache | None = None) -> NormalisedBatch:
        """With the pipeline's tags for the contextual rules."""
        batch = self.normaliser.apply([split._replace(tags=None) for split in splits], self.options)
        if not self.rules_test_tags:
            return batch
        spans, tagged = batch.passage.spans().tolist(), []
        texts = self._project(batch, {} if cache is None else cache, ())
        for split, text, first in zip(splits, texts, batch.bounds, strict=False):
            tags = [found.tag for found in text.analyses]
            if len(tags) != len(split.words) or split.joinable:
                own = overlaps(spans[first : first + len(split.words)], [word.span for word in text.written])
                tags = [tags[aligned.start] for aligned in own]
            tagged.append(split._replace(tags=tags))
        return self.normaliser.apply(tagged, self.options, batch.decisions.readings)

    def _project(self, batch: NormalisedBatch, cache: PassageCache, years: Sequence[int | None]) -> list[Projected]:
        """Semantic fields are added if there are `years`."""
        substitutes = Substitutes(batch.decisions, self.normaliser.normaliser, self._substitutes, guess=self.guess)
        texts = [Projected(words, bool(years)) for words in source_tokens(batch, substitutes)]
        every = [(number, words) for number, text in enumerate(texts) for words in passages(text.written)]
        for first in tracked(range(0, len(every), PASSAGES_IN_A_STEP), "Tagging"):
            step = every[first : first + PASSAGES_IN_A_STEP]
            new = list(dict.fromkeys(words for _, words in step if words not in cache))
            cache.update(zip(new, self.pipeline.read(new), strict=True))
            for number, words in step:
                tokens, alignment = cache[words]
                texts[number].add(self._semantic_tagger.tag(tokens, years[number]) if years else tokens, alignment)
            if not self.rules_test_tags:
                cache.clear()
        return texts

    def __getstate__(self) -> dict[str, Any]:
        """For spaCy's worker processes, which make their own semantic tagger."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def state(self) -> dict[str, Any]:
        """Without a plug-in normaliser, which is found again by its name."""
        model = None if self.normaliser.is_plug_in else self.normaliser.to_bytes()
        others = {"wishes": to_tree(self.options), "guess": self.guess, "senses": self.senses}  # as pipelines store it
        return {"model": model, "pipeline": self.pipeline.state(), **others}

    @classmethod
    def from_state(cls, state: dict[str, Any], plug_in: str) -> "HistoricalTagger":
        normaliser, pipeline = load_normaliser(state["model"] or plug_in), ModernPipeline.from_state(state["pipeline"])
        senses = [Sense(*sense) for sense in state["senses"]]
        return cls(normaliser, pipeline, from_tree(NormaliserOptions, state["wishes"]), state["guess"], senses)


def _semantic_tagger_class() -> "type[SemanticTagger]":
    try:
        from varkit.historical.usas import SemanticTagger
    except ImportError as error:
        raise UsageError(f"Semantic fields need pymusas ({error}). Run `pip install 'varkit[usas]'`.") from None
    return SemanticTagger


def _check_language(normaliser: NormaliserModel, pipeline: ModernPipeline) -> None:
    """A normaliser does not state its language, but its word list shows it."""
    if normaliser.is_plug_in or len(pipeline.stop_words) < MIN_STOP_WORDS:
        return
    vocabulary = normaliser.trained.vocabulary
    ranks = np.argsort(-vocabulary.commonness.astype(int), kind="stable")
    if len(ranks) < MIN_VOCABULARY or vocabulary.commonness[ranks[COMMONEST]] == vocabulary.commonness[ranks[0]]:
        return
    words = picked(vocabulary.index.words, ranks[:COMMONEST])
    if len(pipeline.stop_words.intersection(words)) < FEW_SHARED * COMMONEST:
        raise InputError(
            f"The pipeline {pipeline.name} is for another language ({pipeline.language}) than the normaliser, whose "
            f"commonest words are {', '.join(words[:4])}. Give --modern a pipeline for the normaliser's language."
        )


def default_year(date: str | int | None, *, has_lexicons: bool) -> int | None:
    if date is None:
        return None
    if not has_lexicons:
        raise UsageError("--date chooses among the periods of semantic lexicons. Give --semantic, or leave it out.")
    try:
        parsed = parse_date(str(date))
    except InputError as error:
        raise UsageError(f"--date: {error}") from None
    return parsed.year if parsed else None


def tag_documents(
    documents: Sequence[Document], tagger: HistoricalTagger, year: int | None, *, tokenised: bool, separate: bool
) -> list[Tagged]:
    """`year` is that of the documents without a date. A date that spans years counts as its middle."""
    has_periods = any(sense.first is not None for sense in tagger.senses)
    if undated := [one.id for one in documents if has_periods and not one.date and year is None]:
        notes.warning(f"No date for {some(undated)}, so no senses of a period apply. Give --date, or metadata.")
    results, batches = [], list(in_batches(documents, BATCH_CHARACTERS))
    for batch in tracked(batches, "Texts") if len(batches) > 1 else batches:
        splits = [Split.of(document, tokenised=tokenised) for document in batch]
        years = [document.date.year if has_periods and document.date else year for document in batch]
        texts = tagger.tag(splits if separate else [split._replace(joinable=False) for split in splits], years)
        results += [Tagged(document, text, 0) for document, text in zip(batch, texts, strict=True)]
    return results
