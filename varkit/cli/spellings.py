"""`varkit match` and `varkit expand`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import Output, more, readable_table
from varkit.cli.source import ReadingOptions
from varkit.errors import UsageError
from varkit.formats.endings import TABLES
from varkit.storage.files import STANDARD_INPUT, read_text, split_lines

_FORMATS = "table, tsv, csv, jsonl, xlsx, regex or cql."
QUERIES = {".regex": "regex", ".cql": "cql"}
Phonetic = Annotated[
    str | None, Option(metavar="KEY", help="The phonetic key: vard-soundex, soundex, metaphone, nysiis, match-rating.")
]


@dataclass(kw_only=True)
class QueryOutput(Output):
    endings = TABLES | QUERIES
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None


def _words(given: list[str]) -> list[str]:
    lines = (split_lines(read_text(STANDARD_INPUT)) if word == "-" else [word] for word in given)
    return [word for words in lines for word in words if word.strip() or "-" not in given]


def match(
    words: Annotated[list[str], Argument(metavar="WORD...", help="Old forms, or - for a list on standard input.")],
    model: o.Model,
    out: Output,
    top: Annotated[int, Option(min=1, metavar="N", help="Candidates for each word.")] = 5,
    phonetic: Phonetic = None,
) -> None:
    """Show the modern words that an old form may be, and each method's share in the case for them."""
    from varkit.engine.matching.candidates import METHODS

    forms = _words(words)
    out.protect([model])
    found = list(zip(forms, varkit.match(forms, model, top=top, phonetic=phonetic), strict=True))
    numbers = [(form, one.word, [one.confidence, *one.shares.values()]) for form, matches in found for one in matches]

    def reasons(shares: list[float]) -> str:
        ranked = sorted(zip(shares, METHODS, strict=True), reverse=True)
        return ", ".join(f"{method} {share:.0%}" for share, method in ranked if share >= 0.005)

    out.write(
        ["form", "candidate", "confidence", *METHODS],
        ([form, word, *(round(value, 4) for value in values)] for form, word, values in numbers),
        lambda: readable_table(
            ["form", "candidate", "confidence", "the methods' shares"],
            [[form, word, f"{values[0]:.1%}", reasons(values[1:])] for form, word, values in numbers],
            right=[2],
        ),
        ({"form": form, "candidates": [one.to_dict() for one in matches]} for form, matches in found),
    )


def expand(
    model: o.Model,
    out: QueryOutput,
    source: ReadingOptions,
    words: Annotated[
        list[str] | None, Argument(metavar="WORD...", help="Modern words, or - for a list on standard input.")
    ] = None,
    lexicon: Annotated[Path | None, Option(metavar="WORDS", help="Expand every word in this list.")] = None,
    every: Annotated[bool, Option("--all", help="Expand every word in the model's variant list.")] = False,
    threshold: Annotated[
        float,
        Option(min=0.0001, max=1, metavar="P", help="The least probability of a prediction. Lower gives more."),
    ] = 0.02,
    texts: Annotated[
        list[Path] | None,
        Option("--in", metavar="CORPUS", help="Add the nearest unknown forms in these texts. Repeatable."),
    ] = None,
    top: Annotated[int | None, Option(min=1, metavar="N", help="Spellings for each word. A terminal shows 30.")] = None,
) -> None:
    """Give a word's attested and predicted spellings, as a table or as a query."""
    from varkit.formats.input_file import UNTAGGED
    from varkit.formats.word_lists import read_words

    if every == bool(words or lexicon):
        raise UsageError("Give either words or --lexicon WORDS, or else --all.")
    corpus = source.read(texts, columns=UNTAGGED) if texts else None
    out.protect([model, lexicon, *(corpus.files if corpus else ())])
    wanted = None if every else [*_words(words or []), *(read_words(lexicon) if lexicon else ())]
    found = varkit.expand(wanted, model, threshold=threshold, top=top, texts=corpus)
    if out.kind in QUERIES.values():
        out.write_text("".join(f"{one.regex() if out.kind == 'regex' else one.cql()}\n" for one in found))
        return
    header, limit = ["word", "spelling", "kind", "count", "share"], out.limit(top)
    rows = [
        (one.word, spelling.form, spelling.kind, spelling.count, spelling.share)
        for one in found
        for number, spelling in enumerate(one.spellings)
        if limit is None or number < limit or spelling.kind == "nearest"
    ]
    note = more(len(rows), sum(len(one.spellings) for one in found), "spellings")
    out.write(
        header,
        ([*row[:4], round(row[4], 5)] for row in rows),
        lambda: readable_table(header, [[*row[:4], f"{row[4]:.1%}"] for row in rows], right=[3, 4]) + note,
        map(asdict, found),
    )
