"""Handing a file back: changes are spliced into its own bytes, so that all else stays as it was."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from varkit.formats.markup import attribute

Edit = tuple[int, int, bytes]  # what takes the place of the bytes from start to end

_ATTRIBUTE = re.compile(rb"""([^\s=<]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass
class Precedence:
    """Between the annotation that a file has and ours. `kept` counts, by layer, the file's own that differ."""

    overwrite: bool = False
    kept: Counter[str] = field(default_factory=Counter)

    def writes(self, layer: str, own: str, ours: str) -> bool:
        if not ours or ours == own:
            return False
        if own and not self.overwrite:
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


def with_attributes(start_tag: bytes, values: Mapping[str, str]) -> bytes:
    new = dict(values)

    def replaced(found: re.Match[bytes]) -> bytes:
        name = found[1].decode()
        return attributes([(name, new.pop(name))])[1:].encode() if name in new else found[0]

    if any(name.encode() in start_tag for name in values):
        start_tag = _ATTRIBUTE.sub(replaced, start_tag)
    end = -2 if start_tag.endswith(b"/>") else -1
    return start_tag[:end] + attributes(new.items()).encode() + start_tag[end:]
