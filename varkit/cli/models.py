"""`varkit models list`, `show` and `get`."""

import json
from typing import Annotated

from typer import Argument, Option

import varkit
from varkit.cli.output import Output, readable_table


def list_models(out: Output) -> None:
    """List the models that are ready to use, and those that `varkit models get` makes."""
    from varkit.models.catalogue import recipes

    out.protect([])
    header, ready = ["name", "kind", "description", "licence", "status"], varkit.list_models()
    every = ready | {name: vars(recipe) for name, recipe in recipes().items() if name not in ready}
    rows = [
        [name, *(about[key] for key in header[1:-1]), "ready" if name in ready else "to get"]
        for name, about in every.items()
    ]
    out.write(header, rows, lambda: readable_table(header, rows))


def get(
    name: Annotated[str, Argument(metavar="NAME", help="A name from `varkit models list`.")],
    mirror: Annotated[
        str | None, Option(metavar="ADDRESS|FOLDER", help="Take the files from here, not from their publisher.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Make the model anew.")] = False,
) -> None:
    """Download a corpus from its publisher, and train a model on it. Or download a semantic lexicon."""
    varkit.get_model(name, mirror=mirror, force=force)


def show(
    model: Annotated[str, Argument(metavar="MODEL", help="A model file, or a name from `varkit models list`.")],
) -> None:
    """Show a model's manifest: training data, settings, measured quality, credit and licence."""
    print(json.dumps(varkit.describe_model(model), indent=2, ensure_ascii=False))
