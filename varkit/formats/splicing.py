"""Handing a file back: changes are spliced into its own bytes, so that all else stays as it was."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from varkit.formats.markup import attribute

Edit = tuple[int, int, bytes]  # what takes the place of the bytes from start to end
Attributes = tuple[tuple[str, str], ...]

_ATTRIBUTE = re.compile(rb"""(?<=\s)([^\s=<]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass
class Precedence:
    """Between the annotation that a file has and ours. `kept` counts, by layer, the file's own that differ."""

    overwrite: bool = False
    kept: Counter[str] = field(default_factory=Counter)

    def writes(self, layer: str, own: str, ours: str, decided: str = "") -> bool:
        """`decided` names the layers in which ours is an editor's choice."""
        if not ours or ours == own:
            return False
        if own and not self.overwrite and layer not in decided:
            self.kept[layer] += 1
            return False
        return True


def spliced(content: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits are in order, and do not overlap."""
    result, done = bytearray(), 0
    for start, end, new in edits:
        result += content[done:start]
        result += new
        done = end
    result += content[done:]
    return bytes(result)


def attributes(values: Iterable[tuple[str, str]]) -> str:
    """Those that have a value, each after a space."""
    return "".join([f' {name}="{attribute(value)}"' for name, value in values if value])


@lru_cache(1 << 16)
def _attribute_bytes(values: Attributes) -> bytes:
    return attributes(values).encode()


def with_attributes(start_tag: bytes, values: Attributes) -> bytes:
    """In the place of any that it has of the same name."""
    for name, value in values:
        for found in _ATTRIBUTE.finditer(start_tag) if name.encode() in start_tag else ():
            if found[1] == name.encode():
                start_tag = (
                    start_tag[: found.start()] + _attribute_bytes(((name, value),))[1:] + start_tag[found.end() :]
                )
                values = tuple(other for other in values if other[0] != name)
                break
    end = -2 if start_tag.endswith(b"/>") else -1
    return start_tag[:end] + _attribute_bytes(values) + start_tag[end:]
