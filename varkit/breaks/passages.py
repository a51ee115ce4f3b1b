"""The passages whose writers a user knows, as typed."""

import re
from collections.abc import Iterable
from itertools import pairwise

from varkit.breaks.results import KnownPassage
from varkit.breaks.text import LongText
from varkit.errors import UsageError, counted

MIN_KNOWN_WORDS = 200
Range = tuple[str, int, int | None]
Ranges = str | Iterable[str | Range]
_RANGE = re.compile(r"\s*(\S.*?)\s*=\s*([0-9]{1,12})\s*[-–]\s*([0-9]{1,12})?\s*")


def parse_ranges(given: Ranges, option: str) -> list[Range]:
    ranges = []
    for item in [given] if isinstance(given, str) else given:
        written = item
        if isinstance(item, tuple | list) and len(item) == 3:
            written = f"{item[0]}={item[1]}-{'' if item[2] is None else item[2]}"
        found = _RANGE.fullmatch(str(written))
        if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]):
            raise UsageError(
                f"{option} takes WRITER=FROM-TO, counted from 1, such as A=500-8500 or B=45000-; got {item!r}."
            )
        ranges.append((found[1], int(found[2]), int(found[3]) if found[3] else None))
    return ranges


def known_passages(text: LongText, in_words: list[Range], in_lines: list[Range]) -> list[KnownPassage]:
    lines = text.line_starts.tolist()
    for ranges, unit, count in ((in_words, "word", len(text)), (in_lines, "line", len(lines) - 1)):
        for writer, first, last in ranges:
            if (last or first) > count:
                raise UsageError(
                    f"The passage of {writer} reaches {unit} {last or first:,}; the text has {counted(count, unit)}."
                )
    passages = [KnownPassage(writer, first, last or len(text)) for writer, first, last in in_words]
    passages += [KnownPassage(writer, lines[first - 1] + 1, lines[last or -1]) for writer, first, last in in_lines]
    passages.sort(key=lambda passage: passage.first)
    for one, other in pairwise(passages):
        if other.first <= one.last:
            raise UsageError(
                f"The passages of {one.writer} and {other.writer} overlap at word {other.first:,}. Shorten one."
            )
    if len({passage.writer for passage in passages}) < 2:
        raise UsageError(f"Give passages by two writers or more; got only {passages[0].writer}.")
    for writer, first, last in passages:
        if (size := last - first + 1) < MIN_KNOWN_WORDS:
            raise UsageError(f"A passage of {writer} has {counted(size, 'word')}. Give {MIN_KNOWN_WORDS} or more.")
    return passages
