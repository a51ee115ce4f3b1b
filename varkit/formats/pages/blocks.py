"""What PAGE and ALTO share: the blocks of text on a page, and the joining of pages into a document."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from varkit.corpus.document import Document
from varkit.corpus.tokens import BREAK_MARKS
from varkit.errors import counted
from varkit.formats.flow import BLANKS, BLOCK, BROKEN, LINE, Flow
from varkit.formats.input_file import InputFile
from varkit.progress import notes

# The types of PAGE and Transkribus, the zones of SegmOnto, and ALTO's margins.
_FURNITURE = {
    "running head": "header runningtitle runninghead runningheader topmargin",
    "footer": "footer bottommargin",
    "page number": "pagenumber numbering foliation pagination",
    "catchword": "catchword",
    "signature mark": "signaturemark quiremarks",
    "stamp": "stamp digitizationartefact",
}
_LEFT_OUT = {kind: name for name, kinds in _FURNITURE.items() for kind in kinds.split()}
_ASIDES = {"marginalia", "margintext", "margin", "leftmargin", "rightmargin", "footnote", "footnotecontinued"}
_BARE_NUMBER = re.compile(r"\W*\d{1,4}[rv]?\W*")


@dataclass
class Page:
    """A block has its characters, for a Flow, and whether it is an aside: one that stands outside the running text."""

    blocks: list[tuple[str, bool]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def leaves_out(self, types: Iterable[str], characters: str) -> bool:
        """Whether text of these types is the page's furniture, which is then counted."""
        name = next((_LEFT_OUT[kind] for kind in map(_kind, types) if kind in _LEFT_OUT), None)
        if name and characters.strip(BLANKS):
            self.left_out[name] += 1
        return bool(name)

    def add(self, characters: str, types: Sequence[str]) -> None:
        if characters.strip(BLANKS) and not self.leaves_out(types, characters):
            is_aside = not _ASIDES.isdisjoint(map(_kind, types)) or bool(_BARE_NUMBER.fullmatch(characters))
            self.blocks.append((characters, is_aside))

    def document(self, file: InputFile) -> Document:
        """It has no text until `join_pages` has had it, alone or with the other pages."""
        return Document(file.id, "", origin=str(file.path), original=self)


def is_page(document: Document) -> bool:
    return isinstance(document.original, Page)


def join_pages(pages: Sequence[Document], whole: Document) -> Document:
    """`whole` with the text of these pages. An aside waits for the end of a word that is broken around it."""
    parts, waiting, left_out, is_open = list[str](), list[str](), Counter[str](), False
    for page in (document.original for document in pages if isinstance(document.original, Page)):
        left_out += page.left_out
        for characters, is_aside in page.blocks:
            if is_aside:
                waiting += [BLOCK, characters, BLOCK]
            else:
                parts.append(characters)
                is_open = characters.rstrip(BLANKS.replace(BROKEN, ""))[-1] in BREAK_MARKS + BROKEN
            if not is_open:
                parts += waiting
                waiting.clear()
    if left_out:
        kinds = ", ".join(counted(times, name) for name, times in left_out.items())
        notes.info(f"{whole.file or whole.id}: left out {kinds}.")
    text = Flow("".join([*parts, *waiting, LINE])).text
    return replace(whole, text=text, original=None)


def _kind(name: str) -> str:
    """`page-number` and `NumberingZone:page#1` are `pagenumber` and `numbering`."""
    return re.sub(r"[ _-]|zone\b.*|[:#].*", "", name[:100].lower())
