"""The differences between letters that may be the editor's and not the scribe's: rules/transcription.tsv."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from varkit.engine.variants.letters import vowels
from varkit.engine.variants.rules import Rule, rewrite
from varkit.engine.variants.tables import RuleSource, rule_list

if TYPE_CHECKING:
    from varkit.corpus.stream import WordStream


@dataclass(frozen=True)
class Transcription:
    """A copy of the table, with the `vowels` that its V and C mean. Without rules, every letter stays."""

    rules: list[Rule]
    vowels: str

    @classmethod
    def read(cls, table: RuleSource | None = None) -> "Transcription":
        """From a file or from rules, or by default the packaged table. The name `none` gives no rules."""
        rules = [] if str(table) == "none" else rule_list("transcription" if table is None else table) or []
        return cls([Rule(*(unicodedata.normalize("NFD", part) for part in rule)) for rule in rules], vowels())

    def plain(self, forms: Sequence[str]) -> list[str]:
        """The folded forms as they are whoever edited them: *vnſí* and *unsi* are both *unsi*."""
        if not self.rules:
            return list(forms)
        decomposed = unicodedata.normalize("NFD", "\n".join([*forms, ""])).split("\n")[:-1]
        rewritten = "\n".join([*rewrite(decomposed, self.rules, self.vowels), ""])
        found = unicodedata.normalize("NFC", rewritten).split("\n")[:-1]
        return [made or form for made, form in zip(found, forms, strict=True)]

    def plain_stream(self, stream: "WordStream") -> "WordStream":
        if not self.rules:
            return stream
        return stream.cached(("plain", *self.rules, self.vowels), lambda: stream.respelled(self.plain(stream.types)))
