"""The tables of `varkit variants` and `varkit rules`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from varkit.corpus.document import Document
from varkit.corpus.groups import group_labels
from varkit.corpus.stream import WordStream
from varkit.engine.variants.corpus_rules import CorpusRules, RuleUse, is_lemmatised
from varkit.engine.variants.lists import VariantList, Variation
from varkit.engine.variants.rules import NOTHING, Rule, read_rules
from varkit.errors import InputError, counted, require_choice
from varkit.formats.arguments import report_read
from varkit.progress import notes
from varkit.storage.files import PathLike

GROUPINGS = ("auto", "lemmas", "spelling")
RuleSource = PathLike | Sequence[Rule]


@dataclass(frozen=True)
class VariantReport:
    """`lists` are the words that vary, commonest first. `summary` compares all names with all other words."""

    lists: list[VariantList]
    summary: dict[str, Variation]
    by_lemma: bool


@dataclass(frozen=True)
class RuleTable:
    """Commonest first, or for each value of the field `by` the most characteristic first."""

    uses: list[RuleUse]
    by: str | None
    by_lemma: bool

    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(use.rule for use in self.uses))

    def header(self) -> list[str]:
        return [
            *filter(None, [self.by]),
            "from",
            "to",
            "context",
            "count",
            "words",
            "share",
            "not",
            "examples",
        ]

    def rows(self) -> list[list[object]]:
        """As `read_rules` reads them back."""
        return [
            [
                *([use.group] if self.by else []),
                *(
                    use.rule.source or NOTHING,
                    use.rule.target or NOTHING,
                    use.rule.context,
                    use.count,
                    use.words,
                ),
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


def _engine(
    documents: list[Document], groups: str, name_tags: Sequence[str], min_count: int, table: list[Rule] | None
) -> CorpusRules:
    engine = corpus_rules(documents, groups, name_tags, min_count, table)
    if not engine.lists:
        notes.warning(
            f"No word has two spellings that each occur {counted(min_count, 'time')}. Add text, or lower --min-count."
        )
    return engine


def corpus_rules(
    texts: list[Document] | WordStream, groups: str, name_tags: Sequence[str], min_count: int, table: list[Rule] | None
) -> CorpusRules:
    require_choice("groups", groups, GROUPINGS)
    documents = texts.documents if isinstance(texts, WordStream) else texts
    lemmatised = [document for document in documents if document.has_lemmas]
    if groups == "spelling" or (groups == "auto" and not is_lemmatised(documents)):
        stream = WordStream.of(texts)
        report_read(len(documents), len(stream.ids))
        notes.info("Variants are grouped by spelling and context, not by lemma: expect some wrong ones.")
        engine = CorpusRules(stream, by_lemma=False, min_count=min_count, table=table)
    elif lemmatised:
        engine = CorpusRules(lemmatised, by_lemma=True, name_tags=name_tags, min_count=min_count, table=table)
        words = sum(found.tokens for found in engine.all_lists)
        notes.info(
            f"Read {counted(len(documents), 'document')}, {len(lemmatised):,} lemmatised: {counted(words, 'word')}."
        )
        if not any(found.word_class == "name" for found in engine.all_lists):
            notes.warning(
                "No word is tagged as a name, so none was left out. Say which tags mark names with --name-tags."
            )
    else:
        raise InputError("The corpus has no lemmas. Leave out --groups lemmas, to group the words by their spelling.")
    return engine


def _split(documents: list[Document], by: str, period_years: int | None) -> dict[str, list[Document]]:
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
