"""Vowels and consonants, and the clusters they form."""

import unicodedata
from functools import cache
from itertools import groupby

from varkit.formats.tables.rows import read_table
from varkit.storage.files import DATA

FORMAT_3_VOWELS = "aeiouyvjæøœıȷəɛɔᵫỽꜳꜵꜷꜹꜻꜽꝏꝍꝋꝡαεηιουωаеєиіоуыэюяъьѣѡѥѧѩѫѭѵѹꙋꙑꙗ"  # as released: never edit


@cache
def vowels() -> str:
    rows = read_table(DATA / "rules" / "letters.tsv", [{"letters", "class"}])
    return "".join("".join(row.cells["letters"].split()) for row in rows if row.cells["class"] == "vowel")


@cache
def is_vowel(letter: str, among: str | None = None) -> bool:
    """By the table, or `among` the vowels that a stored model carries."""
    return unicodedata.normalize("NFKD", letter)[0].lower() in (vowels() if among is None else among)


def clusters(form: str) -> tuple[str, ...]:
    """Runs of vowels and of consonants: l-ae-t-e-n. A combining mark stays with its letter."""
    if form.isascii():
        return tuple("".join(run) for _, run in groupby(form, is_vowel))
    runs: list[str] = []
    for letter in form:
        if runs and (unicodedata.category(letter)[0] == "M" or is_vowel(letter) == is_vowel(runs[-1][0])):
            runs[-1] += letter
        else:
            runs.append(letter)
    return tuple(runs)
