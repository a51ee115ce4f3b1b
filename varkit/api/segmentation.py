"""Finding where the writer changes in one long text."""

import re
from collections.abc import Iterable
from itertools import pairwise

from varkit.api.sources import Source, as_corpus, report_read
from varkit.api.tagger_model import TaggerSource
from varkit.api.tagging import with_lemmas
from varkit.errors import InputError, UsageError, counted, some
from varkit.progress import notes, working
from varkit.verify.breaks.known import known_report
from varkit.verify.breaks.results import BreakReport, KnownPassage
from varkit.verify.breaks.text import LongText
from varkit.verify.breaks.unlabelled import unlabelled_report

LEAST_WORDS = 300
LEAST_KNOWN_WORDS = 200
FEW_WORDS = 2000

Ranges = str | Iterable[str | tuple[str, int, int | None]]
_RANGE = re.compile(r"\s*(\S.*?)\s*=\s*([0-9]{1,12})\s*[-–]\s*([0-9]{1,12})?\s*")


def breaks(
    text: Source,
    *,
    known: Ranges = (),
    known_lines: Ranges = (),
    wording: bool = False,
    tagger: TaggerSource | None = None,
) -> BreakReport:
    """Where the hand changes; or, given passages by two writers or more, where one gives way to another.

    With `wording`, it goes by the rates of frequent words and not by spelling, to find an author under one copyist.
    A passage is `"Stoke=45000-75000"` or `("Stoke", 45000, 75000)`. Without its last number it runs to the end.
    """
    in_words, in_lines = _ranges(known, "--known"), _ranges(known_lines, "--known-lines")
    if wording and (in_words or in_lines):
        raise UsageError("Known passages are always compared on their wording. Leave out --wording.")
    if tagger is not None and not (in_words or in_lines):
        raise UsageError("--tagger needs --known or --known-lines: without those, no lemmas are read.")
    corpus = as_corpus(text, metadata=False)
    if len(corpus) != 1:
        raise InputError(
            f"Breaks are sought in one text; got {counted(len(corpus), 'document')} ({some([d.id for d in corpus])}). "
            "Join them into one text, in their order, or choose one with --where id=ID."
        )
    long_text = LongText.of(corpus[0])
    report_read(1, len(long_text))
    if len(long_text) < LEAST_WORDS or len(long_text.plain_forms) < 2:
        raise InputError(f"{corpus[0].id} is too short, or has no words to compare. Give {LEAST_WORDS} words or more.")
    if in_words or in_lines:
        passages = _passages(long_text, in_words, in_lines)
        return known_report(LongText.of(with_lemmas(corpus, tagger)[0]) if tagger else long_text, passages)
    if len(long_text) < FEW_WORDS:
        notes.info("In so short a text, only hands that spell very differently can be told apart.")
    with working("Seeking breaks"):
        return unlabelled_report(long_text, wording=wording)


def _ranges(given: Ranges, option: str) -> list[tuple[str, int, int | None]]:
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


def _passages(
    text: LongText, in_words: list[tuple[str, int, int | None]], in_lines: list[tuple[str, int, int | None]]
) -> list[KnownPassage]:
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
        if (size := last - first + 1) < LEAST_KNOWN_WORDS:
            raise UsageError(f"A passage of {writer} has {counted(size, 'word')}. Give {LEAST_KNOWN_WORDS} or more.")
    return passages
