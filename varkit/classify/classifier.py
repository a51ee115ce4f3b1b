"""From texts to verdicts: a vectoriser, the checks on unlike text, a verifier for each label, and a dater."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.classify import inference, shifts
from varkit.classify.attestations import AttestationIndex
from varkit.classify.dater import UNIFORM, Dater
from varkit.classify.domain import Domain
from varkit.classify.encoding import Encoded, EncodedCorpus
from varkit.classify.features.vectoriser import DEFAULT_FEATURES, Features
from varkit.classify.grouping import Grouping, grouping
from varkit.classify.inference import Inference
from varkit.classify.masking import MASKS, Masker
from varkit.classify.methods import catalogue as methods
from varkit.classify.misreadings import Mended, Misreadings
from varkit.classify.question import Question, mask_names
from varkit.classify.shifts import MIN_WORDS
from varkit.classify.targets import Targets, target_fields
from varkit.classify.typicality import Novelty, Typicality
from varkit.classify.verdicts import Unread, Verdict
from varkit.classify.verifier import Verifier
from varkit.classify.views import FORMS, NAMES, OPENING, SIGNS, SPELLING, AuxiliaryViews
from varkit.classify.word_keys import WordKeys
from varkit.corpus.document import Document, Word
from varkit.corpus.stream import WordStream
from varkit.corpus.texts import Texts, as_documents
from varkit.engine.variants.transcription import Transcription
from varkit.errors import InputError, UsageError
from varkit.learn.estimator import Estimator, as_targets, default_score, sklearn_tags
from varkit.progress import tracked
from varkit.storage.records import stored_as

TEXTS_AT_ONCE = 1000
MOST_TEXTS_FOR_OPENINGS = 1500  # a larger corpus gains next to nothing by that view
MOST_TEXTS_FOR_ENDS = 2000


@stored_as(attestations_="atlas_")
@dataclass(eq=False, repr=False)
class Classifier(Estimator):
    """A text pipeline. `fit(texts, y)` learns the labels in `y`, or with `labels="date"` its years.

    `fit(documents)` learns the fields in `labels` from the metadata, by default place and date, and `predict` then
    gives verdicts. `mask` names what is never read: by default nothing, but names and numerals for a writer.
    See `Features` and `Verifier` for the other parameters.
    """

    labels: Sequence[str] = ()
    features: str | Sequence[str] | None = None
    method: str | None = None
    rules: Sequence[Sequence[str]] | None = None
    name_tags: Sequence[str] = ()
    reject_unseen: float | None = None
    transcription: Any = None
    mask: str | Sequence[str] | None = None
    features_: Features = field(init=False)
    domain_: Domain = field(init=False)
    masker_: Masker | None = field(init=False)
    misreadings_: Misreadings | None = field(init=False)
    typicality_: Typicality | None = field(init=False)
    verifiers_: dict[str, Verifier] = field(init=False)
    dater_: Dater | None = field(init=False)
    attestations_: AttestationIndex | None = field(init=False)
    views_: AuxiliaryViews | None = field(init=False)
    fingerprints_: list[str] = field(init=False)
    summary_: dict[str, Any] = field(init=False)
    _has_y = False  # no field, since a model file holds only what was learned from metadata

    def fit(self, X: Texts, y: Any = None, *, groups: Sequence[Hashable] | None = None) -> Self:
        """Texts with the same value in `groups` are held out together for calibration: see `grouping`."""
        stream, fields = WordStream.of(X), target_fields(self.labels)
        given = None if groups is None else Grouping(group_numbers(as_targets(groups, len(stream))), "group")
        if y is None:
            if not any(document.metadata for document in stream.documents):
                raise UsageError("The texts have no metadata to learn from. Give their labels: fit(texts, y).")
            return self.fit_targets(stream, Targets.of(stream.documents, fields), given)
        if len(fields) > 1:
            raise UsageError(f"y holds one label, but labels names {' and '.join(fields)}. Leave out y, or labels.")
        name, values = next(iter(fields), "label"), as_targets(y, len(stream))
        self._fit(stream, Targets({}, values, None) if name == "date" else Targets({name: values}, None, None), given)
        self._has_y, self.attestations_ = True, None
        return self

    def fit_targets(
        self, stream: WordStream, targets: Targets, groups: Grouping | None, *, explainable: bool = True
    ) -> Self:
        if (stream.lengths >= MIN_WORDS).sum() < 2:
            raise InputError(f"The texts are too short to learn from: they need {MIN_WORDS} words or more.")
        self._fit(stream, targets, groups)
        self._has_y, plain = False, self.domain_.word_keys.plain(stream)
        self.attestations_ = AttestationIndex().fit(plain, targets) if explainable else None
        return self

    def _fit(self, stream: WordStream, targets: Targets, groups: Grouping | None) -> None:
        method, names, weighting = self.settings()
        # A text that is there twice, or its writer's other texts, would vouch for it from another fold.
        groups, self.fingerprints_ = groups or grouping(stream, targets.labels), stream.fingerprints()
        word_keys = WordKeys.from_tables(Transcription.read(self.transcription))
        self.domain_ = Domain(word_keys).fit(stream, groups.numbers)
        self.masker_ = Masker(word_keys, self.name_tags).fit(stream)
        self.misreadings_ = Misreadings(word_keys).fit(stream, groups.numbers)
        self.typicality_ = Typicality(word_keys).fit(stream, groups.numbers)
        read = self.masker_.masked(stream, self.masks())
        self.features_ = Features(
            names, weighting, self.rules, self.name_tags, transcription=word_keys.transcription.rules
        )
        corpus = EncodedCorpus(
            self.features_.fit_transform(read),
            groups.numbers.tolist(),
            targets.strata(),
            partial(self._excerpts, stream),
            partial(_novelty_without, word_keys, stream, groups.numbers),
        )
        self.views_ = None
        if views := self._views(len(stream)):
            self.views_ = AuxiliaryViews().fit(views, read, self.features_, self.masker_, targets, corpus)
        bounds, places = self.features_.bounds_, targets.labels.get("place")
        self.verifiers_ = {
            name: Verifier(method, bounds, self.reject_unseen).fit(
                corpus, values, positions=targets.positions if name == "place" else None, strict=names == ["spelling"]
            )
            for name, values in targets.labels.items()
        }
        self.dater_ = (
            Dater(method, bounds, UNIFORM).fit(corpus, targets.years, places=places) if targets.years else None
        )
        years = [year for year in targets.years or () if year is not None]
        self.summary_ = {
            "documents": len(stream),
            "words": len(stream.ids),
            "labels": {name: verifier.by_label(verifier.sizes_) for name, verifier in self.verifiers_.items()},
            "years": [min(years), max(years)] if years else None,
            "held_out_by": groups.field,
        }

    def _views(self, texts: int) -> list[str]:
        """A method or features that the user has chosen must stay all that the model reads."""
        method, names, _ = self.settings()
        usual = methods.settings(target_fields(self.labels), None, None)
        if names == ["spelling"] and method == methods.DEFAULT_METHOD:
            return [FORMS, SIGNS]
        if method == methods.DEFAULT_METHOD and {*names} >= {*DEFAULT_FEATURES}:
            content = [OPENING] * (texts <= MOST_TEXTS_FOR_OPENINGS) + [NAMES] * ("names" not in self.masks())
            return [*content, SPELLING, FORMS, SIGNS]
        # An author's spelling is his copyist's.
        return [FORMS, SIGNS] if method == usual.method == "likelihood" and {*names} >= {*usual.features} else []

    def _excerpts(self, stream: WordStream, rows: Indices) -> Encoded:
        """For calibration, texts as unknown ones come: half of them without their dating clause; then as fragments;
        and then in turn with misread letters and with masked names."""
        assert self.masker_
        is_odd, is_cut = np.arange(len(rows)) % 2 == 1, np.arange(len(rows)) % 4 < 2
        bodies = stream.select(rows, lengths=np.where(is_cut, shifts.body_lengths(stream)[rows], stream.lengths[rows]))
        misread = shifts.misread(bodies, shifts.MISREAD_LETTERS * is_odd)
        mended = self._mend(bodies.followed_by(shifts.fragments(bodies)).followed_by(misread))
        masked = np.append(np.zeros(2 * len(rows), bool), ~is_odd)[mended.stream.rows]
        hidden = masked & (self.masker_.names(mended.stream) | self.masker_.numerals(mended.stream))
        return self._encode(mended, self.masker_.masked(mended.stream.only(~hidden), self.masks()), held_out=True)

    @property
    def classes_(self) -> NDArray[Any]:
        """Like `predict_proba` and `score`, of the first label if there are several."""
        return self._verifier().classes_

    def predict(self, X: Texts) -> Any:
        """A label or year for every text, even out of domain. Without a `y` in `fit`, the `verdicts`."""
        return self._predict(X) if self._has_y else self.verdicts(X)

    def predict_proba(self, X: Texts) -> Floats:
        """(texts, classes)"""
        verifier = self._verifier()
        return np.concatenate([verifier.infer(self._read(batch)[2]).closed_set for batch in self._batches(X)])

    def score(self, X: Texts, y: Any) -> float:
        """Accuracy, or R² for years."""
        return default_score(self._predict(X), y, regression=not self.verifiers_)

    def verdicts(self, X: Texts, question: Question | None = None) -> list[Verdict]:
        return [v for batch in self._batches(X) if len(batch) for v in self.verdicts_of(self.infer(batch, question))]

    def __sklearn_tags__(self) -> Any:
        return sklearn_tags("regressor" if target_fields(self.labels) == ["date"] else "classifier", on_texts=True)

    def _verifier(self) -> Verifier:
        self._require_fitted()
        if not self.verifiers_:
            raise AttributeError("This Classifier has learned only years, so it has no classes.")
        return next(iter(self.verifiers_.values()))

    def _predict(self, X: Texts) -> NDArray[Any]:
        self._require_fitted()
        if self.dater_ and not self.verifiers_:
            return np.concatenate([self.dater_.infer(self._read(batch)[2]).years for batch in self._batches(X)])
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _batches(self, X: Texts) -> Iterator[WordStream]:
        self._require_fitted()
        documents = list(as_documents(X))
        for start in tracked(range(0, len(documents) or 1, TEXTS_AT_ONCE), "Classifying"):
            yield WordStream.of(documents[start : start + TEXTS_AT_ONCE])

    def _mend(self, stream: WordStream) -> Mended:
        return self.misreadings_.mend(stream) if self.misreadings_ else Mended(stream, np.zeros(len(stream)))

    def _read(self, stream: WordStream, mask: Sequence[str] = ()) -> tuple[Mended, WordStream, Encoded]:
        mended, masks = self._mend(stream), {*self.masks(), *mask}
        if masks and not self.masker_:
            raise UsageError("This model is from varkit 0.1, and does not know its corpus's names. Train it again.")
        read = self.masker_.masked(mended.stream, masks) if self.masker_ else mended.stream
        return mended, read, self._encode(mended, read)

    def _encode(self, mended: Mended, read: WordStream, *, held_out: bool = False) -> Encoded:
        """How typical a text is goes by all its words, also those that are not `read`."""
        novelty = self.typicality_.novelty(*mended, held_out=held_out) if self.typicality_ else None
        views = self.views_.transform(read, self.masker_) if self.views_ else ({}, {})
        return Encoded(self.features_.transform(read), *views, novelty)

    def masks(self) -> list[str]:
        if self.mask is not None:
            return mask_names(self.mask)
        return list(MASKS) if {*target_fields(self.labels)} & (methods.SCRIBES | methods.AUTHORS) else []

    def settings(self) -> methods.MethodSettings:
        return methods.settings(target_fields(self.labels), self.method, self.features)

    def trained_on(self, stream: WordStream) -> list[str]:
        """The ids of the texts that are among the training texts."""
        known = set(self.fingerprints_)
        return [d.id for d, mark in zip(stream.documents, stream.fingerprints(), strict=True) if mark in known]

    def check(self) -> None:
        """Raises if the parts of a loaded model do not fit together."""
        self.infer(WordStream.of([Document.of_lines("", [[Word("text", "noun", "text")]])]))

    def infer(self, stream: WordStream, question: Question | None = None) -> Inference:
        question = question or Question()
        if question.reads_all and self.masks():
            raise UsageError(f"This model never read {' or '.join(self.masks())}. For that, train with --mask none.")
        stream = shifts.without_endings(stream, question.cut)
        mended, read, texts = self._read(stream, mask_names(question.mask))
        has_features = (np.diff(texts.X.indptr) > 0).tolist()
        refusals = [
            refusal or (None if any_read else "without any of the features that the model reads")
            for refusal, any_read in zip(self.domain_.refusals(*mended), has_features, strict=True)
        ]
        answered = has_features if question.anyway else [refusal is None for refusal in refusals]
        if texts.novelty:
            texts = texts._replace(novelty=texts.novelty.with_refused([refusal is not None for refusal in refusals]))
        labels = {name: verifier.infer(texts) for name, verifier in self.verifiers_.items()}
        for found in labels.values():
            found.accepted[[refusal is not None for refusal in refusals]] = False
        date = self.dater_.infer(texts, question.prior) if self.dater_ else None
        unread = Unread(mask_names([*self.masks(), *mask_names(question.mask)]), question.cut)
        return Inference(read, unread, stream.lengths, texts, refusals, answered, labels, date)

    def verdicts_of(self, found: Inference) -> Iterator[Verdict]:
        return inference.verdicts(found, self.features_, self.verifiers_, self.dater_)


def _novelty_without(keys: WordKeys, stream: WordStream, groups: Indices, kept: Mask) -> Callable[[Indices], Novelty]:
    rows = np.flatnonzero(kept)
    rows = rows[:: -(-len(rows) // MOST_TEXTS_FOR_ENDS)]
    typicality = Typicality(keys).fit(stream.select(rows), groups[rows])
    return lambda others: typicality.novelty(stream.select(others), np.zeros(len(others)))
