"""`varkit tag`, `varkit train tagger` and `varkit evaluate tagger`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import Output, readable_table
from varkit.cli.source import ReadingOptions
from varkit.progress import notes

Method = Annotated[str | None, Option(metavar="NAME", help="default, neural, or combined for both.")]
Size = Annotated[str | None, Option("--size", metavar="SIZE", help="Of the neural method: laptop, or paper.")]


def tag(
    inputs: o.Files,
    model: o.Model,
    lists: o.UserLists,
    batch: o.BatchOptions,
    source: ReadingOptions,
    modern: Annotated[
        str | None, Option(metavar="PIPELINE", help="Normalise with the model, and tag with this spaCy pipeline.")
    ] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help="With --modern: change a word only if this sure.")
    ] = None,
    decisions: o.Decisions = None,
    semantic: Annotated[
        list[str] | None, Option(metavar="LEXICON", help="Add USAS fields from usas-english or a table. Repeatable.")
    ] = None,
    date: Annotated[str | None, Option("--date", metavar="DATE", help="Of undated texts, for --semantic.")] = None,
    tokenised: o.Tokenised = False,
    keep_spacing: Annotated[bool, Option("--keep-spacing", help="Do not join or split the scribe's words.")] = False,
    format: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="table, tsv, jsonl, adelheid, tei, folia, conllu, vertical or xlsx."),
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Find the words of a text, with their tags and lemmas."""
    options = o.given(batch, lists, modern=modern, threshold=threshold, semantic=semantic, date=date)
    options |= o.given(decisions=decisions, tokenised=tokenised, format=format, overwrite=overwrite)
    varkit.run_batch("tag", inputs, model=model, separate=not keep_spacing, **options, **source.settings)


def train(
    inputs: o.Inputs,
    saved: o.ModelOutput,
    source: ReadingOptions,
    method: Method = None,
    size: Size = None,
    base: Annotated[str | None, Option(metavar="MODEL", help="Adapt this model to your corrections.")] = None,
) -> None:
    """Learn tags, lemmas and word separation, or adapt a model to your corrections."""
    corpus = source.read(inputs, training=True)
    model = varkit.train_tagger(corpus, method=method, size=size, base=base, **o.given(saved))
    shares = [f"{share:.0%} of {name.removesuffix('_accuracy')}s" for name, share in model.manifest["quality"].items()]
    notes.info(f"Wrote {saved.output}." + f" On held-out text it got right {' and '.join(shares)}." * bool(shares))


def evaluate(
    inputs: Annotated[list[Path], Argument(metavar="GOLD...", help="Files with tags and lemmas.")],
    out: Output,
    source: ReadingOptions,
    model: o.ModelToScore = None,
    method: Method = None,
    size: Size = None,
    folds: Annotated[int | None, Option(min=2, metavar="N", help="Parts for cross-validation.  [default: 5]")] = None,
) -> None:
    """Score a tagger on gold words, or cross-validate one."""
    corpus = source.read(inputs, training=True)
    out.protect([*corpus.files, model])
    result = varkit.evaluate_tagger(corpus, model, method=method, size=size, folds=folds)
    sections: dict[str, list[Any]] = {"score": result.scores, "lexicon": result.lexicon}
    sections |= {"separation": result.separation, "confusion": result.confusions}
    out.write_sections(sections | {"calibration": [{"error": result.calibration_error}]}, lambda: _readable(result))


def _readable(result: "varkit.TaggerEvaluation") -> str:
    def table(header: list[str], scores: Sequence[Sequence[Any]]) -> str:
        rows = [[name, words, *(f"{share:.2%}" for share in shares)] for name, words, *shares in scores]
        return readable_table(header, rows, right=range(1, len(header))) if rows else ""

    columns = ["words", "tag", "lemma", "both", "tag proposed", "lemma proposed"]
    confusions = readable_table(["", "gold", "found", "times", "as in"], result.confusions, right=[3])
    tables = [
        table(["", *columns], result.scores),
        f"Confidence is {result.calibration_error:.1%} from the share that is right, on average.\n",
        table(["candidates", *columns], result.lexicon),
        table(["word separation", "words", "found", "tag", "lemma"], result.separation),
        f"Commonest confusions\n{confusions}" if result.confusions else "",
    ]
    return "\n".join(filter(None, tables))
