"""The one notation for rewrite rules: `from → to / left_right`, and tables of them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import regex

from varkit.corpus.tokens import MAX_WORD_LENGTH, fold
from varkit.engine.variants.letters import is_vowel
from varkit.errors import InputError
from varkit.formats.tables.rows import read_table
from varkit.storage.files import PathLike, given_or_packaged

NOTHING = "∅"
FINAL = "_#"
# Other characters, such as the + of a clitic or the * of a correction, are an editor's and not the scribe's.
LETTERS = regex.compile(r"[\p{L}\p{M}\p{Co}']*")
_COMBINING_MARK = r"[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u2de0-\u2dff\ufe20-\ufe2f]"
_COLUMNS = {"normal": "from", "source": "from", "written": "to", "target": "to"}


class Rule(NamedTuple):
    """In a context, `_` is the rule's place, `#` the edge of the word, `V` a vowel, `C` a consonant and `M` a
    combining mark."""

    source: str
    target: str
    context: str = ""

    def __str__(self) -> str:
        if self.context == FINAL and not (self.source and self.target):
            return f"final deletion: {self.source}" if self.source else f"final insertion: {self.target}"
        change = f"{self.source or NOTHING} → {self.target or NOTHING}"
        return f"{change} / {self.context}" if self.context else change

    @property
    def keeps(self) -> bool:
        return self.source == self.target

    def pattern(self, alphabet: Iterable[str], vowels: str | None = None) -> re.Pattern[str]:
        """Finds the rule's source in words that stand on lines of their own, between newlines."""
        if "V" not in (written := self.source + self.context) and "C" not in written:
            return _compile(self, "a")
        return _compile(self, "".join(sorted(one for one in {*alphabet, *ascii_lowercase} if is_vowel(one, vowels))))

    def turns(self, source: str, target: str, left: str = "", right: str = "") -> bool:
        """Whether one application makes `target` of `source`, which stands in a word between `left` and `right`."""
        for start in range(len(source) - len(self.source) + 1):
            before, after = source[:start], source[start + len(self.source) :]
            if (before + self.source + after, before + self.target + after) == (source, target):
                line = f"\n{left}{source}{right}\n"
                if not self.context or self.pattern(line).match(line, 1 + len(left) + start):
                    return True
        return False


@lru_cache(4096)  # each new set of vowels makes new patterns
def _compile(rule: Rule, vowels: str) -> re.Pattern[str]:
    classes = {"#": r"\n", "V": rf"[\0{re.escape(vowels)}]", "C": rf"[^{re.escape(vowels)}\n]"}  # there may be none
    classes["M"] = _COMBINING_MARK
    left, _, right = rule.context.partition("_")
    before, source, after = (
        "".join(classes.get(symbol) or re.escape(symbol) for symbol in part) for part in (left, rule.source, right)
    )
    # The source comes first, so that the search can skip to its first letter.
    return re.compile(f"{source}(?<={before}{source})(?={after})")


def rewrite(forms: Iterable[str], rules: Iterable[Rule], vowels: str | None = None) -> list[str]:
    """Each form after all the rules, in order. All forms are done at once."""
    lines = "\n".join(["", *forms, ""])
    alphabet = set(lines)
    for rule in rules:
        alphabet.update(rule.target)
        if rule.context or not rule.source.islower():
            lines = rule.pattern(alphabet, vowels).sub(rule.target.replace("\\", r"\\"), lines)
        else:
            lines = lines.replace(rule.source, rule.target)
    return lines.split("\n")[1:-1]


def read_rules(table: PathLike) -> list[Rule]:
    """The rules of a file, or of a packaged table such as `middle-dutch`."""
    path = given_or_packaged(table, "rules")
    rows = read_table(path, [{"from", "to"}], lambda name: _COLUMNS.get(name.lower(), name.lower()))
    if not rows:
        raise InputError(f"{path} holds no rules. Add a row for each, under the columns from and to.")
    return list(dict.fromkeys(_parse_rule(*row) for row in rows))


def _parse_rule(origin: str, cells: dict[str, str]) -> Rule:
    source, target = ("" if cells[side] in (NOTHING, "0", "-") else cells[side] for side in ("from", "to"))
    context = "".join(cells.get("context", "").split())
    if not (source or target) or max(map(len, (source, target, context))) > MAX_WORD_LENGTH:
        raise InputError(f"{origin}: a rule needs 1 to {MAX_WORD_LENGTH} letters under from or to.")
    if not LETTERS.fullmatch(source + target) or "Ø" in (source, target):
        raise InputError(
            f"{origin}: from and to hold letters only, one spelling each; got {source!r} and {target!r}. For nothing, "
            f"write 0: a spreadsheet may have saved {NOTHING} as ?. Give each alternative its own row."
        )
    if context and not (re.fullmatch("#?[^#_]*_[^#_]*#?", context) and LETTERS.fullmatch(re.sub("[#_]", "", context))):
        raise InputError(f"{origin}: cannot read the context {context!r}. Write it like _#, #_, V_C or _e.")
    return Rule(source if source in ("V", "C", "M") else fold(source), fold(target), "" if context == "_" else context)
