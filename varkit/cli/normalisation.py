"""`varkit normalise`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from varkit.cli import options as o
from varkit.cli.output import json_lines
from varkit.cli.per_file import PerFileOutput
from varkit.corpus.labels import one_line
from varkit.formats import vard
from varkit.formats.endings import ANNOTATED

if TYPE_CHECKING:
    from varkit import Normalised

ENDINGS = {".txt": "text", ".tsv": "tsv", ".jsonl": "jsonl", ".xml": "vard"} | ANNOTATED


def normalise(
    inputs: o.Files,
    model: o.Model,
    threshold: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Change a word only if its best reading is this likely.")
    ] = 0.7,
    keep: o.Keep = None,
    variants: o.Variants = None,
    rules: o.NormalisingRules = None,
    decisions: o.Decisions = None,
    tokenised: o.Tokenised = False,
    modernise: Annotated[
        bool, Option("--modernise", "--modernize", help="Also replace archaic forms: hath, -eth, 'tis.")
    ] = False,
    capitals: o.Capitals = None,
    modern: Annotated[
        str | None, Option(metavar="PIPELINE", help="A spaCy pipeline, whose tags your contextual rules then test.")
    ] = None,
    output: o.FileOrFolder = None,
    format: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="text, tsv, jsonl, vard, tei, folia, conllu, vertical or xlsx."),
    ] = None,
    force: o.Force = False,
    overwrite: o.Overwrite = False,
    reading: o.Reading = "expanded",
    input_format: o.InputFormat = None,
    encoding: o.Encoding = "utf-8",
) -> None:
    """Put old spelling into modern spelling."""
    from varkit.api import normalisation  # the whole API would add SciPy's import to every start
    from varkit.formats.input_file import UNTAGGED
    from varkit.formats.reading import read_corpus

    corpus = read_corpus(
        inputs,
        input_format=input_format,
        encoding=encoding,
        metadata=False,
        columns=UNTAGGED,
        reading=reading,
        batch=True,
    )
    usual = "tsv" if all(document.words for document in corpus) else "text"
    others = [model, keep, variants, decisions, *(rules or ())]
    out = PerFileOutput(corpus, inputs, others, output, format, force, ENDINGS, usual)
    results = normalisation.normalise(
        corpus,
        model,
        threshold=threshold,
        keep=keep or (),
        variants=variants,
        rules=rules or (),
        decisions=decisions,
        tokenised=tokenised,
        modernise=modernise,
        capitals=capitals,
        modern=modern,
    )
    out.write(results, WRITERS, overwrite=overwrite)


def _text(results: "Sequence[Normalised]") -> str:
    texts = [result.text for result in results]
    return (
        texts[0]
        if len(texts) == 1 and not results[0].is_tokens
        else "".join(t.removesuffix("\n") + "\n" for t in texts)
    )


def _rows(results: "Sequence[Normalised]") -> str:
    tables = (
        "".join([f"{one_line(a)}\t{one_line(b)}\n" if a else "\n" for a, b in result.tokens()]) for result in results
    )
    return "\n".join(tables)


def _markup(results: "Sequence[Normalised]") -> str:
    return vard.write([(result.id, result.pieces()) for result in results])


WRITERS: "dict[str, Callable[[Sequence[Normalised]], str]]" = {
    "text": _text,
    "tsv": _rows,
    "jsonl": json_lines,
    "vard": _markup,
}
