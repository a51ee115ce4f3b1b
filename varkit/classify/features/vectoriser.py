"""From texts to a matrix of features, in any mix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.classify.features.sets import (
    AnnotationGrams,
    FeatureSet,
    FormTable,
    KeyGrams,
    LetterGrams,
    WholeWords,
    WordGrams,
)
from varkit.classify.features.spelling import SpellingChoices
from varkit.corpus.stream import WordStream
from varkit.corpus.texts import Texts
from varkit.engine.variants.corpus_rules import CorpusRules, is_lemmatised
from varkit.engine.variants.keys import key_rules, skeleton_rules
from varkit.engine.variants.rules import Rule
from varkit.engine.variants.transcription import Transcription
from varkit.errors import InputError, UsageError, require_choice
from varkit.learn.estimator import Estimator, sklearn_tags
from varkit.learn.matrices import half_precision, in_threads, scale_rows, tf_idf, with_values
from varkit.progress import tracked, working
from varkit.storage.records import stored_as

DEFAULT_FEATURES = ("ngrams", "words", "phrases")
FEATURES = (*DEFAULT_FEATURES, "trigrams", "variants", "rules", "spelling", "style", "lemmas", "tags")
MIXES = {"default": DEFAULT_FEATURES, "exact": ("ngrams", "words")}
WEIGHTINGS = ("tf-idf", "thesis", "counts", "root")
MOST_FITTED_TEXTS = 6000  # a larger corpus chooses its features on a sample
TEXTS_AT_ONCE = 4000


def feature_names(names: str | Sequence[str]) -> list[str]:
    given = (names if isinstance(names, str) else ",".join(names)).replace("+", " ").replace(",", " ").split()
    expanded = [part for name in given for part in MIXES.get(name, [name])]
    for name in expanded or [""]:
        require_choice("features", name, (*FEATURES, *MIXES))
    return list(dict.fromkeys(expanded))


@stored_as(idf_="rarity_")
@dataclass(eq=False, repr=False)
class Features(Estimator):
    """A text vectoriser: from strings or documents to a sparse matrix of (texts, features).

    The weighting `thesis` gives relative frequencies, and 0 or 1 for variants and rules; `root` their square
    roots, and `counts` plain counts. `rules` is a table that limits the rule features, as rows of source,
    target and context. `damped` gives a homograph's rules the weight of its share of the form. `transcription` is the
    table of letters that editors treat differently: a file, `none`, or by default rules/transcription.tsv.
    """

    names: str | Sequence[str] = "default"
    weighting: str = "tf-idf"
    rules: Sequence[Sequence[str]] | None = None
    name_tags: Sequence[str] = ()
    damped: bool = True
    transcription: Any = None
    transcription_: Transcription = field(init=False)
    sets_: list[FeatureSet] = field(init=False)
    bounds_: list[int] = field(init=False)  # the columns at which the sets start and end
    idf_: Floats = field(init=False)

    def fit(self, X: Texts | WordStream, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Texts | WordStream, y: Any = None) -> sparse.csr_array:
        require_choice("weighting", self.weighting, WEIGHTINGS)
        stream = WordStream.of(X)
        if len(stream) > MOST_FITTED_TEXTS:
            sample = np.random.default_rng(0).choice(len(stream), MOST_FITTED_TEXTS, replace=False)
            return self.fit(stream.select(np.sort(sample))).transform(stream)
        self.transcription_ = Transcription.read(self.transcription)
        self.sets_, plain = self._sets(stream), self.transcription_.plain_stream(stream)
        with working("Choosing features"):
            counts = in_threads(lambda kind: kind.fit_counts(plain), self.sets_, stream.lengths.sum())
        self.bounds_ = np.cumsum([0, *(matrix.shape[1] for matrix in counts)]).tolist()
        if not any(matrix.nnz for matrix in counts):
            raise InputError(
                f"The texts share no features of the kind {self.names}. Add texts, or choose other --features."
            )
        idf = [kind.idf(matrix) for kind, matrix in zip(self.sets_, counts, strict=True)]
        self.idf_ = half_precision(np.concatenate(idf))
        return self._apply_weights(counts)

    def transform(self, X: Texts | WordStream) -> sparse.csr_array:
        self._require_fitted()
        stream = WordStream.of(X)
        if len(stream) > TEXTS_AT_ONCE:
            batches = np.array_split(np.arange(len(stream)), -(-len(stream) // TEXTS_AT_ONCE))
            parts = [self.transform(stream.select(rows)) for rows in tracked(batches, "Counting features")]
            return sparse.vstack(parts)
        plain = self.transcription_.plain_stream(stream)
        return self._apply_weights(in_threads(lambda kind: kind.counts(plain), self.sets_, stream.lengths.sum()))

    def credit_words(self, stream: WordStream, credits: Sequence[sparse.csr_array]) -> list[sparse.csr_array]:
        """Shares each matrix of (texts, features) out among the words that hold them, as (texts, word types)."""
        plain, plain_type = self.transcription_.plain_stream(stream), np.zeros(len(stream.types), np.intp)
        plain_type[stream.ids] = plain.ids
        holders = sparse.hstack([kind.by_type(plain) for kind in self.sets_], format="csr")[plain_type]
        counts, totals = stream.counts, stream.counts @ holders
        words = holders[counts.indices]  # a row for each word of each text
        shares, scratch = np.zeros((len(credits), words.nnz), np.float32), np.zeros(holders.shape[1], np.float32)

        def gather(matrix: sparse.csr_array, row: int, features: Indices) -> Floats:
            cells = slice(*matrix.indptr[row : row + 2])
            columns = matrix.indices[cells].astype(np.intp)
            scratch[columns] = matrix.data[cells]
            values = scratch[features]
            scratch[columns] = 0
            return values

        for row, (start, end) in enumerate(pairwise(words.indptr[counts.indptr])):
            features = words.indices[start:end].astype(np.intp)
            parts = words.data[start:end] / gather(totals, row, features)
            shares[:, start:end] = [parts * gather(credit, row, features) for credit in credits]
        return [with_values(counts, counts.data * with_values(words, share).sum(axis=1)) for share in shares]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Each column's kind and number, such as `lettergrams17`. The letters themselves are kept only as hashes."""
        self._require_fitted()
        kinds = zip(self.sets_, pairwise(self.bounds_), strict=True)
        return np.array([f"{type(kind).__name__.lower()}{n}" for kind, ends in kinds for n in range(*ends)], object)

    def __sklearn_tags__(self) -> Any:
        return sklearn_tags("transformer", on_texts=True)

    def _sets(self, stream: WordStream) -> list[FeatureSet]:
        names = feature_names(self.names)
        if self.rules is not None and "rules" not in names:
            raise UsageError("A rule table has effect only on rule features. Add rules to --features.")
        table = None if self.rules is None else [Rule(*rule) for rule in self.rules]
        key, skeleton = key_rules("spelling-key"), skeleton_rules()

        @cache
        def engine() -> CorpusRules:
            return CorpusRules(stream, by_lemma=is_lemmatised(stream.documents), name_tags=self.name_tags, table=table)

        def variants() -> list[str]:
            return self.transcription_.plain([form for found in engine().lists for form in found.forms])

        def rules() -> dict[str, Any]:
            """Forms that only editors tell apart have the rules of the first."""
            found = engine().rules_by_form(damped=self.damped)
            return dict(reversed([*zip(self.transcription_.plain([*found]), found.values(), strict=True)]))

        sets: dict[str, Callable[[], list[FeatureSet]]] = {
            "ngrams": lambda: [LetterGrams(1, (2, 3, 4, 5))],
            "words": lambda: [WholeWords(0.15)],
            "phrases": lambda: [WordGrams(0.15, 2), WordGrams(0.3, 2, skeleton), WordGrams(0.2, 3, skeleton)],
            "trigrams": lambda: [LetterGrams(1, (3,))],
            "variants": lambda: [FormTable().fill({form: {form: 1} for form in variants()})],
            "rules": lambda: [FormTable().fill(rules())],
            "spelling": lambda: [SpellingChoices(1, self.name_tags)],
            "style": lambda: [KeyGrams(1, key), KeyGrams(1, skeleton), KeyGrams(1, key, (4,))],
            "lemmas": lambda: [AnnotationGrams(patterns=["l"]), AnnotationGrams(0.5, patterns=["ll", "lll"])],
            "tags": lambda: [AnnotationGrams(0.5, patterns=["tt", "ttt", "lt", "tl"])],
        }
        return [kind for name in names for kind in sets[name]()]

    def _apply_weights(self, counts: list[sparse.csr_array]) -> sparse.csr_array:
        parts = []
        for kind, matrix, (start, end) in zip(self.sets_, counts, pairwise(self.bounds_), strict=True):
            if self.weighting == "tf-idf":
                parts.append(tf_idf(matrix, self.idf_[start:end], kind.weight))
            elif self.weighting == "counts":
                parts.append(matrix)
            elif isinstance(kind, FormTable | SpellingChoices):
                parts.append(with_values(matrix, np.minimum(matrix.data, 1)))
            else:
                part = scale_rows(matrix, 1000 / np.maximum(matrix.sum(axis=1), 1))
                parts.append(part.sqrt() if self.weighting == "root" else part)
        return sparse.hstack(parts, format="csr")
