"""`varkit models list` and `varkit models show`."""

import json
from typing import Annotated, Any

from typer import Argument

import varkit
from varkit.cli import options as o
from varkit.cli.output import Output, readable_table


def list_models(format: o.Format = None) -> None:
    """List the packaged models."""
    header = ["name", "kind", "description", "licence"]
    rows = [[name, *(manifest[key] for key in header[1:])] for name, manifest in varkit.list_models().items()]
    records = (dict(zip(header, row, strict=True)) for row in rows)
    Output(None, format, force=False).write(header, rows, records, lambda: readable_table(header, rows))


def show(model: Annotated[str, Argument(help="A model file, or a packaged model's name.")]) -> None:
    """Show a model's manifest: training data, settings, measured quality, credit and licence."""
    print(json.dumps(varkit.describe_model(model), indent=2, ensure_ascii=False))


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
