"""`varkit train classifier`, `varkit classify` and `varkit evaluate classifier`."""

import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import ReportOutput, readable_table, section_records
from varkit.cli.source import ReadingOptions
from varkit.errors import UsageError
from varkit.progress import notes

METHODS = (
    "By default ridge, for a scribe likelihood, and for an author svr. Or nearest, profiling, vote, combined, delta"
)
Labels = Annotated[
    list[str] | None, Option("--label", metavar="FIELD", help="Learn this instead of place and date. Repeatable.")
]
FEATURES = "default, trigrams, variants, rules, spelling, exact, style, lemmas or tags, with commas between."
REJECT_UNSEEN = "Accept nothing for this share of texts from unseen labels."
Mask = Annotated[list[str] | None, Option(metavar="WHAT", help="Do not read names or numerals: names,numerals.")]
Prior = Annotated[
    str | None, Option(metavar="YEARS", help="uniform: all years alike (the default). corpus: like the training texts.")
]


@dataclass(kw_only=True)
class ClassifierOptions:
    labels: Labels = None
    features: Annotated[list[str] | None, Option(metavar="NAMES", help=FEATURES)] = None
    rules: o.Rules = None
    name_tags: o.NameTags = None
    reject_unseen: Annotated[float | None, Option(min=0, max=0.99, metavar="SHARE", help=REJECT_UNSEEN)] = None
    group_by: o.GroupBy = None
    transcription: o.Transcription = None
    mask: Mask = None
    tagger: o.Tagger = None


@dataclass(kw_only=True)
class QuestionOptions:
    mask: Mask = None
    cut: Annotated[int | None, Option(min=0, metavar="N", help="Do not read the last N words of a text.")] = None
    prior: Prior = None
    anyway: Annotated[bool | None, Option("--anyway", help="Answer for a refused text too, and say so.")] = None


def train(
    inputs: o.Inputs,
    settings: ClassifierOptions,
    saved: o.ModelOutput,
    source: ReadingOptions,
    method: Annotated[str | None, Option(metavar="NAME", help=f"{METHODS}.")] = None,
) -> None:
    """Learn place and date, or any other label, from texts that have them."""
    model = varkit.train_classifier(source.read(inputs, labelled=True), method=method, **o.given(settings, saved))
    notes.info(f"Wrote {saved.output}. {describe_quality(model.manifest)}")


def classify(
    inputs: o.Files,
    model: o.Model,
    question: QuestionOptions,
    out: ReportOutput,
    source: ReadingOptions,
    tagger: Annotated[
        str | None, Option(metavar="MODEL", help="Lemmas for the telling spellings, and for a model that reads them.")
    ] = None,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
) -> None:
    """Say where, when or by whom texts were written, how sure that is, and why."""
    from varkit.batch.verdict_layouts import VERDICTS

    if not out.draws:
        options = o.given(question, tagger=tagger, format=out.format, jobs=jobs, scheduler=scheduler, force=out.force)
        varkit.run_batch("classify", inputs, out.output, model=model, **options, **source.settings)
        return
    if scheduler:
        raise UsageError("A report is made on this machine. Leave out --scheduler, or --report and --figures.")
    corpus = source.read(inputs, batch=True)
    out.protect([*corpus.files, model, tagger])
    explanation, layout = varkit.explain(corpus, model, **o.given(question, tagger=tagger)), VERDICTS[out.kind]
    content = b"".join(layout.whole([layout.piece(explanation.verdicts)]))
    out.write_text(content if out.kind == "xlsx" else content.decode("utf-8-sig"))
    out.draw(explanation)


def evaluate(
    inputs: Annotated[list[Path], Argument(metavar="GOLD...", help="Labelled files or folders.")],
    settings: ClassifierOptions,
    out: ReportOutput,
    source: ReadingOptions,
    model: o.ModelToScore = None,
    method: Annotated[str | None, Option(metavar="NAME", help=f"{METHODS}, bayes, tree, svm.")] = None,
    folds: Annotated[int | None, Option(min=2, metavar="N", help="Parts for cross-validation.  [default: 10]")] = None,
    cut: Annotated[
        int, Option(min=0, metavar="N", help="Take the last N words, with the dating clause, off test texts.")
    ] = 0,
    words: Annotated[int | None, Option(min=20, metavar="N", help="Read only the first N words of test texts.")] = None,
    prior: Prior = None,
    shifts: Annotated[bool, Option(help="Also score misread, shortened and otherwise unlike text.")] = True,
    min_documents: Annotated[int, Option(min=1, metavar="N", help="Score the labels that have this many texts.")] = 10,
    classes: Annotated[bool, Option("--classes", help="Give the rates of each place and period instead.")] = False,
    seed: Annotated[int, Option(min=0, metavar="N", help="For shuffling the folds.")] = 0,
) -> None:
    """Cross-validate on labelled texts, or score a model on them, beside a trivial baseline."""
    from varkit.classify.evaluation.results import SHIFT_KEY

    corpus = source.read(inputs, labelled=True)
    out.protect([*corpus.files, model, settings.rules, settings.transcription, settings.tagger])
    options = o.given(settings, method=method, folds=folds, seed=seed, cut=cut, words=words, prior=prior)
    options |= {"shifts": shifts and not classes}
    result = varkit.evaluate_classifier(corpus, model, by_length=out.draws, min_documents=min_documents, **options)
    columns = ["documents", "far", "frr", "frf"] if classes else ["value", "baseline", "documents"]
    header = ["section", "name", *columns]
    sections = result.classes if classes else result.measures | {f"shift: {k}": v for k, v in result.shifts.items()}
    records = section_records({section: map(asdict, items) for section, items in sections.items()})
    rows = [[record[key] for key in header] for record in records]

    def readable() -> str:
        main = [_readable(row) for row in rows if not str(row[0]).startswith("shift: ")]
        tables = [readable_table(header, main, right=range(2, 6))]
        tables += [readable_table(*table, right=range(1, 20)) for table in result.shift_tables()]
        return "\n".join([*tables, *[textwrap.fill(SHIFT_KEY, 100) + "\n"] * bool(result.shifts)])

    out.write(header, rows, readable, records)
    out.draw(result)


def _readable(row: list[object]) -> list[object]:
    digits = 1 if str(row[1]).endswith(("km", "years")) else 3
    return [f"{cell:.{digits}f}" if isinstance(cell, float) else cell for cell in row]


def describe_quality(manifest: dict[str, Any]) -> str:
    from varkit.classify.quality import quality_heading, quality_lines

    return "\n  ".join([quality_heading(manifest), *quality_lines(manifest)])
