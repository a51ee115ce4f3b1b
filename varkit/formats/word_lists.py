"""Lists of words, and tables of old forms with their modern words."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from varkit.corpus.labels import clean
from varkit.corpus.tokens import fold, is_word
from varkit.errors import InputError
from varkit.formats.tables.rows import read_entries, read_table
from varkit.formats.token_rows import pair_column
from varkit.progress import notes
from varkit.storage.files import PathLike, given_or_packaged

MAX_COUNT = 1e15  # sums of counts must fit in 64 bits
_THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3}){1,9}"
_COUNTED = re.compile(rf"(.*?[^\s,;])[\s,;]+((?:\d{{1,30}}|{_THOUSANDS})(?:\.\d+)?)")
_COUNT = re.compile(rf"(?:\d+|{_THOUSANDS})(?:\.\d+)?(?:[eE]\+?\d+)?")  # 3, 3.0, 1,200, or a spreadsheet's 1e+16
_NUMERIC = re.compile(r"\d[\d.,' ]*")
_COUNT_NAMES = {"count", "frequency", "freq", ""}


class Variant(NamedTuple):
    """`form` is folded, and `origin` is the file and line."""

    form: str
    word: str
    times: float
    origin: str


def find_list(name: PathLike) -> Path:
    """A file, or else a packaged list such as `latin`."""
    return given_or_packaged(name, "lexicons")


def read_words(path: Path) -> Counter[str]:
    """A word to a line, as it is written there, perhaps with its count. Without one, it counts once.

    It is no table: a line may hold several words, and a space may stand before a count.
    """
    words: Counter[str] = Counter()
    lines = [line for _, line in read_entries(path)]
    if lines and (names := [pair_column(cell) for cell in re.split("[\t,;]", lines[0])])[0] == "form":
        lines = lines[bool(names[1:]) and set(names[1:]) <= _COUNT_NAMES :]
    for line in lines:
        if line.isalpha():
            words[line] += 1
        elif counted := _COUNTED.fullmatch(line):
            words[counted[1].strip('"')] += round(min(float(counted[2].replace(",", "")), MAX_COUNT))
        else:
            words.update(clean(word).strip('"') for word in re.split("[,;]", line.split("\t")[0]) if word.strip())
    if not words:
        raise InputError(f"{path} holds no words. Put one on each line.")
    return words


def read_variants(path: Path) -> list[Variant]:
    """The header and the counts may be left out."""
    rows = read_table(path, [{"form", "norm"}], pair_column, default_header=("form", "norm", "count"))
    numbered = sum(len(cells) > 2 and next(iter(cells)) == "form" and cells["form"].isdecimal() for _, cells in rows)
    if numbered and 2 * numbered >= len(rows):
        raise InputError(f"{rows[0].origin}: the first column holds numbers. Name two columns form and norm.")
    variants, unread = [], []
    for origin, cells in rows:
        form, norm, count = clean(cells.get("form", "")), clean(cells.get("norm", "")), cells.get("count", "")
        if not (is_word(form) and norm):
            raise InputError(
                f"{origin}: a row needs an old form and its modern word, with a tab, comma or semicolon between."
            )
        is_count = count.isdecimal() or _COUNT.fullmatch(count)  # or else a note
        if count and not is_count and _NUMERIC.fullmatch(count):
            unread.append(f"{origin}: cannot read the count {count[:30]!r}")
        times = min(max(float(count.replace(",", "")), 1), MAX_COUNT) if is_count else 1
        # In `Haue, Have` the capital is the sentence's, and in `iohn, John` the word's.
        variants.append(Variant(fold(form), norm if form.islower() else norm.lower(), times, origin))
    if unread:
        notes.warning(f"{unread[0]}. Rows with such counts ({len(unread):,}) count once. Write them like 1200 or 3.5.")
    if not variants:
        raise InputError(f"{path} holds no variants. Put an old form and its modern word on each line.")
    return variants
