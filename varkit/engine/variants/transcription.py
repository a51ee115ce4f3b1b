"""The differences between letters that may be the editor's and not the scribe's: rules/transcription.tsv."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING

from varkit.corpus.document import Document
from varkit.corpus.tokens import cut_at_words, fold_all
from varkit.engine.variants.letters import vowels
from varkit.engine.variants.rules import Rule, read_rules, rewrite

if TYPE_CHECKING:  # they bring SciPy, which a search with a model does without
    from varkit.corpus.stream import WordStream
    from varkit.engine.variants.tables import RuleSource


@dataclass(frozen=True)
class Transcription:
    """A copy of the table, with the `vowels` that its V and C mean. Without rules, every letter stays."""

    rules: list[Rule]
    vowels: str

    @classmethod
    def read(cls, table: "RuleSource | None" = None) -> "Transcription":
        """From a file or from rules, or by default the packaged table. The name `none` gives no rules."""
        table = "transcription" if table is None else table
        rules = [] if str(table) == "none" else read_rules(table) if isinstance(table, str | PathLike) else table
        return cls([Rule(*(unicodedata.normalize("NFD", part) for part in rule)) for rule in rules], vowels())

    def plain(self, forms: Sequence[str]) -> list[str]:
        """The folded forms as they are whoever edited them: *vnſí* and *unsi* are both *unsi*."""
        if not self.rules:
            return list(forms)
        decomposed = unicodedata.normalize("NFD", "\n".join([*forms, ""])).split("\n")[:-1]
        rewritten = "\n".join([*rewrite(decomposed, self.rules, self.vowels), ""])
        found = unicodedata.normalize("NFC", rewritten).split("\n")[:-1]
        return [made or form for made, form in zip(found, forms, strict=True)]

    def plain_documents(self, documents: Sequence[Document]) -> list[Document]:
        """For counting, since offsets move. A word keeps its first capital, which may show a name."""
        if not self.rules:
            return list(documents)
        texts = [cut_at_words(document.text) for document in documents]
        annotated = {word.form for document in documents for word in document.words}
        written = list(annotated.union(*(parts[1::2] for parts in texts)))
        folded = fold_all(written)
        changed = {
            word: plain.capitalize() if word[:1].isupper() else plain
            for word, form, plain in zip(written, folded, self.plain(folded), strict=True)
            if plain != form
        }
        return [
            replace(
                document,
                text="".join(map(changed.get, parts, parts)),
                words=tuple(w._replace(form=changed[w.form]) if w.form in changed else w for w in document.words),
            )
            for document, parts in zip(documents, texts, strict=True)
        ]

    def plain_stream(self, stream: "WordStream") -> "WordStream":
        if not self.rules:
            return stream
        return stream.cached(("plain", *self.rules, self.vowels), lambda: stream.respelled(self.plain(stream.types)))
