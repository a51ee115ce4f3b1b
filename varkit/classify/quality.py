"""What a model's manifest says of its quality, in words."""

from collections.abc import Iterator
from typing import Any

LENIENT = 0.5  # a verifier that rejects a smaller share of the texts of unseen labels is no guard against them
FEW_LABELS = 8


def is_lenient(quality: dict[str, float]) -> bool:
    return quality.get("unseen_rejected", 0) < LENIENT


def quality_heading(manifest: dict[str, Any]) -> str:
    field = manifest["training"].get("held_out_by")
    if field in (None, "id"):
        return "On held-out texts, which may be by the writers of the other texts:"
    return f"On held-out texts, with all those of one {field} held out together:"


def quality_lines(manifest: dict[str, Any]) -> Iterator[str]:
    for name, quality in manifest["quality"].items():
        texts = f"{quality['held_out']:,} texts"
        if "mean_error" in quality:
            yield f"the {name} is {quality['mean_error']} years out on average, over {texts}"
            if "open" in quality:
                yield f"the interval holds {quality['interval_holds']:.0%} and is open for {quality['open']:.0%}"
            if "outside_ruled_out" in quality:
                share = f"{quality['outside_ruled_out']:.0%}"
                yield f"with the first or last years hidden, {share} of their texts get an interval that rules them out"
            continue
        accepted = f"; its own verifier accepts {quality['accepted']:.0%}" if "accepted" in quality else ""
        yield f"the likeliest {name} is right for {quality['accuracy']:.0%} of {texts}{accepted}"
        if "unseen_rejected" in quality:
            yield f"of texts whose {name} was hidden, {quality['unseen_rejected']:.0%} get 'none of these'"
        if is_lenient(quality):
            yield f"being accepted is no proof, with this model, that a text's {name} is one that it knows"
        elif len(manifest["training"]["labels"][name]) < FEW_LABELS:
            yield f"with so few known, a new {name} that is near one of them will often be accepted for it"
