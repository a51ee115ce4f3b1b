"""Reflowing marked-up text, with a map of offsets: one space between words, and broken words made whole.

A reader puts the markers below among the characters. XML cannot hold any of them.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray

from varkit.corpus.tokens import BREAK_MARKS

LINE = "\x01"  # the end of a written line, over which a word with a hyphen goes on
BLOCK = "\x02"  # the end of a verse or a paragraph, which ends a word too
JOIN = "\x03"  # any space around it is only the file's layout
BROKEN = "\x04"  # the end of a line, within a word
SPACES = " \t\r\n"
BLANKS = SPACES + LINE + BLOCK + JOIN + BROKEN
TO_LAST = np.array([0, 1])  # less this, a span is its first and its last character

_RUN = re.compile(f"([{BLANKS}](?:[{BLANKS}]+|(?<! )))")
_WORD_END = re.compile(r"\s")


class Flow:
    """`text` has a line for each written line. A word that is broken over two stands whole on the first."""

    def __init__(self, characters: str) -> None:
        parts = _RUN.split(_broken_word().sub(_dehyphenate, characters))
        kept, runs = parts[::2], parts[1::2]
        self._kept_from = starts_of(parts)[::2]
        spacing = list(map(_spacing, runs))
        for n in [n for n, before in enumerate(kept[:-1]) if before[-1:] in BREAK_MARKS]:
            if spacing[n] == "\n" and kept[n + 1][:1].isalnum():
                spacing[n] = "\n\n"  # only an empty line keeps a hyphen from joining the lines
        parts[1::2] = spacing
        if runs and not kept[0]:
            parts[1] = ""
        if runs and not kept[-1]:
            parts[-2] = ""
        if parts[0].startswith(" "):
            parts[0] = parts[0][1:]
            self._kept_from[0] = 1
        self._kept_at = starts_of(parts)[::2]
        self._blocks = [n for n, run in enumerate(runs, 1) if BLOCK in run and BROKEN not in run]
        broken = [n for n, run in enumerate(runs, 1) if BROKEN in run] if BROKEN in "".join(runs) else []
        self.text = _with_line_ends("".join(parts).rstrip(" "), self._kept_at[broken].tolist())

    def fences(self) -> list[int]:
        """Where each verse or paragraph begins in `text`."""
        return self._kept_at[self._blocks].tolist()

    def source_spans(self, spans: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where these words of `text` started and ended among the characters; both `(words, 2)`."""
        return _map_offsets(spans - TO_LAST, self._kept_at, self._kept_from) + TO_LAST

    def text_offsets(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where these characters stand in `text`; for one that has gone, where the text goes on."""
        following = np.append(self._kept_at, [len(self.text)])[np.searchsorted(self._kept_from, offsets, "right")]
        return np.minimum(_map_offsets(offsets, self._kept_from, self._kept_at), following).clip(0, len(self.text))


def starts_of(parts: Sequence[str]) -> NDArray[np.int64]:
    """Where each starts when they are joined, and where the last ends."""
    return np.fromiter(chain([0], map(len, parts)), np.int64, len(parts) + 1).cumsum()


def _map_offsets(offsets: NDArray[np.int64], old: NDArray[np.int64], new: NDArray[np.int64]) -> NDArray[np.int64]:
    part = (np.searchsorted(old, offsets, "right") - 1).clip(0)
    return offsets - old[part] + new[part]


@cache
def _broken_word() -> regex.Pattern[str]:
    letter, between = r"[\p{L}\p{M}\p{Co}]", f"[{SPACES}{JOIN}]*+"
    line_end = f"[{LINE}{BROKEN}][{SPACES}{JOIN}{LINE}{BROKEN}]*+|(?=[{BLANKS}]*?{BROKEN})[{BLANKS}]++"
    # Dutch and German scribes break a word with „, on one line or on both. *Ein- und Ausgang* is no broken word.
    unless = f"(?<!-(?=[{SPACES}{LINE}]*+(?:[uv]n+d|oder) ))"
    return regex.compile(f"[{BREAK_MARKS}„](?<=({letter}).){unless}{between}(?:{line_end})„?(?=({letter}))")


def _dehyphenate(found: regex.Match[str]) -> str:
    """As long as what was found, so that nothing moves. The hyphen of *Noord-Holland* is the word's own."""
    is_compound = found[0][0] in "-‐‑" and found[1].islower() and found[2].isupper()
    return (found[0][0] if is_compound else JOIN) + BROKEN * (len(found[0]) - 1)


@lru_cache(4096)
def _spacing(run: str) -> str:
    if BROKEN in run or (JOIN in run and BLOCK not in run):
        return ""
    return "\n" if LINE in run or BLOCK in run else " "


def _with_line_ends(text: str, within_words: list[int]) -> str:
    parts, done = [], 0
    for place in within_words:
        if place >= done:
            end = _WORD_END.search(text, place)
            if end is None:
                break
            parts += [text[done : end.start()], "\n"]
            done = end.end()
    return "".join([*parts, text[done:]])
