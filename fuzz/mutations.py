"""Ways to spoil a sound input. Most keep its outer structure, so that it gets past the first check."""

import io
import json
import re
import zipfile

import numpy as np

LARGE = 150_000  # bytes: linear work on these takes a fraction of the time limit, and quadratic work many times it
ODD = [
    *" \t\n\r\0\x01\x04\x0b\x1c\x85\xa0\xad\u2028\ufeff\ufffe\u0301\ue000𝔞²٣İßſ…„¬•∅",
    *"-_.,;:|#*!?@=+/\\'\"()[]{}<>&%0a",
    *("", "\r\n", "\n\n", "-\n", "..", "a ", "\u0301\u0323", "〈…〉", "&#0;", "&#10;", "&#xd800;", "\\ud800", "]]>"),
    *("-1", "+1", "1_0", "00", "1e999", "nan", "2147483648", "9" * 19, "9" * 400, "9" * 5000, "x" * 300),
    *("utf-7", "utf-32", "cp037", "idna", "punycode", "unicode_escape", "undefined", "hex"),
]
ODD_VALUES = [None, True, 0, 1, -1, 0.5, 300, 10**6, 2**31, 2**63, 10**30, 1e308, float("nan"), "", "a", "\ud800"]
ODD_VALUES += [" ", "a b", "a\nb", [], [[]], [None], [-1], ["a"], {}, {"a": None}]

_PIECE = re.compile(r"\w+|.", re.DOTALL)
_TAG = re.compile(r"<(/?)([\w:.-]+)[^<>]*?(/?)>")
_ATTRIBUTE = re.compile(r' ([\w:.-]+)="([^"]*)"')


class Mutator:
    """Of `large` inputs, one part is repeated until it has up to LARGE bytes."""

    def __init__(self, rng, *, large):
        self.rng, self.large = rng, large

    def _repeated(self, part):
        if not self.large:
            return part * self.rng.choice([0, 2, 3])
        self.large = False
        return part * (LARGE // max(len(part), 4))

    def _rounds(self):
        return range(self.rng.choice([1, 1, 1, 2] if self.large else [1, 1, 2, 3, 6]), 0, -1)

    def file(self, raw):
        if raw.startswith(b"PK"):
            return self.archive(raw, lambda _, member: self.file(member))
        text = raw.decode(errors="surrogateescape")
        for left in self._rounds():
            is_markup = text.startswith("<") and self.rng.random() < 0.75
            change = self._markup if is_markup else self._records if text.startswith("{") else self._text
            text = change(text, left == 1 and self.large)
        raw = text.encode(errors="surrogateescape")
        return self.bytes(raw) if self.rng.random() < 0.03 else raw

    def bytes(self, raw):
        place = self.rng.randrange(len(raw) + 1)
        rest = raw[place + 1 :] if self.rng.random() < 0.8 else b""
        return raw[:place] + self.rng.randbytes(1) + rest

    def _text(self, text, is_pumped):
        rng = self.rng
        pieces = (text.splitlines(keepends=True) if rng.random() < 0.2 else _PIECE.findall(text)) or [""]
        start = rng.randrange(len(pieces))
        end = start + rng.choice([0, 1, 1, 1, 2, 4])
        own, other = "".join(pieces[start:end]), rng.choice([rng.choice(ODD), rng.choice(pieces)])
        if is_pumped:
            new = self._repeated(rng.choice([own or other, other]))
        else:
            new = rng.choice([other, other, own + other, own * 2, ""])
        return "".join([*pieces[:start], new, *pieces[end:]])

    def _markup(self, text, is_pumped):
        rng, elements = self.rng, _elements(text)
        if not elements:
            return self._text(text, is_pumped)
        (start, inner, close, end), (a, b, c, d) = rng.choice(elements), rng.choice(elements)
        opening, content, closing = text[start:inner], text[inner:close], text[close:end]
        other, around = rng.choice([text[a:d], text[a:b] + text[c:d]]), (text[a:b], text[c:d])
        kind = rng.randrange(7)
        if kind < 2:  # an attribute: its own, or another element's
            given = _ATTRIBUTE.findall(opening if kind and '="' in opening else text) or [("n", "1")]
            name, value = rng.choice(given)
            value = self._text(value, is_pumped) if rng.random() < 0.7 else rng.choice(given)[1]
            bare = re.sub(f' {re.escape(name)}="[^"]*"', "", opening)
            place = len(bare.removesuffix(">").removesuffix("/"))
            new = bare[:place] + f' {name}="{value}"' * (rng.random() < 0.9) + bare[place:] + content + closing
        elif kind == 2:
            new = opening + self._text(content.partition("<")[0], is_pumped) + closing
        elif kind == 3:
            depth = rng.choice([120, 245, 2000]) if is_pumped else 1
            new = around[0] * depth + (text[start:end] * (50 if is_pumped else 1))[:LARGE] + around[1] * depth
        elif is_pumped:
            new = self._repeated(rng.choice([text[start:end], opening + closing, other]))
        else:
            new = rng.choice(["", content, other, other + text[start:end], opening + other + content + closing])
        return text[:start] + new + text[end:]

    def _records(self, text, is_pumped):
        lines = text.split("\n")
        number = self.rng.randrange(max(len(lines) - 1, 1))
        try:
            lines[number] = json.dumps(self.tree(json.loads(lines[number])))
        except ValueError:
            return self._text(text, is_pumped)
        return "\n".join(lines) if self.rng.random() < 0.7 else self._text(text, is_pumped)

    def tree(self, node, is_root=True):
        """One value of a JSON tree is changed, dropped or repeated."""
        rng = self.rng
        if node and isinstance(node, dict | list) and (is_root or rng.random() < 0.85):
            key = rng.choice(list(node)) if isinstance(node, dict) else rng.randrange(len(node))
            if rng.random() < 0.05:
                del node[key]
            else:
                node[key] = self.tree(node[key], False)
            return node
        if isinstance(node, str) and rng.random() < 0.5:
            return self._text(node, self.large)
        if isinstance(node, list) and rng.random() < 0.5:
            return rng.choice([node[:-1], node * 2, node[::-1]])
        return rng.choice(ODD_VALUES)

    def archive(self, raw, spoil, choose=None):
        """A valid zip file with one member spoilt, or now and then an invalid one."""
        if self.rng.random() < 0.03:
            return self.bytes(raw)
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(packed, "w") as new:
            chosen = (choose or self.rng.choice)(old.namelist())
            for name in old.namelist():
                new.writestr(zipfile.ZipInfo(name), spoil(name, old.read(name)) if name == chosen else old.read(name))
        return packed.getvalue()

    def model(self, raw):
        def spoil(name, member):
            return json.dumps(self.tree(json.loads(member))) if name.endswith(".json") else self._array(member)

        def choose(names):
            return self.rng.choice(["manifest.json", "state.json", "state.json", *self.rng.choices(names, k=2)])

        return self.archive(raw, spoil, choose)

    def _array(self, member):
        rng, array, file = self.rng, np.atleast_1d(np.load(io.BytesIO(member))), io.BytesIO()
        if rng.random() < 0.1:  # a header that promises more than there is
            shape = rng.choice([(10**9,), (10**9, 0), (0, 10**9), (10**5, 10**5), (-1,)])
            np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
            return file.getvalue()
        if array.size and array.dtype.kind != "U" and rng.random() < 0.5:
            value = rng.choice([0, -1, 255, 60_000, 2**31 - 1, 1e30, np.nan, np.inf])
            array = array.astype(type(value))
            array.flat[rng.choice([0, -1, rng.randrange(array.size), slice(None)])] = value
        else:
            shapes = [array[:-1], array[..., :-1], array[:0], array[::-1], array.T, array[None], array.ravel()]
            array = rng.choice([*shapes, np.concatenate([array, array]), np.array(1), array.astype("U3")])
        np.save(file, array)
        return file.getvalue()


def _elements(text):
    """Where each starts, where its content starts and ends, and where it ends."""
    found, unclosed = [], []
    for tag in _TAG.finditer(text):
        if tag[3]:
            found.append((*tag.span(), tag.end(), tag.end()))
        elif not tag[1]:
            unclosed.append(tag.span())
        elif unclosed:
            found.append((*unclosed.pop(), *tag.span()))
    return found
