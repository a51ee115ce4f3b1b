"""Further views of a text, beside the model's own features: its spelling alone, its opening and its names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from typing_extensions import Self

from varkit.classify.encoding import EncodedCorpus, Matrices
from varkit.classify.features.choices import Choices, FormChoices, SignChoices
from varkit.classify.features.vectoriser import Features
from varkit.classify.masking import MASKS, Masker
from varkit.classify.targets import Targets
from varkit.corpus.stream import WordStream
from varkit.errors import InputError
from varkit.learn.estimator import Estimator
from varkit.learn.training_set import TrainingSet
from varkit.storage.records import stored_as

OPENING, NAMES, SPELLING, FORMS, SIGNS = "opening", "names", "spelling", "forms", "signs"
OPENING_WORDS = 30  # where a charter's issuers name themselves, in their chancery's formula
_FEATURES = {OPENING: "exact", NAMES: "style", SPELLING: "spelling"}
_MOST_TEXTS = {OPENING: 1500, NAMES: 4000, SPELLING: 1500}
_CHOICES = {FORMS: FormChoices, SIGNS: SignChoices}


@stored_as("Views")
@dataclass(eq=False, repr=False)
class AuxiliaryViews(Estimator):
    features_: dict[str, Features] = field(init=False)
    choices_: dict[str, Choices] = field(init=False)

    def fit(
        self,
        names: Sequence[str],
        stream: WordStream,
        main: Features,
        masker: Masker,
        targets: Targets,
        into: EncodedCorpus,
    ) -> Self:
        """Adds those views to the corpus in which the texts have something in common.

        A regression is only a second opinion, and so learns from a sample of a large corpus.
        """
        self.features_, self.choices_, words = {}, {}, masker.masked(stream, MASKS)
        for name in (name for name in names if name in _FEATURES):
            rows = targets.sample(_MOST_TEXTS[name])
            sample = stream if len(rows) == len(stream) else stream.select(rows)
            features = Features(_FEATURES[name], name_tags=main.name_tags, transcription=main.transcription_.rules)
            with suppress(InputError):
                into.views[name] = TrainingSet.of_rows(
                    features.fit_transform(_part(name, sample, masker)), rows, len(stream)
                )
                self.features_[name] = features
        for name in (name for name in names if name in _CHOICES):
            choices = _CHOICES[name](masker.word_keys)
            if len(word_of_form := choices.fit(words)):
                self.choices_[name], into.choices[name] = choices, (choices.transform(stream), word_of_form)
        return self

    def transform(self, stream: WordStream, masker: Masker | None) -> tuple[Matrices, Matrices]:
        """Those for a ridge regression, and those of choices."""
        views = {name: features.transform(_part(name, stream, masker)) for name, features in self.features_.items()}
        return views, {name: choices.transform(stream) for name, choices in self.choices_.items()}


def _part(view: str, stream: WordStream, masker: Masker | None) -> WordStream:
    if view == NAMES and masker:
        return stream.only(masker.names(stream))
    return stream.openings(OPENING_WORDS) if view == OPENING else stream
