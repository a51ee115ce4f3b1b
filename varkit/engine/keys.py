"""Keys that many spellings of a word share. Their rules are tables in rules/."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

from varkit.engine.rules import Rule, read_rules, rewrite
from varkit.storage.files import DATA


@cache
def key_rules(name: str) -> tuple[Rule, ...]:
    return tuple(read_rules(DATA / "rules" / f"{name}.tsv"))


def keys(forms: Iterable[str], rules: Iterable[Sequence[str]]) -> list[str]:
    """The folded forms without accents, rewritten, and with doubled letters made single."""
    lines = unicodedata.normalize("NFKD", "".join(f"{form}\n" for form in forms))
    marks = "".join(mark for mark in set(lines) if unicodedata.category(mark)[0] == "M")
    plain = (re.sub(f"[{marks}]", "", lines) if marks else lines).split("\n")[:-1]
    rewritten = "".join(f"{form}\n" for form in rewrite(plain, (Rule(*rule) for rule in rules)))
    return re.sub(r"(.)(?=\1)", "", rewritten).split("\n")[:-1]


def spelling_keys(forms: Iterable[str]) -> list[str]:
    """*ghelijc*, *gelyk* and *gelick* are all *gelik*."""
    return keys(forms, key_rules("spelling-key"))


def skeleton_rules() -> tuple[Rule, ...]:
    """With these, *ghelijc* and *geleke* are both *glk*."""
    return key_rules("spelling-key") + key_rules("skeleton")
