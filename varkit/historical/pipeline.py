"""A modern spaCy pipeline. Outside `varkit.spacy` and the server, only this module calls spaCy."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from sys import intern
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from typing_extensions import Self

from varkit.arrays import Array
from varkit.corpus.tokens import is_word
from varkit.errors import InputError, UsageError, some
from varkit.learn.softmax import softmax
from varkit.storage.files import PathLike

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# By factory. Another component may be somebody's own tagger, and may need any that come before it.
TAGGING = {"tok2vec", "transformer", "curated_transformer", "tagger", "morphologizer", "attribute_ruler"}
TAGGING |= {"lemmatizer", "trainable_lemmatizer"}
UNNEEDED = {"parser", "senter", "sentencizer", "ner", "entity_ruler", "entity_linker", "span_ruler", "span_finder"}
UNNEEDED |= {"spancat", "spancat_singlelabel", "textcat", "textcat_multilabel"}
PASSAGES_AT_ONCE = 16
MAX_LETTERS = 100  # of a word: the tokeniser's patterns are slow on more

Span = tuple[int, int]


class ModernToken(NamedTuple):
    """A token of the pipeline's. `probability` is what its tagger gives the tag, or 1 if it tells nothing."""

    text: str
    tag: str
    lemma: str
    upos: str
    probability: float
    semantic: str = ""


class TaggedPassage(NamedTuple):
    """`alignment` says which of the `tokens` belong to each word that the pipeline was given."""

    tokens: list[ModernToken]
    alignment: list[slice]


class ModernPipeline:
    def __init__(self, nlp: "Language") -> None:
        self.nlp, self.language, self.name = nlp, nlp.lang or "", f"{nlp.lang}_{nlp.meta['name']}"
        factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
        if not set(factories.values()) - UNNEEDED:
            raise self._no_tagger()
        self.unused = _unused(nlp, factories)
        self._tagger = next((name for name, factory in factories.items() if factory == "tagger"), None)

    @classmethod
    def load(cls, source: "PathLike | Language") -> Self:
        """From a package's name, a folder, or a pipeline in memory, which is not changed."""
        import spacy

        if isinstance(source, spacy.language.Language):
            return cls(source)
        if not isinstance(source, str | os.PathLike):
            raise UsageError(f"modern is a spaCy pipeline, its name or its folder; got a {type(source).__name__}.")
        name = os.fspath(source)
        installed = spacy.util.get_installed_models()
        if name not in installed and not os.path.isfile(f"{name}/config.cfg"):  # noqa: PTH113
            choices = f", or choose from {some(sorted(installed))}" * bool(installed)
            raise InputError(
                f"{name!r} is neither an installed spaCy pipeline nor the folder of one. "
                f"Install it with `python -m spacy download {name}`{choices}."
            )
        try:
            nlp = spacy.load(name)
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"spaCy cannot load {name} ({cause}). Install it again, with what it needs.") from error
        return cls(nlp)

    def state(self) -> dict[str, Any]:
        return {"config": self.nlp.config.to_str(), "content": self.nlp.to_bytes()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        from spacy.util import load_config_from_str, load_model_from_config

        return cls(load_model_from_config(load_config_from_str(state["config"])).from_bytes(state["content"]))

    @property
    def stop_words(self) -> set[str]:
        return self.nlp.Defaults.stop_words

    def read(self, passages: Sequence[Sequence[str]]) -> Iterator[TaggedPassage]:
        """Each of a passage's words may be several, with spaces between."""
        from spacy.tokens import Doc

        cut = {word: self._tokenise(word) for word in set(chain.from_iterable(passages))}
        for first in range(0, len(passages), PASSAGES_AT_ONCE):
            some_passages = [[cut[word] for word in words] for words in passages[first : first + PASSAGES_AT_ONCE]]
            given = [Doc(self.nlp.vocab, list(chain.from_iterable(words))) for words in some_passages]
            docs = list(self.nlp.pipe(given, disable=self.unused, batch_size=PASSAGES_AT_ONCE))
            for words, doc, probabilities in zip(some_passages, docs, self._tag_probabilities(docs), strict=True):
                yield self._align(words, doc, probabilities)

    def _tokenise(self, words: str) -> list[str]:
        """The tokeniser only splits what it was trained to see apart: *king 's*. It would also make *wo nt* of *wont*,
        and three tokens of *to-morrow*. Punctuation that clings to a given token is left out."""
        tokens = []
        for word in words[:MAX_LETTERS].split():
            parts = [] if word.replace("-", "").isalnum() else [token.text for token in self.nlp.make_doc(word)]
            parts = [part for part in parts if is_word(part) or (part == "'" and word.endswith("s'"))]
            tokens += parts or [word]
        return tokens or ["-"]

    def _align(self, words: list[list[str]], doc: "Doc", probabilities: list[float]) -> TaggedPassage:
        """By offset, since a component may merge tokens or split them."""
        # spaCy makes a new string each time, which adds up in a long text.
        strings = ((one.text, one.tag_ or one.pos_, one.lemma_, one.pos_ or "X") for one in doc)
        tokens = [
            ModernToken(intern(text), intern(tag), intern(lemma), intern(upos), probability)
            for (text, tag, lemma, upos), probability in zip(strings, probabilities, strict=True)
        ]
        if not any(token.tag for token in tokens):
            raise self._no_tagger()
        starts = list(accumulate((sum(map(len, parts)) + len(parts) for parts in words), initial=0))
        spans = [(start, end - 1) for start, end in pairwise(starts)]
        own = [(start, start + size) for start, size in doc.to_array(["IDX", "LENGTH"]).tolist()]
        if own[-1][1] != spans[-1][1]:
            raise InputError(f"The pipeline {self.name} changes the text that it is given. Use one that keeps it.")
        return TaggedPassage(tokens, overlaps(spans, own))

    def _tag_probabilities(self, docs: list["Doc"]) -> list[list[float]]:
        """The tagger's last layer again, over the vectors that are left in the documents."""
        if self._tagger is None:
            return [[1.0] * len(doc) for doc in docs]
        tagger: Any = self.nlp.get_pipe(self._tagger)
        columns = {label: column for column, label in enumerate(tagger.labels)}
        found = []
        for doc, scores in zip(docs, tagger.model.predict(docs), strict=True):
            rows = _probabilities(tagger.model.ops.to_numpy(scores))
            chosen = np.array([columns.get(token.tag_, -1) for token in doc])
            found.append(np.where(chosen >= 0, rows[np.arange(len(doc)), chosen], 1).tolist())
        return found

    def _no_tagger(self) -> InputError:
        return InputError(f"The pipeline {self.name} gives no tags. Use one with a tagger, such as en_core_web_sm.")


def _unused(nlp: "Language", factories: dict[str, str]) -> list[str]:
    unused: list[str] = []
    needs_parse = False
    for name, factory in reversed(factories.items()):
        if factory not in TAGGING | UNNEEDED:
            break
        if factory == "attribute_ruler":
            needs_parse |= any(map(_tags_by_parse, nlp.get_pipe(name).patterns))  # type: ignore[attr-defined]
        elif factory in UNNEEDED and not (needs_parse and factory == "parser"):
            unused.append(name)
    return unused


def _tags_by_parse(rule: dict[str, Any]) -> bool:
    """The English pipelines tell an auxiliary from a verb in this way."""
    tested = {key.upper() for pattern in rule["patterns"] for token in pattern for key in token}
    return "DEP" in tested and bool({"TAG", "POS", "LEMMA"} & {key.upper() for key in rule["attrs"]})


def _probabilities(scores: Array) -> Array:
    """Newer taggers leave out the softmax when they predict."""
    if scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-3):
        return scores
    return softmax(scores)


def overlaps(spans: Iterable[Span], others: Sequence[Span]) -> list[slice]:
    """For each span, the others that share a character with it. Those are in order, and do not overlap.

    `corpus.split.overlapping` only says whether there is any, but takes stretches in any order, and nested ones."""
    starts, ends = [start for start, _ in others], [end for _, end in others]
    return [slice(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]
