"""`varkit align`, `varkit train normaliser` and `varkit evaluate normaliser`."""

from pathlib import Path
from typing import Annotated, Any, ClassVar

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import Output, more, readable_table
from varkit.cli.source import Encoding, ReadingOptions
from varkit.cli.spellings import Phonetic
from varkit.errors import UsageError
from varkit.progress import notes

Lexicon = Annotated[
    list[Path] | None, Option("--lexicon", metavar="WORDS", help="Modern words, with or without counts. Repeatable.")
]
Parallel = Annotated[bool, Option("--parallel", help="The files hold old and modern lines, not words.")]


class _PairsOutput(Output):
    endings: ClassVar = {".tsv": "tsv"}


def align(
    inputs: Annotated[
        list[Path],
        Argument(metavar="PARALLEL...", help="Files of old line, tab, modern line; or an old and a modern file."),
    ],
    pairs: Annotated[
        bool, Option("--pairs", help="Write every token with its modern form, to correct and train on.")
    ] = False,
    method: Annotated[str, Option(metavar="NAME", help="default or k-vec.")] = "default",
    top: o.Top = None,
    output: o.OutputFile = None,
    format: o.Format = None,
    force: o.Force = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn a lexicon of old and modern words, or training pairs, from parallel text."""
    out = (_PairsOutput if pairs else Output)(output=output, format=format, force=force)
    if pairs and method == "k-vec":
        raise UsageError("K-vec links no tokens, so it makes a lexicon only. Leave out --pairs, or --method.")
    out.protect(inputs)
    result = varkit.align(inputs, method=method, encoding=encoding)
    if pairs:
        out.write_text("\n".join("".join(f"{word.form}\t{word.norm}\n" for word in line) for line in result.lines))
        return
    header = ["form", "norm", "count"]
    ranked = sorted(result.lexicon.items(), key=lambda item: (-item[1], item[0]))
    every = [(form, norm, count) for (form, norm), count in ranked if form != norm or out.kind != "table"]
    rows = every[: out.limit(top)]
    note = more(len(rows), len(every), "pairs that differ")
    out.write(header, rows, lambda: readable_table(header, rows, right=[2]) + note)


def train(
    inputs: Annotated[list[Path], Argument(metavar="PAIRS...", help="Word pairs, parallel text, or old text alone.")],
    saved: o.ModelOutput,
    source: ReadingOptions,
    lexicon: Lexicon = None,
    parallel: Parallel = False,
    base: Annotated[str | None, Option(metavar="MODEL", help="Adapt this model to the pairs.")] = None,
    variants: Annotated[
        str | None, Option(metavar="TABLE", help="Further old and modern words, out of context.")
    ] = None,
    rules: o.NormalisingRules = None,
    archaic: Annotated[str | None, Option(metavar="TABLE", help="What --modernise is to replace.")] = None,
    foreign: Annotated[
        str | None, Option(metavar="WORDS", help="Words that mark a foreign phrase: a file, or latin.")
    ] = None,
    capitals: o.Capitals = None,
    phonetic: Phonetic = None,
) -> None:
    """Learn to normalise, or adapt a model to your corrections."""
    options = o.given(saved, base=base, capitals=capitals, phonetic=phonetic, encoding=source.encoding)
    options |= o.given(lexicon=lexicon, variants=variants, rules=rules, archaic=archaic, foreign=foreign)
    model = varkit.train_normaliser(_pairs(inputs, source, parallel=parallel), parallel=parallel, **options)
    shares = model.manifest["quality"].items()
    quality = " and ".join(f"{share:.0%} of {name.removesuffix('_accuracy')} forms" for name, share in shares)
    notes.info(
        f"Wrote {saved.output}." + f" On held-out words, before context, it got right {quality}." * bool(quality)
    )


def evaluate(
    inputs: Annotated[list[Path], Argument(metavar="GOLD...", help="Word pairs, or parallel text.")],
    lists: o.UserLists,
    out: Output,
    source: ReadingOptions,
    model: o.ModelToScore = None,
    parallel: Parallel = False,
    lexicon: Lexicon = None,
    folds: Annotated[int | None, Option(min=2, metavar="N", help="Parts for cross-validation.  [default: 5]")] = None,
    phonetic: Phonetic = None,
) -> None:
    """Score a normaliser on gold words, or cross-validate one, beside leaving the text unchanged."""
    within = [file for folder in inputs if folder.is_dir() for file in folder.rglob("*")]
    out.protect([*inputs, *within, model, lists.keep, lists.variants, *(lexicon or ()), *(lists.rules or ())])
    options = o.given(lists, lexicon=lexicon, folds=folds, phonetic=phonetic, encoding=source.encoding)
    result = varkit.evaluate_normaliser(_pairs(inputs, source, parallel=parallel), model, parallel=parallel, **options)
    sections: dict[str, list[Any]] = {"score": result.scores, "threshold": result.thresholds, "error": result.mistakes}
    out.write_sections(sections, lambda: _readable(result))


def _pairs(inputs: list[Path], source: ReadingOptions, *, parallel: bool) -> "varkit.Corpus | list[Path]":
    from varkit.formats.input_file import PAIRED

    if parallel and source != ReadingOptions(encoding=source.encoding):
        raise UsageError("--parallel reads lines of plain text. Of the reading options, give only --encoding.")
    return inputs if parallel else source.read(inputs, columns=PAIRED)


def _readable(result: "varkit.NormaliserEvaluation") -> str:
    def shown(value: float | None, name: str = "") -> str:
        return "" if value is None else f"{value:.3f}" if name == "BLEU" else f"{value:.2%}"

    scores = [[s.name, shown(s.value, s.name), shown(s.unchanged, s.name), s.words] for s in result.scores]
    curve = [[f"{point.threshold:g}", *map(shown, point[1:])] for point in result.thresholds]
    tables = [
        readable_table(["at threshold 0", "value", "text unchanged", "words"], scores, right=[1, 2, 3]),
        readable_table(["threshold", "accuracy", "precision", "recall"], curve, right=range(4)),
        readable_table(["form", "gold", "found", "times"], result.mistakes, right=[3], title="Commonest errors"),
    ]
    return "\n".join(tables[: 2 + bool(result.mistakes)])
