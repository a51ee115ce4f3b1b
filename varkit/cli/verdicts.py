"""A verdict as a row, and as something to read."""

import textwrap

import varkit
from varkit.cli.terminal import printable
from varkit.verify.verdicts import percent

SHOWN_LABELS = 5
LINE_WIDTH = 100


def verdict_columns(verdict: "varkit.Verdict") -> dict[str, object]:
    columns: dict[str, object] = {"id": verdict.id, "in_domain": str(verdict.in_domain).lower()}
    for name, label in verdict.labels.items():
        columns |= {
            name: label.best,
            f"{name}_probability": label.probability,
            f"{name}_accepted": "; ".join(label.accepted),
            f"{name}_elsewhere": label.elsewhere,
            f"{name}_evidence": " ".join(_glossed(item.spelling, verdict) for item in label.evidence),
        }
        if name == "place":
            columns |= {key: getattr(label.position, key, None) for key in ("lat", "lon", "radius_km")}
    if date := verdict.date:
        first, last = date.interval or (None, None)
        evidence = " ".join(_glossed(item.spelling, verdict) for item in date.evidence)
        columns |= {"year": date.year, "year_from": first, "year_to": last, "date_evidence": evidence}
    return columns | {"reason": verdict.reason}


def verdict_text(verdict: "varkit.Verdict") -> str:
    lines = [("no verdict", verdict.reason)] if verdict.reason else []
    for name, label in verdict.labels.items() if verdict.in_domain else ():
        chances = [(ranked.label, ranked.probability) for ranked in label.ranking[:SHOWN_LABELS]]
        chances += [] if label.elsewhere is None else [("one not in the model", label.elsewhere)]
        chances.sort(key=lambda chance: -chance[1])
        ranking = [f"{text} {percent(chance)}" for n, (text, chance) in enumerate(chances) if n < 2 or chance >= 0.005]
        ranking += ["if it is one of these at all"] if label.elsewhere is None else []
        lines += [(name, ", ".join(ranking)), ("  accepted", ", ".join(label.accepted) or "none of these")]
        if at := label.position:
            lines.append(("  position", f"within {at.radius_km} km of {at} ({at.level:.0%})"))
        lines.append(("  evidence", ", ".join(_glossed(item.spelling, verdict) for item in label.evidence)))
    if (date := verdict.date) and date.interval:
        lines.append(("date", f"{date.year}, between {date.interval[0]} and {date.interval[1]} ({date.level:.0%})"))
        lines.append(("  evidence", ", ".join(_glossed(item.spelling, verdict) for item in date.evidence)))
    wrapped = (
        textwrap.fill(text or "none", LINE_WIDTH, initial_indent=f"  {head:<11} ", subsequent_indent=" " * 14)
        for head, text in lines
    )
    return printable("\n".join([f"{verdict.id} ({verdict.words:,} words)", *wrapped])) + "\n"


def _glossed(spelling: str, verdict: "varkit.Verdict") -> str:
    return f"{spelling} ({verdict.lemmas[spelling]})" if verdict.lemmas and spelling in verdict.lemmas else spelling
