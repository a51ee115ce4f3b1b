"""Variant lists: all the ways in which one inflected word is written (Van Uytvanck 2007, 5.1.3)."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import fold, is_word

Pair = tuple[str, str]


@dataclass(frozen=True)
class VariantList:
    """`forms` has the commonest first. In a corpus without lemmas, that form is the `lemma`."""

    lemma: str
    tag: str
    forms: Mapping[str, int]
    word_class: str = "word"

    def __post_init__(self) -> None:
        object.__setattr__(self, "forms", dict(sorted(self.forms.items(), key=lambda item: (-item[1], item[0]))))

    @property
    def key(self) -> tuple[str, str, str]:
        return self.lemma, self.tag, self.word_class

    @property
    def tokens(self) -> int:
        return sum(self.forms.values())

    @property
    def commonest(self) -> str:
        return next(iter(self.forms))

    @property
    def commonest_share(self) -> float:
        return self.forms[self.commonest] / self.tokens

    @property
    def entropy(self) -> float:
        """In bits: 0 for one spelling, 1 for two that are used equally."""
        tokens = self.tokens
        return sum(count / tokens * math.log2(tokens / count) for count in self.forms.values())


@dataclass(frozen=True)
class Variation:
    """How much a class of words varies."""

    words: int
    tokens: int
    forms_per_word: float
    commonest_share: float
    entropy: float

    @classmethod
    def of(cls, lists: Sequence[VariantList]) -> "Variation":
        """The share and the entropy are means over tokens."""
        tokens = sum(variants.tokens for variants in lists)
        return cls(
            len(lists),
            tokens,
            sum(len(variants.forms) for variants in lists) / len(lists),
            sum(variants.forms[variants.commonest] for variants in lists) / tokens,
            sum(variants.entropy * variants.tokens for variants in lists) / tokens,
        )


def lemmatised_words(documents: Iterable[Document]) -> Counter[Word]:
    """The words that can stand in a variant list, with their forms folded."""
    written = Counter(word for document in documents for word in document.words)
    words: Counter[Word] = Counter()
    for word, count in written.items():
        # ReN gives a word without a lemma `--`, and a word in two parts is no variant of its halves.
        if word.lemma.strip("-?") and not word.is_part and is_word(word.form):
            words[Word(fold(word.form), word.tag, fold(word.lemma), word.universal_tag)] += count
    return words


def lists_by_lemma(documents: Iterable[Document], word_class: Callable[[str], str]) -> list[VariantList]:
    """A list for every lemma and tag, also for names and for words with one spelling."""
    forms: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for word, count in lemmatised_words(documents).items():
        kind = "name" if word_class(word.universal_tag) == "name" else word_class(word.tag)
        forms[word.lemma, word.tag, kind][word.form] += count
    return [VariantList(lemma, tag, counts, kind) for (lemma, tag, kind), counts in forms.items()]


def varying(lists: Iterable[VariantList], min_count: int = 2) -> list[VariantList]:
    """Without rare forms, and without the words that then have one form left. Commonest word first."""
    kept = []
    for variants in lists:
        forms = {form: count for form, count in variants.forms.items() if count >= min_count}
        if len(forms) > 1:
            kept.append(VariantList(variants.lemma, variants.tag, forms, variants.word_class))
    return sorted(kept, key=lambda variants: (-variants.tokens, variants.lemma, variants.tag))
