"""The tables of `varkit variants` and `varkit rules`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from varkit.corpus.document import Document
from varkit.corpus.groups import group_labels
from varkit.corpus.stream import WordStream
from varkit.engine.variants.corpus_rules import CorpusRules, RuleUse, is_lemmatised
from varkit.engine.variants.lists import VariantList, Variation, varying
from varkit.engine.variants.rules import NOTHING, Rule, read_rules
from varkit.errors import InputError, brief_repr, counted, require_choice, some
from varkit.formats.arguments import report_read
from varkit.progress import notes, tracked
from varkit.storage.files import PathLike

GROUPINGS = ("auto", "lemmas", "spelling")
RuleSource = PathLike | Sequence[Rule]


@dataclass(frozen=True)
class VariantReport:
    """`lists` are the words that vary, commonest first. `summary` compares all names with all other words."""

    lists: list[VariantList]
    summary: dict[str, Variation]
    by_lemma: bool
    __repr__ = brief_repr


@dataclass(frozen=True)
class RuleTable:
    """Commonest first, or for each value of the field `by` the most characteristic first."""

    uses: list[RuleUse]
    by: str | None
    by_lemma: bool
    __repr__ = brief_repr

    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(use.rule for use in self.uses))

    def header(self) -> list[str]:
        return [*filter(None, [self.by]), "from", "to", "context", "count", "words", "share", "not", "examples"]

    def rows(self) -> list[list[object]]:
        """As `read_rules` reads them back."""
        return [
            [
                *([use.group] if self.by else []),
                *(use.rule.source or NOTHING, use.rule.target or NOTHING, use.rule.context, use.count, use.words),
                "" if use.share is None else round(use.share, 3),
                "/".join(use.alternatives),
                use.example_text(),
            ]
            for use in self.uses
        ]


def rule_list(table: RuleSource | None) -> list[Rule] | None:
    if table is None:
        return None
    return list(table) if isinstance(table, Sequence) and not isinstance(table, str) else read_rules(table)


def variant_report(corpus: CorpusRules, *, names: bool) -> VariantReport:
    _warn_if_invariable(corpus)
    named = [found for found in corpus.all_lists if found.word_class == "name"]
    others = [found for found in corpus.all_lists if found.word_class != "name"]
    summary = {kind: Variation.of(lists) for kind, lists in (("names", named), ("other words", others)) if lists}
    return VariantReport(varying(named, corpus.min_count) if names else corpus.lists, summary, corpus.by_lemma)


def rule_table(corpus: CorpusRules, by: str | None, parts: dict[str, list[Document]], min_words: int) -> RuleTable:
    """`parts` are the documents with each value of the field `by`."""
    _warn_if_invariable(corpus)
    if by:
        uses = [use for name in tracked(list(parts), "Counting") for use in corpus.uses(parts[name], name, min_words)]
    else:
        uses = corpus.uses(min_words=min_words)
    if idle := [str(rule) for rule in sorted({*(corpus.table or ())} - {use.rule for use in uses}) if not rule.keeps]:
        notes.info(f"{counted(len(idle), 'rule')} of the table applied nowhere: {some(idle)}.")
    return RuleTable(uses, by, corpus.by_lemma)


def _warn_if_invariable(corpus: CorpusRules) -> None:
    if not corpus.lists:
        times = counted(corpus.min_count, "time")
        notes.warning(f"No word has two spellings that each occur {times}. Add text, or lower --min-count.")


def group_variants(
    texts: list[Document] | WordStream,
    groups: str,
    name_tags: Sequence[str],
    min_count: int = 2,
    table: list[Rule] | None = None,
) -> CorpusRules:
    """By lemma or by spelling, as `groups` says, with notes on what was read."""
    require_choice("groups", groups, GROUPINGS)
    documents = texts.documents if isinstance(texts, WordStream) else texts
    if groups == "spelling" or (groups == "auto" and not is_lemmatised(documents)):
        stream = WordStream.of(texts)
        report_read(len(documents), len(stream.ids))
        notes.info("Variants are grouped by spelling and context, not by lemma: expect some wrong ones.")
        return CorpusRules(stream, by_lemma=False, min_count=min_count, table=table)
    lemmatised = [document for document in documents if document.has_lemmas]
    if not lemmatised:
        raise InputError("The corpus has no lemmas. Leave out --groups lemmas, to group the words by their spelling.")
    corpus = CorpusRules(lemmatised, by_lemma=True, name_tags=name_tags, min_count=min_count, table=table)
    words = sum(found.tokens for found in corpus.all_lists)
    notes.info(f"Read {counted(len(documents), 'document')}, {len(lemmatised):,} lemmatised: {counted(words, 'word')}.")
    if not any(found.word_class == "name" for found in corpus.all_lists):
        notes.warning("No word is tagged as a name, so none was left out. Say which tags mark names with --name-tags.")
    return corpus


def split_corpus(documents: list[Document], by: str, period_years: int | None) -> dict[str, list[Document]]:
    parts: dict[str, list[Document]] = defaultdict(list)
    for label, document in zip(group_labels(documents, by, period_years), documents, strict=True):
        parts[label or ""].append(document)
    if unlabelled := parts.pop("", []):
        if not parts:
            raise InputError(f"No document has a {by}. Put a metadata.csv beside the texts, or choose another --by.")
        notes.info(
            f"{counted(len(unlabelled), 'document')} with no certain {by} shaped the rules, but are in no count."
        )
    return dict(sorted(parts.items()))
