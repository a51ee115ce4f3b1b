"""How verdicts are written: as records, as rows, and as something to read."""

import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from varkit.batch.layouts import RECORDS, Layout, Pieces, rows_in, with_empty_lines
from varkit.corpus.labels import printable
from varkit.formats.tables.rows import format_table, json_lines
from varkit.formats.tables.spreadsheets import format_xlsx

if TYPE_CHECKING:
    from varkit import Verdict

LINE_WIDTH = 100


def _columns(verdict: "Verdict") -> dict[str, object]:
    columns: dict[str, object] = {"id": verdict.id, "in_domain": str(verdict.in_domain).lower()}
    for name, label in verdict.labels.items():
        columns |= {
            name: label.best,
            f"{name}_probability": label.probability,
            f"{name}_accepted": "; ".join(label.accepted),
            f"{name}_elsewhere": label.elsewhere,
            f"{name}_evidence": " ".join(_spellings(label.evidence, verdict)),
        }
        if name == "place":
            columns |= {key: getattr(label.position, key, None) for key in ("lat", "lon", "radius_km")}
    if date := verdict.date:
        first, last = date.interval or (None, None)
        evidence = " ".join(_spellings(date.evidence, verdict))
        columns |= {"year": date.year, "year_from": first, "year_to": last, "date_evidence": evidence}
    # Columns are added at the end, for programs that go by their place.
    columns |= {"reason": verdict.reason, "overridden": str(verdict.overridden).lower()}
    columns["doubts"] = " ".join(dict.fromkeys(doubt.kind for doubt in verdict.doubts))
    columns["unread"] = str(verdict.unread)
    for name, label in verdict.labels.items():
        columns[f"{name}_by_spelling"] = label.spelling and label.spelling.best
        columns[f"{name}_by_spelling_probability"] = label.spelling and label.spelling.probability
    if date:
        columns |= {
            "year_by_spelling": date.spelling and date.spelling.year,
            "before": date.before,
            "after": date.after,
        }
        columns |= dict(zip(("corpus_from", "corpus_to"), date.corpus_years or (None, None), strict=True))
    return columns


def _readable(verdict: "Verdict") -> str:
    hint = ". To see its figures, give --anyway." * ("features" not in (verdict.reason or "") and verdict.words > 0)
    lines = [] if verdict.is_answered else [("no verdict", f"{verdict.reason}{hint}")]
    lines += [("REFUSED", "but answered on request")] * verdict.overridden
    for name, label in verdict.labels.items() if verdict.is_answered else ():
        lines += [(name, label.probabilities_text()), ("  accepted", ", ".join(label.accepted) or "none of these")]
        lines += [("  spelling", text)] if (text := label.spelling_text(verdict.unread)) else []
        if at := label.position:
            lines.append(("  position", f"within {at.radius_km} km of {at} ({at.level:.0%})"))
        lines.append(("  evidence", ", ".join(_spellings(label.evidence, verdict))))
    if (date := verdict.date) and date.interval:
        lines += [("date", str(date)), ("  corpus", date.corpus_text())]
        lines += [("  spelling", f"alone, {date.spelling}")] if date.spelling else []
        lines.append(("  evidence", ", ".join(_spellings(date.evidence, verdict))))
    lines += [("not read", unread)] if (unread := str(verdict.unread)) else []
    lines += [("doubt", doubt.text) for doubt in verdict.doubts]
    wrapped = (
        textwrap.fill(text or "none", LINE_WIDTH, initial_indent=f"  {head:<11} ", subsequent_indent=" " * 14)
        for head, text in lines
    )
    return printable("\n".join([f"{verdict.id} ({verdict.words:,} words)", *wrapped])) + "\n"


def _spellings(evidence: Iterable[Any], verdict: "Verdict") -> list[str]:
    """Each with its lemma, if a tagger has given one."""
    lemmas, spellings = verdict.lemmas or {}, (item.spelling for item in evidence)
    return [f"{spelling} ({lemmas[spelling]})" if spelling in lemmas else spelling for spelling in spellings]


def _rows(verdicts: "Sequence[Verdict]") -> str:
    return json_lines(map(_columns, verdicts))


def _delimited(pieces: Pieces, separator: str, mark: str = "") -> Pieces:
    for number, piece in enumerate(pieces):
        rows = list(rows_in([piece]))
        header, _, lines = format_table(list(rows[0]), [list(row.values()) for row in rows], separator).partition("\n")
        yield (f"{mark}{header}\n" * (not number) + lines).encode()


def _workbook(pieces: Pieces) -> Pieces:
    first = next(rows := rows_in(pieces))
    yield format_xlsx(list(first), (list(row.values()) for row in chain([first], rows)))


VERDICTS = {
    "jsonl": RECORDS,
    "table": Layout(lambda verdicts: "\n".join(map(_readable, verdicts)), with_empty_lines),
    "tsv": Layout(_rows, partial(_delimited, separator="\t")),
    "csv": Layout(_rows, partial(_delimited, separator=",", mark="\ufeff")),  # Excel needs the mark
    "xlsx": Layout(_rows, _workbook),
}
