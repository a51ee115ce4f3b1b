"""`varkit variants` and `varkit rules`."""

from dataclasses import replace
from itertools import groupby, islice
from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import Output, more, readable_table
from varkit.cli.source import ReadingOptions
from varkit.progress import notes

SHOWN_ALTERNATIVES = 6


def variants(
    inputs: o.Inputs,
    grouping: o.GroupingOptions,
    out: Output,
    source: ReadingOptions,
    names: Annotated[bool, Option("--names", help="List the names instead of the other words.")] = False,
    min_count: o.MinCount = 2,
    transcription: o.PlainLetters = "none",
    top: o.Top = None,
) -> None:
    """List each word's spellings, and how much it varies."""
    corpus = source.read(inputs)
    out.protect([*corpus.files, grouping.tagger, transcription])
    report = varkit.variants(corpus, min_count=min_count, names=names, transcription=transcription, **o.given(grouping))
    lists = report.lists[: out.limit(top)]
    header = ["lemma", "tag", "tokens", "spellings", "entropy", "commonest_share", "forms"]
    rows = [[v.lemma, v.tag, v.tokens, len(v.forms), round(v.entropy, 3), round(v.commonest_share, 3)] for v in lists]
    forms = [", ".join(f"{form} {count}" for form, count in v.forms.items()) for v in lists]
    summary = readable_table(
        ["", "words", "tokens", "forms per word", "commonest form", "entropy"],
        [
            [kind, s.words, s.tokens, f"{s.forms_per_word:.2f}", f"{s.commonest_share:.1%}", f"{s.entropy:.2f}"]
            for kind, s in report.summary.items()
        ],
        right=range(1, 6),
    )

    def readable() -> str:
        cells = (
            [f"{v.lemma} {v.tag}".strip(), v.tokens, f"{v.entropy:.2f}", f"{v.commonest_share:.0%}", spelled]
            for v, spelled in zip(lists, forms, strict=True)
        )
        table = readable_table(["word", "tokens", "entropy", "commonest", "forms"], cells, right=(1, 2, 3))
        return f"{table}{more(len(lists), len(report.lists), 'words')}\n{summary}"

    out.write(
        header,
        ([*row, spelled] for row, spelled in zip(rows, forms, strict=True)),
        readable,
        (dict(zip(header, [*row, v.forms], strict=True)) for row, v in zip(rows, lists, strict=True)),
    )
    if out.kind != "table":
        notes.info(summary.rstrip())


def rules(
    inputs: o.Inputs,
    grouping: o.GroupingOptions,
    out: Output,
    source: ReadingOptions,
    by: Annotated[
        str | None, Option(metavar="FIELD", help="Count by place, period, decade, century or any field.")
    ] = None,
    period_years: Annotated[
        int | None, Option(min=1, metavar="N", help="The length of a period.  [default: 25]")
    ] = None,
    table: o.Rules = None,
    min_count: o.MinCount = 2,
    min_words: Annotated[int, Option(min=1, metavar="N", help="Leave out rules that hold in fewer words.")] = 1,
    transcription: o.PlainLetters = "none",
    top: o.Top = None,
) -> None:
    """Derive spelling rules, with counts and example words."""
    corpus = source.read(inputs, labelled=by is not None)
    out.protect([*corpus.files, table, grouping.tagger, transcription])
    options = o.given(grouping, table=table, min_count=min_count, min_words=min_words, transcription=transcription)
    found = varkit.rules(corpus, by=by, period_years=period_years, **options)
    parts = {group: list(islice(uses, out.limit(top))) for group, uses in groupby(found.uses, lambda use: use.group)}
    shown = replace(found, uses=[use for uses in parts.values() for use in uses])

    def readable() -> str:
        header = ["rule", "count", "words", "share", "examples"]
        tables = (
            readable_table(header, map(_cells, uses), right=(1, 2, 3), title=name) for name, uses in parts.items()
        )
        return "\n".join(tables) + more(len(shown.uses), len(found.uses), "rows")

    out.write(shown.header(), shown.rows(), readable, (_record(use, found.by) for use in shown.uses))


def _cells(use: "varkit.RuleUse") -> list[object]:
    alternatives = use.alternatives[:SHOWN_ALTERNATIVES] + ("…",) * (len(use.alternatives) > SHOWN_ALTERNATIVES)
    share = "" if use.share is None else f"{use.share:.0%}"
    return [str(replace(use, alternatives=alternatives)), use.count, use.words, share, use.example_text()]


def _record(use: "varkit.RuleUse", by: str | None) -> dict[str, object]:
    return ({by: use.group} if by else {}) | {
        "rule": str(use),
        "from": use.rule.source,
        "to": use.rule.target,
        "context": use.rule.context,
        "count": use.count,
        "words": use.words,
        "share": use.share and round(use.share, 3),
        "not": use.alternatives,
        "examples": [{"normal": normal, "form": form} for normal, form in use.examples],
    }
