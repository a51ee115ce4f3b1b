"""The `varkit` command. It parses options, makes one call of the API, and shows the result."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from varkit import __version__
from varkit.cli import (
    classification,
    conversion,
    models,
    normalisation,
    normaliser_training,
    review,
    searching,
    segmentation,
    spellings,
    surveys,
    tagging,
    variation,
)
from varkit.cli.terminal import reporting
from varkit.corpus.labels import printable
from varkit.errors import UsageError, VarkitError


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _group("Spelling variation in old texts: variants, modern spelling, lemmas, and the place and date of a text.")
train, evaluate, packaged = (
    _group("Train a model."),
    _group("Measure how well it works."),
    _group("List models, get them, and see what they hold."),
)
app.command()(variation.variants)
app.command()(variation.rules)
app.command()(classification.classify)
app.command()(searching.search)
app.command()(surveys.dialects)
app.command()(surveys.writers)
app.command()(segmentation.breaks)
app.command()(normalisation.normalise)
app.command("normalize", hidden=True)(normalisation.normalise)
app.command()(tagging.tag)
app.command()(conversion.convert)
app.command()(review.review)
app.command()(spellings.match)
app.command()(spellings.expand)
app.command()(normaliser_training.align)
for name in ("normaliser", "normalizer"):
    train.command(name, hidden="z" in name)(normaliser_training.train)
    evaluate.command(name, hidden="z" in name)(normaliser_training.evaluate)
train.command("tagger")(tagging.train)
evaluate.command("tagger")(tagging.evaluate)
train.command("classifier")(classification.train)
evaluate.command("classifier")(classification.evaluate)
packaged.command("list")(models.list_models)
packaged.command("get")(models.get)
packaged.command("show")(models.show)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
app.add_typer(packaged, name="models")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"varkit {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Whatever the console's code page, and with a text's line ends left as they are.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    gc.set_threshold(200_000)  # corpora and imports make many objects and next to no cycles
    atexit.register(gc.freeze)  # spares the last collection, a twentieth of a short command
    try:
        with reporting():
            app(arguments, prog_name="varkit")
    except VarkitError as error:
        print(f"varkit: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        sys.exit("varkit: out of memory. Work on a part of the corpus, with --where.")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        sys.exit(f"varkit: {error}")
