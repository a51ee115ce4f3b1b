"""`varkit train classifier`, `varkit classify` and `varkit evaluate classifier`."""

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


@dataclass(kw_only=True)
class ClassifierOptions:
    labels: Labels = None
    features: Annotated[list[str] | None, Option(metavar="NAMES", help=FEATURES)] = None
    rules: o.Rules = None
    name_tags: o.NameTags = None
    reject_unseen: Annotated[float | None, Option(min=0, max=0.99, metavar="SHARE", help=REJECT_UNSEEN)] = None
    group_by: o.GroupBy = None
    tagger: o.Tagger = None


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
        options = o.given(tagger=tagger, format=out.format, jobs=jobs, scheduler=scheduler, force=out.force)
        varkit.run_batch("classify", inputs, out.output, model=model, **options, **source.settings)
        return
    if scheduler:
        raise UsageError("A report is made on this machine. Leave out --scheduler, or --report and --figures.")
    corpus = source.read(inputs, batch=True)
    out.protect([*corpus.files, model, tagger])
    explanation, layout = varkit.explain(corpus, model, tagger=tagger), VERDICTS[out.kind]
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
    min_documents: Annotated[int, Option(min=1, metavar="N", help="Score the labels that have this many texts.")] = 10,
    classes: Annotated[bool, Option("--classes", help="Give the rates of each place and period instead.")] = False,
    seed: Annotated[int, Option(min=0, metavar="N", help="For shuffling the folds.")] = 0,
) -> None:
    """Cross-validate on labelled texts, or score a model on them, beside a trivial baseline."""
    corpus = source.read(inputs, labelled=True)
    out.protect([*corpus.files, model, settings.rules, settings.tagger])
    options = o.given(settings, method=method, folds=folds, seed=seed, cut=cut, words=words)
    result = varkit.evaluate_classifier(corpus, model, by_length=out.draws, min_documents=min_documents, **options)
    columns = ["documents", "far", "frr", "frf"] if classes else ["value", "baseline", "documents"]
    header = ["section", "name", *columns]
    sections = result.classes if classes else result.measures
    records = section_records({section: map(asdict, items) for section, items in sections.items()})
    rows = [[record[key] for key in header] for record in records]
    out.write(header, rows, lambda: readable_table(header, map(_readable, rows), right=range(2, 6)), records)
    out.draw(result)


def _readable(row: list[object]) -> list[object]:
    digits = 1 if str(row[1]).endswith(("km", "years")) else 3
    return [f"{cell:.{digits}f}" if isinstance(cell, float) else cell for cell in row]


def describe_quality(manifest: dict[str, Any]) -> str:
    lines = ["On the texts held out for calibration (`varkit evaluate classifier` is the stricter test):"]
    for name, quality in manifest["quality"].items():
        if "mean_error" in quality:
            lines.append(f"  the {name} is {quality['mean_error']} years out on average")
            continue
        lines.append(f"  the {name} is right for {quality['accuracy']:.0%}")
        if "unseen_rejected" in quality:
            lines.append(f"  of texts whose {name} was hidden, {quality['unseen_rejected']:.0%} get 'none of these'")
        if quality.get("unseen_rejected", 0) < 0.5:
            lines.append(f"  being accepted is no proof, with this model, that a text's {name} is one that it knows")
    return "\n".join(lines)
