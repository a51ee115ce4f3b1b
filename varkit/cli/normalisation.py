"""`varkit normalise`."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from varkit.cli import options as o
from varkit.cli.output import Output
from varkit.errors import InputError, UsageError, counted
from varkit.formats import vard
from varkit.progress import notes
from varkit.storage.files import STANDARD_INPUT, check_output

if TYPE_CHECKING:
    from varkit import Corpus, Normalised

ENDINGS = {".txt": "text", ".tsv": "tsv", ".jsonl": "jsonl", ".xml": "vard"}


def normalise(
    inputs: o.Files,
    model: o.Model,
    threshold: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Change a word only if its best reading is this likely.")
    ] = 0.7,
    keep: o.Keep = None,
    variants: o.Variants = None,
    rules: o.NormalisingRules = None,
    tokenised: Annotated[bool, Option("--tokenised", "--tokenized", help="Split plain text at spaces only.")] = False,
    modernise: Annotated[
        bool, Option("--modernise", "--modernize", help="Also replace archaic forms: hath, -eth, 'tis.")
    ] = False,
    capitals: o.Capitals = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="PATH", help="A file, or for several inputs a folder.")
    ] = None,
    format: Annotated[
        str | None, Option("--format", metavar="FORMAT", help="text, tsv, jsonl or vard. Token files get tsv.")
    ] = None,
    force: o.Force = False,
    input_format: o.InputFormat = None,
    encoding: o.Encoding = "utf-8",
) -> None:
    """Put old spelling into modern spelling."""
    from varkit.api import normalisation  # the whole API would add SciPy's import to every start
    from varkit.formats.reading import read_corpus
    from varkit.formats.token_rows import UNTAGGED

    corpus = read_corpus(inputs, input_format=input_format, encoding=encoding, metadata=False, columns=UNTAGGED)
    usual = "tsv" if all(document.words for document in corpus) else "text"
    several = len(inputs) > 1 or inputs[0].is_dir() or len({document.file for document in corpus}) > 1
    folder = output if output and output != STANDARD_INPUT and (several or output.is_dir()) else None
    out = Output(None if folder else output, format, force, ENDINGS, usual)
    protected = [*corpus.files, *(Path(path) for path in (model, keep, variants, *(rules or ())) if path)]
    out.protect(protected)
    targets = _targets(corpus, folder, out, protected) if folder else {}
    results = normalisation.normalise(
        corpus,
        model,
        threshold=threshold,
        keep=keep or (),
        variants=variants,
        rules=rules or (),
        tokenised=tokenised,
        modernise=modernise,
        capitals=capitals,
    )
    if not folder:
        out.write_text(WRITERS[out.format](results))
        return
    by_file: dict[Path, list[Normalised]] = {target: [] for target in targets.values()}
    for document, result in zip(corpus, results, strict=True):
        by_file[targets[document.file]].append(result)
    for target, own in by_file.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        Output(target, out.format, force, ENDINGS).write_text(WRITERS[out.format](own))
    notes.info(f"Wrote {counted(len(by_file), 'file')} to {folder}.")


def _targets(corpus: "Corpus", folder: Path, out: Output, protected: list[Path]) -> dict[Path | None, Path]:
    """Each input's output, at the same place within the folder. All are checked before any is written."""
    if folder.is_file() or (folder.suffix.lower() in ENDINGS and not folder.is_dir()):
        raise UsageError(f"With several inputs, -o is a folder; got {folder}. For one file, use > {folder}.")
    if not folder.absolute().parent.is_dir():
        raise InputError(f"cannot make {folder}: the folder {folder.parent} does not exist.")
    files = {d.file: _located(d.file) for d in corpus}
    root = os.path.commonpath([file.parent for file in files.values()])
    ending = next(ending for ending, format in ENDINGS.items() if format == out.format)
    targets, taken = {}, dict[str, Path]()
    for given, file in files.items():
        name = file.stem if file.suffix[1:].isalpha() else file.name
        targets[given] = target = folder / file.relative_to(root).with_name(name + ending)
        if (other := taken.setdefault(str(target).casefold(), file)) != file:
            raise UsageError(f"{other.name} and {file.name} would both be written to {target}. Rename one.")
        if target.exists():
            check_output(target, protected, force=out.force)
    return targets


def _located(file: Path | None) -> Path:
    return Path.cwd() / "stdin" if file is None or file == STANDARD_INPUT else file.parent.resolve() / file.name


def _text(results: "list[Normalised]") -> str:
    texts = [result.text for result in results]
    return (
        texts[0]
        if len(texts) == 1 and not results[0].is_tokens
        else "".join(t.removesuffix("\n") + "\n" for t in texts)
    )


def _rows(results: "list[Normalised]") -> str:
    def cell(token: str) -> str:
        return token if token.isalpha() else " ".join(token.split())

    tables = ("".join([f"{cell(a)}\t{cell(b)}\n" if a else "\n" for a, b in result.tokens()]) for result in results)
    return "\n".join(tables)


def _records(results: "Iterable[Normalised]") -> str:
    return "".join(json.dumps(result.to_dict(), ensure_ascii=False) + "\n" for result in results)


def _markup(results: "list[Normalised]") -> str:
    return vard.write([(result.id, result.pieces()) for result in results])


WRITERS: "dict[str, Callable[[list[Normalised]], str]]" = {
    "text": _text,
    "tsv": _rows,
    "jsonl": _records,
    "vard": _markup,
}
