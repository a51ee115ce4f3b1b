"""Keys that many spellings of a word share. Their rules are tables in rules/."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import regex

from varkit.engine.variants.rules import Rule, read_rules, rewrite
from varkit.storage.files import DATA

_MARKS = regex.compile(r"\p{M}")


@cache
def key_rules(name: str) -> tuple[Rule, ...]:
    return tuple(read_rules(DATA / "rules" / f"{name}.tsv"))


def without_accents(forms: Iterable[str]) -> list[str]:
    lines = unicodedata.normalize("NFKD", "\n".join([*forms, ""]))
    return (lines if lines.isascii() else _MARKS.sub("", lines)).split("\n")[:-1]


def keys(forms: Iterable[str], rules: Iterable[Sequence[str]], vowels: str | None = None) -> list[str]:
    """The folded forms without accents, rewritten, and with doubled letters made single."""
    rewritten = "\n".join([*rewrite(without_accents(forms), (Rule(*rule) for rule in rules), vowels), ""])
    letters = np.frombuffer(rewritten.encode("utf-32-le", "surrogatepass"), "<u4")
    doubled = np.append(letters[:-1] == letters[1:], False)[: len(letters)] & (letters != ord("\n"))
    return letters[~doubled].tobytes().decode("utf-32-le", "surrogatepass").split("\n")[:-1]


def spelling_keys(forms: Iterable[str]) -> list[str]:
    """*ghelijc*, *gelyk* and *gelick* are all *gelik*."""
    return keys(forms, key_rules("spelling-key"))


def skeleton_rules() -> tuple[Rule, ...]:
    """With these, *ghelijc* and *geleke* are both *glk*."""
    return key_rules("spelling-key") + key_rules("skeleton")


def skeleton_keys(forms: Iterable[str]) -> list[str]:
    return keys(forms, skeleton_rules())
