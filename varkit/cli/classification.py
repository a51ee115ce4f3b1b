"""`varkit train classifier`, `varkit classify` and `varkit evaluate classifier`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli import reports as r
from varkit.cli.output import Output, readable_table
from varkit.cli.source import ReadingOptions
from varkit.errors import UsageError
from varkit.progress import notes

METHODS = (
    "By default ridge, for a scribe likelihood, and for an author svr. Or nearest, profiling, vote, combined, delta"
)


def train(
    inputs: o.Inputs,
    output: o.ModelFile,
    labels: o.Labels = None,
    features: o.Features = None,
    method: Annotated[str | None, Option(metavar="NAME", help=f"{METHODS}.")] = None,
    rules: o.Rules = None,
    name_tags: o.NameTags = None,
    reject_unseen: o.RejectUnseen = None,
    group_by: o.GroupBy = None,
    tagger: o.Tagger = None,
    description: o.Description = "",
    credit: o.Credit = "",
    licence: o.Licence = "",
    force: o.Force = False,
    *,
    source: ReadingOptions,
) -> None:
    """Learn place and date, or any other label, from texts that have them."""
    model = varkit.train_classifier(
        source.read(inputs, labelled=True),
        output,
        labels=labels or (),
        features=features,
        method=method,
        rules=rules,
        name_tags=name_tags or (),
        reject_unseen=reject_unseen,
        group_by=group_by,
        tagger=tagger,
        description=description,
        credit=credit,
        licence=licence,
        force=force,
    )
    notes.info(f"Wrote {output}. {describe_quality(model.manifest)}")


def classify(
    inputs: o.Files,
    model: o.Model,
    report: r.Page = None,
    figures: r.Figures = None,
    figure_format: r.FigureFormat = None,
    tagger: Annotated[
        str | None, Option(metavar="MODEL", help="Lemmas for the telling spellings, and for a model that reads them.")
    ] = None,
    output: o.OutputFile = None,
    format: o.Format = None,
    force: o.Force = False,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
    *,
    source: ReadingOptions,
) -> None:
    """Say where, when or by whom texts were written, how sure that is, and why."""
    from varkit.batch.verdict_layouts import VERDICTS

    reports = r.Reports(out := Output(output, format, force), report, figures, figure_format)
    if not reports:
        job = {"model": model, "tagger": tagger, **source.settings}
        varkit.run_batch("classify", inputs, output, format=format, jobs=jobs, scheduler=scheduler, force=force, **job)
        return
    if scheduler:
        raise UsageError("A report is made on this machine. Leave out --scheduler, or --report and --figures.")
    corpus = source.read(inputs, batch=True)
    reports.protect([*corpus.files, model, tagger])
    explanation, layout = varkit.explain(corpus, model, tagger=tagger), VERDICTS[out.format]
    content = b"".join(layout.whole([layout.piece(explanation.verdicts)]))
    out.write_text(content if out.format == "xlsx" else content.decode("utf-8-sig"))
    reports.write(explanation)


def evaluate(
    inputs: Annotated[list[Path], Argument(metavar="GOLD...", help="Labelled files or folders.")],
    model: o.ModelToScore = None,
    report: r.Page = None,
    figures: r.Figures = None,
    figure_format: r.FigureFormat = None,
    labels: o.Labels = None,
    features: o.Features = None,
    method: Annotated[str | None, Option(metavar="NAME", help=f"{METHODS}, bayes, tree, svm.")] = None,
    rules: o.Rules = None,
    name_tags: o.NameTags = None,
    reject_unseen: o.RejectUnseen = None,
    folds: Annotated[int | None, Option(min=2, metavar="N", help="Parts for cross-validation.  [default: 10]")] = None,
    group_by: o.GroupBy = None,
    tagger: o.Tagger = None,
    cut: Annotated[
        int, Option(min=0, metavar="N", help="Take the last N words, with the dating clause, off test texts.")
    ] = 0,
    words: Annotated[int | None, Option(min=20, metavar="N", help="Read only the first N words of test texts.")] = None,
    min_documents: Annotated[int, Option(min=1, metavar="N", help="Score the labels that have this many texts.")] = 10,
    classes: Annotated[bool, Option("--classes", help="Give the rates of each place and period instead.")] = False,
    seed: Annotated[int, Option(min=0, metavar="N", help="For shuffling the folds.")] = 0,
    output: o.OutputFile = None,
    format: o.Format = None,
    force: o.Force = False,
    *,
    source: ReadingOptions,
) -> None:
    """Cross-validate on labelled texts, or score a model on them, beside a trivial baseline."""
    reports = r.Reports(out := Output(output, format, force), report, figures, figure_format)
    corpus = source.read(inputs, labelled=True)
    reports.protect([*corpus.files, model, rules, tagger])
    result = varkit.evaluate_classifier(
        corpus,
        model,
        labels=labels or (),
        features=features,
        method=method,
        rules=rules,
        name_tags=name_tags or (),
        reject_unseen=reject_unseen,
        folds=folds,
        group_by=group_by,
        cut=cut,
        words=words,
        by_length=bool(reports),
        min_documents=min_documents,
        seed=seed,
        tagger=tagger,
    )
    columns = ["documents", "far", "frr", "frf"] if classes else ["value", "baseline", "documents"]
    header = ["section", "name", *columns]
    records = [
        {"section": section} | {key: round(v, 4) if isinstance(v, float) else v for key, v in asdict(item).items()}
        for section, items in (result.classes if classes else result.measures).items()
        for item in items
    ]
    rows = [["" if record[key] is None else record[key] for key in header] for record in records]
    out.write(header, rows, records, lambda: readable_table(header, map(_readable, rows), right=range(2, 6)))
    reports.write(result)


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
