"""Word pairs from parallel text."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from varkit.corpus.document import Document, Word
from varkit.engine.known_variants import Pair
from varkit.engine.kvec import kvec
from varkit.errors import counted, require_choice
from varkit.formats.parallel import ParallelLine, read_parallel
from varkit.normaliser.examples import Examples
from varkit.normaliser.parallel_text import ParallelText
from varkit.progress import notes
from varkit.storage.files import PathLike

Parallel = PathLike | Iterable[PathLike] | Iterable[tuple[str, str]]
ALIGNERS = ("default", "k-vec")


@dataclass(frozen=True)
class Alignment:
    """`lexicon` counts each pair of an old and a modern word. `lines` are the old text's tokens, with a `norm` on
    those that were aligned; K-vec gives none."""

    lexicon: Counter[Pair]
    lines: list[list[Word]]


def align(parallel: Parallel, *, method: str = "default", encoding: str = "utf-8") -> Alignment:
    """From files, or from pairs of an old and a modern line."""
    require_choice("method", method, ALIGNERS)
    if method == "k-vec":
        lines = parallel_lines(parallel, encoding)
        lexicon = kvec(ParallelText(lines).lines)
        notes.info(f"Read {counted(len(lines), 'line')}, and found {counted(len(lexicon), 'pair')}.")
        return Alignment(lexicon, [])
    tokens = aligned(parallel_lines(parallel, encoding))
    return Alignment(Examples.of([Document.of_lines("", tokens)]).pairs(), tokens)


def parallel_lines(parallel: Parallel, encoding: str) -> list[ParallelLine]:
    items = [parallel] if isinstance(parallel, str | os.PathLike) else list(parallel)
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    given = [ParallelLine(*item) for item in items if not isinstance(item, str | os.PathLike)]
    return given + (read_parallel(paths, encoding) if paths else [])


def aligned(lines: list[ParallelLine]) -> list[list[Word]]:
    text = ParallelText(lines)
    tokens = text.aligned_lines()
    words, lost = sum(len(old) for old, _ in text.lines), sum(not word.norm for line in tokens for word in line)
    notes.info(f"Read {counted(len(lines), 'line')} with {counted(words, 'old word')}, and aligned {words - lost:,}.")
    if 2 * lost > words:
        notes.warning("Most words have no partner. Check that the two sides agree line for line.")
    return tokens
