"""The variant lists and rules of a whole corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from varkit.corpus.document import Document
from varkit.corpus.stream import WordStream
from varkit.engine.variants.grouping import lists_by_spelling
from varkit.engine.variants.lists import VariantList, lemmatised_words, lists_by_lemma, varying
from varkit.engine.variants.normal_forms import Derivation, derive
from varkit.engine.variants.rules import Rule
from varkit.engine.variants.word_classes import tag_classifier
from varkit.progress import working

# With fewer lemmatised documents, lists by lemma would miss most of what the corpus holds.
LEMMATISED_SHARE = 0.25
EXAMPLES = 3

# By rule: the pairs of normal form and variant that it applies in, and their lemmas.
_Applications = tuple[dict[Rule, Counter[tuple[str, str]]], dict[Rule, set[str]]]


@dataclass(frozen=True)
class RuleUse:
    """`examples` are pairs of normal form and variant. `alternatives` are the thesis's "(not: ...)"."""

    rule: Rule
    count: int
    words: int
    share: float | None  # of the times that a word in which the rule's source varies was written
    alternatives: tuple[str, ...]
    examples: tuple[tuple[str, str], ...]
    group: str = ""

    def example_text(self) -> str:
        return ", ".join(form if self.rule.keeps else f"{normal} → {form}" for normal, form in self.examples)

    def __str__(self) -> str:
        return f"{self.rule} (not: {'/'.join(self.alternatives)})" if self.alternatives else str(self.rule)


def is_lemmatised(documents: Sequence[Document]) -> bool:
    lemmatised = sum(len(document.text) for document in documents if document.has_lemmas)
    return lemmatised > LEMMATISED_SHARE * sum(len(document.text) for document in documents)


def _occasions(found: dict[Rule, Counter[tuple[str, str]]]) -> Counter[str]:
    """How often the rules of each cluster apply, and under "" all rules."""
    occasions: Counter[str] = Counter()
    for rule, pairs in found.items():
        occasions.update(dict.fromkeys(("", rule.source if rule.target else ""), pairs.total()))
    return occasions


class CorpusRules:
    """Lists come from lemmas and tags if `by_lemma`, and otherwise from the spellings alone."""

    def __init__(
        self,
        corpus: Sequence[Document] | WordStream,
        *,
        by_lemma: bool,
        name_tags: Sequence[str] = (),
        min_count: int = 2,
        table: Sequence[Rule] | None = None,
    ) -> None:
        self.by_lemma, self.min_count, self.table = by_lemma, min_count, table
        if by_lemma:
            documents = corpus.documents if isinstance(corpus, WordStream) else corpus
            self.all_lists = lists_by_lemma(documents, tag_classifier(name_tags))
        else:
            with working("Grouping variants"):
                self.all_lists = lists_by_spelling(WordStream.of(corpus), min_count, table or ())
        self.lists = varying((v for v in self.all_lists if v.word_class != "name"), min_count)

    @cached_property
    def derivations(self) -> list[Derivation]:
        # Roman numerals differ in notation, not in spelling, and foreign words in language.
        return [derive(variants, self.table) for variants in self.lists if variants.word_class == "word"]

    @cached_property
    def form_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for variants in self.all_lists:
            counts.update(variants.forms)
        return counts

    def rules_by_form(self, *, damped: bool) -> dict[str, dict[Rule, float]]:
        """A form has the rules of all the words it can be: each in full, or by that word's share of the form."""
        weights: dict[str, dict[Rule, float]] = defaultdict(dict)
        for derivation in self.derivations:
            for form, rules in derivation.rules.items():
                share = derivation.variants.forms[form] / self.form_counts[form]
                for rule in dict.fromkeys(rules):
                    weights[form][rule] = weights[form].get(rule, 0) + share if damped else 1
        return weights

    def uses(self, documents: Iterable[Document] | None = None, group: str = "", min_words: int = 1) -> list[RuleUse]:
        """How often each rule applies in some of the documents, or in all that the lists came from.

        `min_words` and the alternatives go by the whole corpus, so that the parts of it can be compared.
        """
        found, lemmas = self._overall if documents is None else self._applications(self._tokens(list(documents)))
        overall, overall_lemmas = self._overall
        kept = {rule for rule, words in overall_lemmas.items() if len(words) >= min_words}
        alternatives: dict[str, list[str]] = defaultdict(list)
        for rule in sorted(kept, key=lambda rule: (-overall[rule].total(), rule)):
            if rule.target and not rule.keeps:
                alternatives[rule.source].append(rule.target)
        occasions, all_occasions = _occasions(found), _occasions(overall)
        uses = [
            RuleUse(
                rule,
                pairs.total(),
                len(lemmas[rule]),
                pairs.total() / occasions[rule.source] if rule.source and rule.target else None,
                tuple(alternatives[rule.source]) if rule.keeps else (),
                tuple(pair for pair, _ in pairs.most_common(EXAMPLES)),
                group,
            )
            for rule, pairs in found.items()
            if rule in kept and (alternatives[rule.source] or not rule.keeps)
        ]

        def changes(use: RuleUse) -> int:
            """A rule that keeps a cluster ranks with its alternatives, just above the commonest."""
            return occasions[use.rule.source] - use.count if use.rule.keeps else use.count

        def residual(use: RuleUse) -> float:
            """The Pearson residual of a rule's count in the part, against the rate in the whole corpus."""
            source = use.rule.source if use.share is not None else ""
            expected = overall[use.rule].total() * occasions[source] / all_occasions[source]
            return float((use.count - expected) / (expected + 1) ** 0.5)

        rank = changes if documents is None else residual
        return sorted(uses, key=lambda use: (-rank(use), not use.rule.keeps, use.rule))

    @cached_property
    def _overall(self) -> _Applications:
        return self._applications(None)

    def _applications(self, counts: Counter[tuple[str, str, str]] | None) -> _Applications:
        found: dict[Rule, Counter[tuple[str, str]]] = defaultdict(Counter)
        lemmas: dict[Rule, set[str]] = defaultdict(set)
        for derivation in self.derivations:
            variants, normal = derivation.variants, "".join(derivation.normal)
            for form, rules in derivation.rules.items():
                count = variants.forms[form] if counts is None else counts[form, variants.lemma, variants.tag]
                for rule in rules if count else ():
                    found[rule][form if rule.keeps else normal, form] += count
                    lemmas[rule].add(variants.lemma)
        return found, lemmas

    def _tokens(self, documents: list[Document]) -> Counter[tuple[str, str, str]]:
        """Tokens by form, lemma and tag. A token without a lemma is taken for its form's commonest word."""
        counts: Counter[tuple[str, str, str]] = Counter()
        for word, count in lemmatised_words(documents if self.by_lemma else []).items():
            counts[word.form, word.lemma, word.tag] += count
        plain = WordStream.of(d for d in documents if not (self.by_lemma and d.has_lemmas))
        for form, total in zip(plain.types, plain.counts.sum(axis=0).tolist(), strict=True):
            if variants := self.commonest_word.get(form):
                counts[form, variants.lemma, variants.tag] += int(total)
        return counts

    @cached_property
    def commonest_word(self) -> dict[str, VariantList]:
        commonest: dict[str, VariantList] = {}
        for variants in self.all_lists:
            for form, count in variants.forms.items():
                if form not in commonest or count > commonest[form].forms[form]:
                    commonest[form] = variants
        return commonest
