"""Training examples from parallel text."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import cut_at_words, fold
from varkit.engine.alignment.words import Words, align_words, kvec, linked
from varkit.engine.variants.lists import Pair
from varkit.errors import brief_repr, counted
from varkit.formats.parallel import ParallelLine, read_parallel
from varkit.normaliser.examples import TrainingWords
from varkit.progress import notes
from varkit.storage.files import PathLike

Parallel = PathLike | Iterable[PathLike] | Iterable[tuple[str, str]]


class ParallelText:
    def __init__(self, lines: Sequence[tuple[str, str]]) -> None:
        folded = cache(fold)
        moderns = [cut_at_words(modern)[1::2] for _, modern in lines]
        unquoted = _without_quotation_marks(Counter(chain.from_iterable(moderns)))
        moderns = [[unquoted.get(word, word) for word in line] for line in moderns]
        self._cut = list(zip((cut_at_words(old) for old, _ in lines), moderns, strict=True))
        self.lines: list[tuple[Words, Words]] = [
            (tuple(map(folded, old[1::2])), tuple(map(folded, modern))) for old, modern in self._cut
        ]

    def aligned_lines(self) -> list[list[Word]]:
        """The old text as tokens, each with its modern form if it has one. Words that are joined make one token."""
        word = cache(Word)
        lines = []
        for (parts, modern), links in zip(self._cut, align_words(self.lines), strict=True):
            old, starting, tokens, place = parts[1::2], {link[0]: link for link in links}, [], 0
            while place < len(old):
                if not parts[2 * place].isspace():
                    tokens += [word(mark, norm=mark) for mark in parts[2 * place] if not mark.isspace()]
                link = starting.get(place)
                if link and link[1] - place > 1 and not "".join(parts[2 * place + 2 : 2 * link[1] : 2]).isspace():
                    link = None  # nothing is joined across punctuation
                form, norm = linked(old, modern, link) if link else (old[place], "")
                tokens.append(word(form, norm=norm))
                place = link[1] if link else place + 1
            lines.append(tokens + [word(mark, norm=mark) for mark in parts[-1] if not mark.isspace()])
        return lines


def _without_quotation_marks(counts: Counter[str]) -> dict[str, str]:
    """An apostrophe on a word that is far commoner without it opens or closes a quotation, but for *fathers'*."""
    bare = {word: word.strip("'’") for word in counts if not word.isalpha() and not word.endswith(("s'", "s’"))}
    return {word: plain for word, plain in bare.items() if counts[plain] + counts[plain.lower()] > 20 * counts[word]}


@dataclass(frozen=True)
class Alignment:
    """`lexicon` counts each pair of an old and a modern word. `lines` are the old text's tokens, with a `norm` on
    those that were aligned; K-vec gives none."""

    lexicon: Counter[Pair]
    lines: list[list[Word]]
    __repr__ = brief_repr


def parallel_lines(parallel: Parallel, encoding: str) -> list[ParallelLine]:
    items = [parallel] if isinstance(parallel, str | os.PathLike) else list(parallel)
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    given = [ParallelLine(*item) for item in items if not isinstance(item, str | os.PathLike)]
    return given + (read_parallel(paths, encoding) if paths else [])


def align_and_report(lines: list[ParallelLine]) -> list[list[Word]]:
    text = ParallelText(lines)
    tokens = text.aligned_lines()
    words, lost = sum(len(old) for old, _ in text.lines), sum(not word.norm for line in tokens for word in line)
    notes.info(f"Read {counted(len(lines), 'line')} with {counted(words, 'old word')}, and aligned {words - lost:,}.")
    if 2 * lost > words:
        notes.warning("Most words have no partner. Check that the two sides agree line for line.")
    return tokens


def _align_by_letters(lines: list[ParallelLine]) -> Alignment:
    tokens = align_and_report(lines)
    return Alignment(TrainingWords.of([Document.of_lines("", tokens)]).pairs(), tokens)


def _align_by_kvec(lines: list[ParallelLine]) -> Alignment:
    lexicon = kvec(ParallelText(lines).lines)
    notes.info(f"Read {counted(len(lines), 'line')}, and found {counted(len(lexicon), 'pair')}.")
    return Alignment(lexicon, [])


ALIGNERS = {"default": _align_by_letters, "k-vec": _align_by_kvec}
