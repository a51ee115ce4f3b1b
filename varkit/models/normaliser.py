"""A normaliser as the API hands it out: from a file, a packaged model or a plug-in."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from varkit.corpus.document import Document
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.corpus.texts import Texts, one_text
from varkit.corpus.tokens import fold
from varkit.engine.generation.generator import Generator, with_modern_form
from varkit.engine.matching.known_variants import KnownVariants
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.matching.phonetic import VARD_SOUNDEX
from varkit.engine.variants.letters import FORMAT_3_VOWELS
from varkit.engine.variants.lists import Pair, VariantList
from varkit.engine.variants.rules import read_rules
from varkit.errors import UsageError
from varkit.formats.word_lists import Variant, read_variants
from varkit.models.base import Model, piped
from varkit.models.catalogue import find_model, packaged_name, resolve_plug_in
from varkit.normaliser.batch import NormalisedBatch
from varkit.normaliser.conventions import Conventions
from varkit.normaliser.decisions import WordDecisions
from varkit.normaliser.model import TrainedNormaliser
from varkit.normaliser.options import NormaliserOptions, read_options
from varkit.normaliser.readings import Normaliser, Readings
from varkit.normaliser.results import Normalised
from varkit.normaliser.word_rules import WordRule, read_word_rules
from varkit.progress import working
from varkit.storage.files import DATA, PathLike
from varkit.storage.model_file import damage_reported, misfit_reported, read_model
from varkit.storage.records import from_tree, to_tree

KIND = "normaliser"


@dataclass(frozen=True, repr=False)
class NormaliserModel(Model):
    """A normaliser with its manifest."""

    normaliser: Normaliser
    manifest: dict[str, Any]

    @property
    def trained(self) -> TrainedNormaliser:
        if not isinstance(self.normaliser, TrainedNormaliser):
            raise UsageError("A plug-in can only normalise and be evaluated. Give a varkit model.")
        return self.normaliser

    @property
    def is_plug_in(self) -> bool:
        return not isinstance(self.normaliser, TrainedNormaliser)

    def normalise(self, text: str, **arguments: Any) -> Normalised:
        """One text in memory, with the options of `pipe`."""
        return next(self.pipe([one_text(text)], **arguments))

    normalize = normalise

    def pipe(self, texts: Texts, *, tokenised: bool = False, **arguments: Any) -> Iterator[Normalised]:
        """A result for each text, in order. The options are those of `varkit.normalise`, up to `capitals`."""
        options = read_options(**arguments)

        def normalised(documents: list[Document]) -> Iterator[Normalised]:
            batch = self.apply([Split.of(document, tokenised=tokenised) for document in documents], options)
            return (Normalised(document, batch, number) for number, document in enumerate(documents))

        return piped(texts, normalised)

    def word_rules(self, options: NormaliserOptions) -> list[WordRule]:
        return options.word_rules + ([] if self.is_plug_in else self.trained.conventions.rules)

    @misfit_reported
    def apply(
        self, texts: Sequence[Split], options: NormaliserOptions, readings: Readings | None = None
    ) -> NormalisedBatch:
        """`readings` are those of an earlier batch of the same words."""
        passage, conventions = Passage(texts), Conventions() if self.is_plug_in else self.trained.conventions
        if options.modernise and not conventions.archaic:
            raise UsageError("This model has no list of archaic words to modernise. Train it with --archaic TABLE.")
        rules = options.letter_rules
        respelled = self.trained.vocabulary.respelled(passage.folded, rules) if rules else {}
        readings = readings or self.normaliser.read(passage)
        if not isinstance(readings, Readings):
            raise UsageError(f"A normaliser must return varkit.Readings.of(...); got a {type(readings).__name__}.")
        return NormalisedBatch(WordDecisions(passage, readings, conventions, options, respelled))

    def decide(self, form: str, word: str) -> None:
        """From now on read `form` as `word`, and shift the weights towards the methods that were for it."""
        if not (is_matchable(fold(form)) and is_matchable(fold(word))):
            raise UsageError(f"A decision takes two words of up to 40 letters; got {form[:50]!r} and {word[:50]!r}.")
        self.trained.decide(fold(form), fold(word))

    def variant_lists(self, words: Sequence[str] | None = None) -> list[VariantList]:
        """The attested spellings of these modern words, or of all that have any."""
        return self.trained.known.lists(self.trained.vocabulary.index, words)

    @property
    def generator(self) -> Generator:
        """Learned on first use, and from then on saved with the model."""
        if self.trained.generator is None:
            with working("Learning how spellings vary"):
                self.trained.generator = Generator.fit(list(map(with_modern_form, self.variant_lists())))
        return self.trained.generator

    def _state(self) -> dict[str, Any]:
        return to_tree(self.trained)


ModelSource = PathLike | NormaliserModel | Normaliser


def load_normaliser(model: ModelSource | bytes) -> NormaliserModel:
    """From a model file or its content, the name of a packaged model or of a plug-in, or a `Normaliser` itself."""
    model = resolve_plug_in(KIND, model, Normaliser, "read(passage)")
    if isinstance(model, NormaliserModel):
        return model
    if isinstance(model, Normaliser):
        return NormaliserModel(model, {"kind": KIND})
    return read_normaliser(model if isinstance(model, bytes) else find_model(model))


load_normalizer = load_normaliser


def read_normaliser(source: Path | bytes) -> NormaliserModel:
    manifest, state = read_model(source, KIND)
    with damage_reported(source):
        if manifest["format_version"] < 4:
            state["matcher"]["methods"]["vocabulary"]["sounds"] |= {"key": VARD_SOUNDEX, "vowels": FORMAT_3_VOWELS}
            if state["habits"]:
                state["habits"]["max_distance"] = None
        trained = from_tree(TrainedNormaliser, state)
        trained.check()
    if isinstance(source, Path) and (name := packaged_name(source)):
        trained = _with_editable_tables(trained, name, manifest)
    return NormaliserModel(trained, manifest)


def _with_editable_tables(trained: TrainedNormaliser, name: str, manifest: dict[str, Any]) -> TrainedNormaliser:
    """A packaged model follows its files in rules/ and lexicons/. Its own copy of an unedited list loads faster."""
    search = replace(trained.matcher.search, rules=read_rules(DATA / "rules" / f"{name}.tsv"))
    conventions = replace(trained.conventions, rules=read_word_rules(DATA / "rules" / f"{name}-context.tsv"))
    variant_list, archaic = packaged_lists(name)
    if checksum(variant_list) != manifest["training"]["lists"][variant_list.name]:
        pairs = pairs_of(read_variants(variant_list))
        added = pairs.keys() - search.known.pairs(search.vocabulary.index.words).keys()
        readings = Counter(form for form, _ in pairs)
        trained.matcher.decisions.update(pair for pair in added if readings[pair[0]] == 1)
        vocabulary = search.vocabulary.including({norm for _, norm in pairs})
        search = replace(search, vocabulary=vocabulary, known=KnownVariants.of(pairs, vocabulary.index))
    if checksum(archaic) != manifest["training"]["lists"][archaic.name]:
        conventions = replace(conventions, archaic={row.form: row.word for row in read_variants(archaic)})
    return replace(trained, matcher=replace(trained.matcher, search=search), conventions=conventions)


def packaged_lists(name: str) -> tuple[Path, Path]:
    return DATA / "lexicons" / f"{name}.tsv", DATA / "lexicons" / f"{name}-archaic.tsv"


def pairs_of(rows: Iterable[Variant]) -> Counter[Pair]:
    pairs: Counter[Pair] = Counter()
    for row in rows:
        if is_matchable(row.form) and is_matchable(fold(row.word)):
            pairs[row.form, fold(row.word)] += round(row.times)
    return pairs


def checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"))
