"""The `varkit` command. It parses options, makes one call of the API, and shows the result."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Iterable
from typing import Annotated

import typer

from varkit import __version__
from varkit.cli import (
    breaks,
    classification,
    conversion,
    models,
    normalisation,
    normaliser_training,
    review,
    searching,
    spellings,
    surveys,
    tagging,
    variation,
)
from varkit.cli.options import with_groups_expanded
from varkit.cli.terminal import reporting
from varkit.corpus.labels import printable
from varkit.errors import UsageError, VarkitError

COMMANDS: dict[str, Callable[..., None]] = {
    "variants": variation.variants,
    "rules": variation.rules,
    "classify": classification.classify,
    "search": searching.search,
    "dialects": surveys.dialects,
    "writers": surveys.writers,
    "breaks": breaks.breaks,
    "normalise": normalisation.normalise,
    "tag": tagging.tag,
    "convert": conversion.convert,
    "review": review.review,
    "match": spellings.match,
    "expand": spellings.expand,
    "align": normaliser_training.align,
    "train normaliser": normaliser_training.train,
    "train tagger": tagging.train,
    "train classifier": classification.train,
    "evaluate normaliser": normaliser_training.evaluate,
    "evaluate tagger": tagging.evaluate,
    "evaluate classifier": classification.evaluate,
    "models list": models.list_models,
    "models get": models.get,
    "models show": models.show,
}
GROUPS = {
    "": "Spelling variation in old texts: variants, modern spelling, lemmas, and the place and date of a text.",
    "train": "Train a model.",
    "evaluate": "Measure how well it works.",
    "models": "List models, get them, and see what they hold.",
}


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    groups = {name: _group(description) for name, description in GROUPS.items()}
    for name in names:
        group, _, last = name.rpartition(" ")
        command = with_groups_expanded(COMMANDS[name])
        groups[group].command(last)(command)
        if "normalise" in last:
            groups[group].command(last.replace("normalise", "normalize"), hidden=True)(command)
    app = groups.pop("")
    app.callback()(_options)
    for name, own in groups.items():
        app.add_typer(own, name=name)
    return app


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _show_version(asked: bool) -> None:
    if asked:
        print(f"varkit {__version__}")
        raise typer.Exit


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
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up, as after Ctrl-C
    gc.set_threshold(200_000)  # corpora and imports make many objects and next to no cycles
    atexit.register(gc.freeze)  # spares the last collection, a twentieth of a short command
    words = sys.argv[1:] if arguments is None else arguments
    # Building every command takes longer than a page of text does.
    named = [name for name in COMMANDS if name.split() in (words[:1], words[:2])]
    try:
        with reporting():
            application(named or COMMANDS)(arguments, prog_name="varkit")
    except VarkitError as error:
        print(f"varkit: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        sys.exit("varkit: out of memory. Work on a part of the corpus, with --where.")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        sys.exit(f"varkit: {error}")
