"""The `.fromdb` files of the Corpus Gysseling, which look like XML but are not.

    <L 12:3> <C 700_VAN> va<A >n</A> <C 0_HUIS> h[use] <q> amen

`<L>` starts a line, `<C>` gives the next word's tag and lemma, and `<q>` marks a word that has none. `<A>` is an
expansion, brackets hold what the editor has supplied, and `+` is a space within a word.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import GAP
from varkit.errors import InputError, counted
from varkit.formats.input_file import DIPLOMATIC, InputFile
from varkit.formats.markup import unescape_html
from varkit.progress import notes
from varkit.storage.files import split_lines

MAIN_SHARE = 0.75  # of the words, for a date or a place to be that of the whole
FIRST_NOTE_LINE = 50

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<header>\s*<docId>|<(?:datering|lokalisering|statushand) |<L \d+:\d+>)")
_PIECE = re.compile(r"<(?!/?A\s*>)([^<>]*)>|((?:</?A\s*>|[^\s<])+)|<")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*['"]([^'"]*)""")
_LINE_NUMBER = re.compile(r"\s*<L\s+(\w+):(\d{1,9})")
_HEADER_FIELDS = {"docId": "id", "genre": "genre", "bron_afk": "source", "bron_oms": "title"}
_EXPANSION = re.compile(r"<A\s*>.*?(?:</A>|$)")
_LOST = re.compile(r"\[[.\s]*\.\]|\.{3,}")
_PUNCTUATION = ".,;:/?!"


def recognises(file: InputFile) -> bool:
    return bool(_OPENING.match(file.raw))


def read(file: InputFile) -> list[Document]:
    source = _source(file)
    header = source[: source.find("</header>") + 1]
    found = {name: re.search(f"<{tag}>([^<]*)", header) for tag, name in _HEADER_FIELDS.items()}
    metadata = {name: value[1].strip() for name, value in found.items() if value}
    lines, words, analysis = list[list[str]]([[]]), list[Word](), ""
    labels = dict.fromkeys(("date", "place", "region"), "")
    shares = {name: Counter[str]() for name in labels}
    for number, line in _without_notes("\n" * header.count("\n") + source[len(header) - 1 if header else 0 :], file):
        for tag, written in _PIECE.findall(line):
            if written:
                text, own = _words(written, analysis, file.reading)
                lines[-1].append(text)
                words += own
                analysis = ""
                for name, value in labels.items():
                    shares[name][value] += 1
            elif not tag:
                raise InputError(f"{file.path}, line {number}: a < has no >. Close the tag.")
            elif tag.startswith("C ") or tag == "q":
                analysis = tag[2:]
            elif tag.startswith("L "):
                lines.append([])
            else:
                labels |= _labels(tag)
    metadata |= {name: _main_label(name, counts) for name, counts in shares.items()}
    text = "".join(" ".join(filter(None, line)) + "\n" for line in lines if line)
    return [Document(metadata.pop("id", "") or file.id, text, metadata, tuple(words), str(file.path))] if words else []


def _source(file: InputFile) -> str:
    try:
        return file.text
    except InputError:
        if file.encoding != "utf-8" or not recognises(file):
            raise
        return file.raw.decode("latin-1")  # as the corpus is published


def _without_notes(body: str, file: InputFile) -> Iterator[tuple[int, str]]:
    """The editor's footnotes are untagged lines, whose numbers leap to 50 at the foot of their page."""
    previous, is_note, left_out = ("", 0), False, 0
    for number, line in enumerate(split_lines(body), 1):
        if found := _LINE_NUMBER.match(line):
            page, own = found[1], int(found[2])
            leaps = own == FIRST_NOTE_LINE and previous[1] < own - 1
            is_note = page == previous[0] and (leaps or is_note) and "<C " not in line
            previous = page, own
        if found and is_note:
            left_out += 1
        else:
            yield number, line
    if left_out:
        notes.info(f"{file.path}: left out {counted(left_out, 'line')} of footnotes.")


@lru_cache(1 << 16)
def _words(written: str, analysis: str, reading: str) -> tuple[str, tuple[Word, ...]]:
    """Its text, and its word with any punctuation after it."""
    if reading == DIPLOMATIC:
        text = re.sub(r"(?:\[[^\[\]]*\])+", GAP, _EXPANSION.sub("", written))
    else:
        is_dotted = "<A" in written and written.startswith(".") and written.endswith(".")  # marks of abbreviation
        text = re.sub(r"</?A\s*>|[\[\]]", "", _LOST.sub(GAP, written[1:-1] if is_dotted else written))
    text = re.sub(r"&#?\w+;", lambda entity: unescape_html(entity[0]), text)
    text = " ".join(text.replace("+", " ").split()) or text
    if not text:
        return text, ()
    tag, _, lemma = analysis.strip().partition("_")
    bare = re.sub("[#*@]", "", tag)  # these link the parts of one word
    form = text if text.startswith(".") else text.rstrip(_PUNCTUATION + " ") or text  # .xij. keeps its dots
    word, after = Word(form, bare, lemma.lower(), is_part=bare != tag), text[len(form) :].strip()
    return text, (word, Word(after)) if after else (word,)


def _labels(tag: str) -> dict[str, str]:
    """Places and regions are the corpus's own numbers. Two are a doubt."""
    name, given = tag.partition(" ")[0], dict(_ATTRIBUTE.findall(tag))

    def either(*keys: str, between: str = "; ") -> str:
        values = [] if name.startswith("end-") else [given.get(key, "").strip() for key in keys]
        return between.join(dict.fromkeys(value for value in values if value.strip("0")))

    if name.removeprefix("end-") == "datering":
        return {"date": either("jaar_van", "jaar_tot", between="-")}
    if name.removeprefix("end-") == "lokalisering":
        region = either("regio_1", "regio_2")
        return {"place": either("plaats_1", "plaats_2") or (region and f"region {region}"), "region": region}
    return {}


def _main_label(name: str, words: Counter[str]) -> str:
    """A later note on the back does not change a charter's date, but a cartulary spans those of its parts."""
    del words[""]
    if not words or max(words.values()) >= MAIN_SHARE * words.total():
        return max(words, key=words.__getitem__, default="")
    if name != "date":
        return "; ".join(words)
    years = sorted((year for span in words for year in span.split("-")), key=lambda year: year.zfill(4))
    return f"{years[0]}-{years[-1]}"
