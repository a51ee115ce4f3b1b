"""A verdict as a row, and as something to read."""

import textwrap

import varkit
from varkit.cli.terminal import printable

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
        lines += [(name, label.chances_text()), ("  accepted", ", ".join(label.accepted) or "none of these")]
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
