"""Variant lists and rewrite rules of a corpus."""

from collections.abc import Sequence

from varkit.batch.tagging import with_lemmas
from varkit.corpus.labels import field_name
from varkit.engine.variants.lists import Variation, varying
from varkit.engine.variants.tables import RuleSource, RuleTable, VariantReport, _engine, _split, rule_list
from varkit.errors import UsageError, counted, some
from varkit.formats.arguments import Source, as_corpus
from varkit.models.tagger import TaggerSource
from varkit.progress import notes, tracked


def variants(
    corpus: Source,
    *,
    groups: str = "auto",
    name_tags: Sequence[str] = (),
    min_count: int = 2,
    names: bool = False,
    tagger: TaggerSource | None = None,
) -> VariantReport:
    """The spellings of each word that occur `min_count` times, or with `names` those of each name."""
    engine = _engine(list(with_lemmas(as_corpus(corpus, metadata=False), tagger)), groups, name_tags, min_count, None)
    named = [found for found in engine.all_lists if found.word_class == "name"]
    others = [found for found in engine.all_lists if found.word_class != "name"]
    summary = {kind: Variation.of(lists) for kind, lists in (("names", named), ("other words", others)) if lists}
    return VariantReport(varying(named, min_count) if names else engine.lists, summary, engine.by_lemma)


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
) -> RuleTable:
    """Rewrite rules from normal forms to variants, that hold in `min_words` words of the corpus.

    `by` is a field, or `period`, `decade` or `century`. With `table`, only its rules are counted.
    """
    documents = list(with_lemmas(as_corpus(corpus, metadata=by is not None), tagger))
    by = by and field_name(by)
    if period_years is not None and (period_years < 1 or by not in ("period", "date")):
        raise UsageError("The length of a period must be a year or more, and goes with --by period.")
    parts = _split(documents, by, period_years) if by else {}
    engine = _engine(documents, groups, name_tags, min_count, rule_list(table))
    if by:
        uses = [use for name in tracked(list(parts), "Counting") for use in engine.uses(parts[name], name, min_words)]
    else:
        uses = engine.uses(min_words=min_words)
    if idle := [str(rule) for rule in sorted({*(engine.table or ())} - {use.rule for use in uses}) if not rule.keeps]:
        notes.info(f"{counted(len(idle), 'rule')} of the table applied nowhere: {some(idle)}.")
    return RuleTable(uses, by, engine.by_lemma)
