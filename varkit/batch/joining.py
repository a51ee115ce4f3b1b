"""Pieces of output that were written apart, each a whole file, made into one file as they arrive."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

Pieces = Iterator[bytes]
Join = Callable[[Pieces], Pieces]

_VERTICAL_ID = re.compile(rb'^(<text\b[^>\n]*? id=")([^"]*)', re.MULTILINE)


def concatenated(pieces: Pieces) -> Pieces:
    return pieces


def with_empty_lines(pieces: Pieces) -> Pieces:
    for number, piece in enumerate(pieces):
        yield b"\n" * bool(number) + piece


def _if_several(join: Join) -> Join:
    def joined(pieces: Pieces) -> Pieces:
        first = list(islice(pieces, 2))
        yield from first if len(first) < 2 else join(chain(first, pieces))

    return joined


def ended_by(end: bytes, surplus: bytes = b"") -> Join:
    return _if_several(lambda pieces: (piece.removesuffix(end).rstrip(surplus) + end for piece in pieces))


def within(opening: str, closing: str) -> Join:
    """Elements in one root, which a piece may have of its own."""
    head, tail = opening.encode(), closing.encode()
    return _if_several(lambda pieces: chain([head], (p.removeprefix(head).removesuffix(tail) for p in pieces), [tail]))


def with_distinct_ids(pieces: Pieces) -> Pieces:
    """For the vertical format."""
    taken = set[bytes]()

    def distinct(found: re.Match[bytes]) -> bytes:
        id = found[2]
        while id in taken:
            id += b"_%d" % (len(taken) + 1)
        taken.add(id)
        return found[1] + id

    return (_VERTICAL_ID.sub(distinct, piece) for piece in pieces)
