"""A token to a line, with tabs between the columns and no quoting. An empty line ends a sentence."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from varkit.corpus.document import Document, Word
from varkit.corpus.labels import FIELDS, clean, field_name, one_line
from varkit.corpus.tagged import Tagged
from varkit.corpus.tokens import is_word
from varkit.errors import InputError, counted, some
from varkit.formats.input_file import PAIRED, TAGGED, InputFile
from varkit.progress import notes
from varkit.storage.files import split_lines

_OLD = ("old", "original", "orig", "variant", "historical", "source", "from", "spelling")
_NEW = ("new", "normal", "normalisation", "normalization", "standard", "target", "to", "gold", "correction")
_PAIR_NAMES = dict.fromkeys(_OLD, "form") | dict.fromkeys(_NEW, "norm") | {"count": "count"}
_COLUMN_NAMES = {*FIELDS.values(), "upos", "feats", "scribe", "author", "sentence", "count"}
DOCUMENT_FIELDS = ("place", "date", "year", "lat", "lon", "scribe", "author")
_HEADER_CURE = "Put a header above the columns, such as form, tag and lemma with tabs between"


def recognises(file: InputFile) -> bool:
    rows = [line.strip().split("\t") for line in file.first_lines]
    single_words = sum(len(row) > 1 and " " not in row[0] + row[1] for row in rows)
    return len(rows) > 1 and single_words > 0.7 * len(rows)


def pair_column(header: str) -> str:
    """Like `field_name`, with the further names that an old and a modern spelling go by."""
    return _PAIR_NAMES.get(field_name(header), field_name(header))


def read(file: InputFile) -> list[Document]:
    path, unnamed, lines = file.path, file.columns, split_lines(file.text)
    top = next((n for n, line in enumerate(lines) if line.strip()), None)
    if top is None:
        return []
    names = list(map(field_name if unnamed == TAGGED else pair_column, lines[top].split("\t")))
    given = [name for name in names if name]
    # The pair *to*, *to* is no header, though *to* can name a column.
    if len(set(given)) > 1 and set(given) <= _COLUMN_NAMES:
        lines[top] = ""
    else:
        rows_seen = [_cells(line)[: len(unnamed)] for line in lines[top : top + 2000]]
        _check_unnamed_columns([_cells(lines[top]), *rows_seen[1:]], f"{path}, line {top + 1}", unnamed)
        names = list(unnamed)
    if "form" not in names:
        raise InputError(f"{path}, line {top + 1}: no column of tokens. Name one form, token or word.")
    # Most lines occur many times, so each is parsed once.
    rows = {line: dict(zip(names, _cells(line), strict=False)) for line in set(lines)}
    words = {line: _word(row) for line, row in rows.items() if row.get("form")}
    documents = []
    for name, start, end in _blocks([rows[line] for line in lines], names, file.id):
        block = [words.get(line) for line in lines[start:end]]
        if any(block):
            first = next(rows[line] for line in lines[start:end] if line in words)
            metadata = {field: first[field] for field in DOCUMENT_FIELDS if field in first}
            sentences = (" ".join(w.form for w in run if w) for filled, run in groupby(block, bool) if filled)
            origin = f"{path}, line {start + 1}"
            documents.append(Document(name, "\n".join(sentences), metadata, tuple(filter(None, block)), origin))
    if file.training:
        _check_training_rows(file.text, path)
    return documents


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")]


def _word(row: dict[str, str]) -> Word:
    tag, lemma, universal, part = (
        "" if (cell := row.get(name, "")) == "_" else cell for name in ("tag", "lemma", "upos", "part")
    )
    lemma = "+".join(map(str.strip, lemma.split("+")))  # a space beside a clitic's + is a slip
    return Word(row["form"], tag or universal, lemma, universal, bool(part), row.get("norm", ""))


def _blocks(rows: list[dict[str, str]], names: list[str], default: str) -> list[tuple[str, int, int]]:
    """Each document's name, and where its rows start and end."""
    column = next((name for name in ("file", "id") if name in names), None)
    named = [(n, row[column]) for n, row in enumerate(rows) if row.get(column)] if column else []
    starts = [next(run) for _, run in groupby(named, itemgetter(1))]
    # An `id` that changes on most rows numbers the tokens, not the documents.
    if not starts or len(starts) > len(named) / 2:
        return [(default, 0, len(rows))]
    bounds = [0, *(start for start, _ in starts[1:]), len(rows)]
    return [(clean(name), bounds[n], bounds[n + 1]) for n, (_, name) in enumerate(starts)]


def _check_unnamed_columns(rows: list[list[str]], where: str, unnamed: Sequence[str]) -> None:
    """Refuse files whose columns are evidently not form, tag and lemma."""
    names = [field_name(cell) for cell in rows[0] if cell]
    strange = next((name for name in names if name not in _COLUMN_NAMES), None)
    if len(_COLUMN_NAMES.intersection(names)) > 1 and strange is not None:
        raise InputError(f"{where}: this looks like a header, but {strange!r} is no column name. Remove or rename it.")
    sample = [row for row in rows if row[0]]
    if sum(row[0].count(" ") > 1 or row[0].count(",") + row[0].count(";") > 1 for row in sample) > len(sample) / 2:
        other = "--parallel for whole lines" if unnamed == PAIRED else "--input-format text for running text"
        raise InputError(
            f"{where}: a token file has one token to a line, and tabs between its columns. "
            f"Save it with tabs, or give {other}."
        )
    if sum(len(row[0]) > 2 and row[0][0] == row[0][-1] == '"' for row in sample) > len(sample) / 2:
        raise InputError(f"{where}: the tokens are in quotation marks. Save the file without quoting.")
    counting = [row[0] for row in sample if len(row) > 2][:2] == ["1", "2"]
    if (counting or len(sample) > 5) and sum(row[0].isdigit() for row in sample) > 0.9 * len(sample):
        raise InputError(f"{where}: the first column holds numbers, not tokens. {_HEADER_CURE} (id for numbers).")
    full = [row for row in sample if len(row) > 2 and row[2]]

    def begins_alike(column: int) -> int:
        return sum(row[0][0].lower() == row[column][:1].lower() for row in full)

    if len(full) > 10 and begins_alike(1) > max(len(full) / 2, 2 * begins_alike(2)):
        raise InputError(f"{where}: the second column looks like lemmas, not tags. {_HEADER_CURE}, in their order.")


def _check_training_rows(text: str, path: Path) -> None:
    """A word's row must have as many cells as most have. Punctuation may go without a lemma."""
    lines = split_lines(text)
    rows = {line: _cells(line) for line in set(lines) if line.strip()}
    widths = Counter(len(rows[line]) for line in lines[:20_000] if line in rows and is_word(rows[line][0]))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    least, most = min(usual, len(TAGGED) - 1), max(usual, len(TAGGED))
    faulty = {line for line, row in rows.items() if (len(row) < least and is_word(row[0])) or any(row[most:])}
    if usual == least < most:  # a further cell is a slip, unless it links this row to another
        marked = [line for line in lines if line in rows and any(rows[line][least:])]
        links = Counter(rows[line][least] for line in marked)
        faulty |= {line for line in marked if links[rows[line][least]] == 1}
    for number, line in enumerate(lines, 1):
        if line in faulty:
            raise InputError(
                f"{path}, line {number}: this row has {counted(len(rows[line]), 'cell')} ({line[:40]!r}), and most "
                f"have {usual}. Give form, tag and lemma with tabs between, and _ for one that is missing."
            )
    if formless := {line for line, row in rows.items() if not row[0]}:
        numbers = [str(number) for number, line in enumerate(lines, 1) if line in formless]
        notes.warning(f"{path}, line {some(numbers)}: left out {counted(len(numbers), 'row')} without a form.")


def write(texts: Sequence[Tagged]) -> str:
    """Form, tag, lemma and any semantic fields, with an empty line after each line of the source."""
    parts = []
    for text in texts:
        fields = [text.layers["semantic"]] if "semantic" in text.layers else []
        rows = list(map("\t".join, zip(map(one_line, text.forms), text.tags, text.lemmas, *fields, strict=True)))
        parts += ["\n".join([*rows[line], ""]) for line in text.lines()]
    return "\n".join(parts)
