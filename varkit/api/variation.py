"""Variant lists and rewrite rules of a corpus."""

from collections.abc import Sequence

from varkit.batch.tagging import with_lemmas
from varkit.corpus.labels import field_name
from varkit.engine.variants.tables import (
    RuleSource,
    RuleTable,
    VariantReport,
    group_variants,
    rule_list,
    rule_table,
    split_corpus,
    variant_report,
)
from varkit.engine.variants.transcription import Transcription
from varkit.errors import UsageError
from varkit.formats.arguments import Source, as_corpus
from varkit.models.tagger import TaggerSource


def variants(
    corpus: Source,
    *,
    groups: str = "auto",
    name_tags: Sequence[str] = (),
    min_count: int = 2,
    names: bool = False,
    tagger: TaggerSource | None = None,
    transcription: RuleSource = "none",
) -> VariantReport:
    """The spellings of each word that occur `min_count` times, or with `names` those of each name.

    With a `transcription` table, a file or the packaged `transcription`, the corpus is read in its plain letters.
    """
    documents = list(with_lemmas(as_corpus(corpus, metadata=False), tagger))
    documents = Transcription.read(transcription).plain_documents(documents)
    return variant_report(group_variants(documents, groups, name_tags, min_count), names=names)


def rules(
    corpus: Source,
    *,
    by: str | None = None,
    period_years: int | None = None,
    table: RuleSource | None = None,
    groups: str = "auto",
    name_tags: Sequence[str] = (),
    min_count: int = 2,
    min_words: int = 1,
    tagger: TaggerSource | None = None,
    transcription: RuleSource = "none",
) -> RuleTable:
    """Rewrite rules from normal forms to variants, that hold in `min_words` words of the corpus.

    `by` is a field, or `period`, `decade` or `century`. With `table`, only its rules are counted.
    `transcription` is as for `variants`.
    """
    documents = list(with_lemmas(as_corpus(corpus, metadata=by is not None), tagger))
    documents = Transcription.read(transcription).plain_documents(documents)
    by = by and field_name(by)
    if period_years is not None and (period_years < 1 or by not in ("period", "date")):
        raise UsageError("The length of a period must be a year or more, and goes with --by period.")
    parts = split_corpus(documents, by, period_years) if by else {}
    return rule_table(group_variants(documents, groups, name_tags, min_count, rule_list(table)), by, parts, min_words)
