"""One streaming (SAX) pass through a TEI file: the DOM of a large edition would not fit in a laptop's memory."""

from array import array
from collections.abc import Callable
from xml.etree.ElementTree import TreeBuilder

from varkit.corpus.tokens import GAP
from varkit.formats.flow import BLOCK, BROKEN, JOIN, LINE
from varkit.formats.input_file import DIPLOMATIC
from varkit.formats.markup import MAX_DEPTH, Markup, local_name
from varkit.formats.tei import elements as tei
from varkit.formats.tei.flat_tree import FlatTree, TokenTracker
from varkit.formats.tei.header import glyphs_of, metadata_of

UNKNOWN_GLYPH = "ʼ"  # a letter, so that its word stays whole
MAX_HEADER_DEPTH = 32  # deeper tags are dropped: each level is searched anew for each level above it
_NO_ALTERNATIVE = tei.NOT_TEXT | tei.LINE_ENDS
_ROOM = array("q", [0] * 256)

_Given = dict[str, str]  # an element's attributes


class Scanner:
    """The parser's handlers change with where it is: outside the text, in a header, in the text, or in what is not
    read. In the text, an element's `_open_…` method says whether its content is to be read."""

    def __init__(self, markup: Markup, reading: str) -> None:
        self.markup, self.parser, self.is_diplomatic = markup, markup.parser(), reading == DIPLOMATIC
        self.ranks = {name: rank for rank, name in enumerate(tei.PREFERENCES[reading])}
        self.trees: list[FlatTree] = []
        self.tree, self.current, self.depth = FlatTree(), -1, 0
        self.tokens, self.corpus_metadata, self.glyphs = TokenTracker(self.tree), dict[str, str](), dict[str, str]()
        self.opening: dict[str, Callable[[_Given], bool]] = {
            **dict.fromkeys(tei.BLOCKS, lambda _: self._add_marker(BLOCK)),
            **dict.fromkeys(tei.LINE_ENDS, self._open_line),
            **dict.fromkeys(tei.NOT_TEXT, lambda _: False),
            **dict.fromkeys(tei.COUNTERPARTS, self._open_counterpart),
            **dict.fromkeys(tei.NAMES, self._open_name),
            "div": self._open_division,
            "note": lambda given: "marg" in given.get("place", "") and not self._edge(),
            "ref": lambda given: "note" not in given.get("type", "").lower(),
            "milestone": lambda given: "break" not in given or self._open_line(given),
            "space": lambda _: self._add_marker(" "),
            "gap": lambda _: self._replace(GAP),
            "g": self._open_glyph,
            "head": self._open_heading,
            "supplied": self._open_supplied,
            "surplus": lambda _: self.is_diplomatic,
            "del": lambda _: self._is_within("restore"),
            "ex": lambda _: not self.is_diplomatic or self._is_within("dipl"),
            "am": self._open_mark,
        }
        self.closing: dict[str, Callable[[], object]] = {
            **dict.fromkeys(tei.BLOCKS, lambda: self._add_marker(BLOCK)),
            **dict.fromkeys(tei.ALTERNATIVES, self._close_alternatives),
            **dict.fromkeys(tei.NAMES, self._close_name),
            **dict.fromkeys(("abbr", "expan"), self._close_indented),
            "subst": self._close_up,
            "space": self._add_barrier,
            "damage": self._close_damage,
            "g": self._close_glyph,
        }
        self.glyph, self.name_end = "", -1

    def scan(self) -> list[FlatTree]:
        self._go_outside()
        self.parser.StartCdataSectionHandler = self._note_section
        self.markup.run(self.parser)
        return self.trees

    def _handle(self, start: Callable[[str, _Given], object], end: Callable[[str], object], text: object) -> None:
        self.parser.StartElementHandler, self.parser.EndElementHandler = start, end
        self.parser.CharacterDataHandler = text  # type: ignore[assignment]

    def _descend(self, *_: object) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.markup.refuse_depth(self.parser)

    def _go_outside(self) -> None:
        self._handle(self._start_outside, self._end_outside, None)

    def _start_outside(self, written: str, given: _Given) -> None:
        name = local_name(written)
        if name in tei.DOCUMENTS or (not self.depth and name not in tei.ROOTS):
            id, line = given.get("xml:id") or given.get("id", ""), self.parser.CurrentLineNumber
            self.tree = FlatTree(id, line, is_p4=name == "TEI.2", metadata=dict(self.corpus_metadata))
            self.tokens = TokenTracker(self.tree)
            self.trees.append(self.tree)
        if name == "teiHeader":
            self._read_header()
        elif name in tei.TEXTS and self.trees:
            self.tree.prefix = written.removesuffix(name)
            self._begin_text()
            self.inside[0](written, given)
        else:
            self._descend()

    def _end_outside(self, _: str) -> None:
        self.depth -= 1

    def _read_header(self) -> None:
        builder, outer = TreeBuilder(), self.depth

        def start(name: str, given: _Given) -> None:
            self._descend()
            if self.depth <= outer + MAX_HEADER_DEPTH:
                builder.start(local_name(name), given)

        def end(name: str) -> None:
            if self.depth <= outer + MAX_HEADER_DEPTH:
                builder.end(name)
            self.depth -= 1
            if self.depth == outer:
                header = builder.close()
                self.glyphs |= glyphs_of(header)
                (self.tree.metadata if self.trees else self.corpus_metadata).update(metadata_of(header))
                self._go_outside()

        self._handle(start, end, builder.data)
        start("teiHeader", {})

    def _begin_text(self) -> None:
        """These three handlers do nearly all the work, so they look nothing up that can be at hand."""
        tree, parser, opening, closing = self.tree, self.parser, self.opening.get, self.closing.get
        pieces, names, parents, closes, ends = tree.pieces, tree.names, tree.parents, tree.closes, tree.ends
        add_piece, add_byte, add_owner = pieces.append, tree.at.append, tree.owners.append
        add_parent, add_start, add_first = parents.append, tree.starts.append, tree.firsts.append
        open_token, close_token, current = self.tokens.open, self.tokens.close, -1

        def text(data: str) -> None:
            add_piece(data)
            add_byte(parser.CurrentByteIndex)
            add_owner(current)

        def start(name: str, given: _Given) -> None:
            nonlocal current
            self.depth += 1
            if self.depth > MAX_DEPTH:
                self.markup.refuse_depth(parser)
            add_parent(current)
            self.current = current = len(names)
            names.append(name := local_name(name) if ":" in name else name)
            add_start(parser.CurrentByteIndex)
            add_first(len(pieces))
            if current == len(ends):
                closes.extend(_ROOM)
                ends.extend(_ROOM)
            if name == "w" or name == "pc":
                if not open_token(current, name, given):
                    self._skip_element()
            elif (opened := opening(name)) and not opened(given):
                self._skip_element()

        def end(_: str, is_read: bool = True) -> None:
            nonlocal current
            name = names[current] if is_read else ""
            if name == "w" or name == "pc":
                has_children = len(names) > current + 1
                if has_children and names[current + 1] in tei.LEVELS:
                    self._close_alternatives()
                close_token(current, has_children)
            elif close := closing(name):
                close()
            closes[current] = parser.CurrentByteIndex
            ends[current] = len(pieces)
            self.current = current = parents[current]
            self.depth -= 1
            if current < 0:
                self._go_outside()

        self.inside = start, end, text
        self._handle(*self.inside)

    def _skip_element(self) -> None:
        own_depth, element = self.depth, self.current

        def end(name: str) -> None:
            if self.depth > own_depth:
                self.depth -= 1
                return
            if self.tree.names[element] in ("am", "ex"):
                self.tree.marks.append(element)
            self._handle(*self.inside)
            self.inside[1](name, False)

        self._handle(self._descend, end, None)

    def _note_section(self) -> None:
        if self.parser.CharacterDataHandler is not None and self.current >= 0:
            self.tree.sections.append(self.parser.CurrentByteIndex)

    def _add_marker(self, marker: str) -> bool:
        self.tree.add(marker, self.current)
        return True

    def _replace(self, text: str) -> bool:
        self.tree.replaced.add(self.current)
        return not self._add_marker(text)

    def _is_within(self, name: str) -> bool:
        element = self.tree.parents[self.current]
        while element >= 0 and self.tree.names[element] != name:
            element = self.tree.parents[element]
        return element >= 0

    def _edge(self) -> bool:
        self.tree.edges.append(len(self.tree.pieces))
        return self._add_marker("")

    def _open_name(self, _: _Given) -> bool:
        return self.name_end != len(self.tree.pieces) or self.tokens.element >= 0 or self._edge()

    def _close_name(self) -> None:
        self.name_end = len(self.tree.pieces)

    def _add_barrier(self) -> None:
        self.tree.barriers.append(len(self.tree.pieces))

    def _close_damage(self) -> None:
        if self.tree.firsts[self.current] == len(self.tree.pieces):
            self._add_barrier()

    def _open_division(self, given: _Given) -> bool:
        self.tree.divisions[self.current] = given.get("type", "")
        return self._add_marker(BLOCK)

    def _open_mark(self, _: _Given) -> bool:
        """Where there is no expansion to take its place, a mark of abbreviation stays."""
        is_bare = self._is_within("facs") or (self._is_within("abbr") and not self._is_within("expan"))
        return self.is_diplomatic or is_bare

    def _close_indented(self) -> None:
        """An element that holds only others, each on a line of its own, has been laid out by a program."""
        tree, first = self.tree, self.tree.firsts[self.current]
        if tree.pieces[first : first + 1] == ["\n"]:
            own = (piece for piece in range(first, len(tree.pieces)) if tree.owners[piece] == self.current)
            if all(tree.pieces[piece].isspace() for piece in own):
                self._close_up()

    def _open_heading(self, given: _Given) -> bool:
        is_editors = given.get("type") in ("supplied", "editorial") or "editor" in given.get("resp", "")
        return self._add_marker(BLOCK) and not (is_editors and self.is_diplomatic)

    def _open_line(self, given: _Given) -> bool:
        breaks = given.get("break")
        if breaks == "no" or (not breaks and (given.get("type") or given.get("rend", "")).lower() in tei.WITHIN_WORD):
            return self._add_marker(JOIN if self.tree.names[self.current] == "milestone" else BROKEN)
        return self._add_marker(BLOCK if breaks == "yes" or self.tokens.has_just_ended() else LINE)

    def _open_supplied(self, given: _Given) -> bool:
        """Unless the scribe left them out, the letters were there once."""
        return not self.is_diplomatic or ("omi" not in given.get("reason", "") and self._replace(GAP))

    def _open_counterpart(self, given: _Given) -> bool:
        name = self.tree.names[self.current]
        other = tei.COUNTERPARTS[name]
        return other not in given or self.ranks[name] < self.ranks[other] or self._replace(given[other])

    def _open_glyph(self, given: _Given) -> bool:
        self.glyph = given.get("ref") or given.get("type", "")
        return not (self.glyph.endswith(tei.HYPHENS) and self._add_marker(BROKEN))

    def _close_glyph(self) -> None:
        tree = self.tree
        if tree.firsts[self.current] < len(tree.pieces):
            return
        letters = self.glyphs.get(self.glyph.rpartition("#")[2])
        if letters is None:
            tree.unknown_glyphs[len(tree.pieces)] = self.glyph or "<g/>"
            before = "".join(tree.pieces[-2:])
            is_in_word = before.rstrip(JOIN)[-1:].isalpha() or self._is_within("abbr") or self._is_within("am")
            letters = UNKNOWN_GLYPH if is_in_word else " "
        self._replace(letters)

    def _close_up(self) -> None:
        """Space between the children of this element is only the file's layout."""
        tree, first = self.tree, self.tree.firsts[self.current]
        for piece in range(first, len(tree.pieces)) if self.current in tree.owners[first:] else ():
            if tree.owners[piece] == self.current and tree.pieces[piece].isspace():
                tree.pieces[piece] = ""

    def _close_alternatives(self) -> None:
        tree, parent = self.tree, self.current
        self._close_up()
        names, parents, rank, middling = tree.names, tree.parents, self.ranks.get, self.ranks[""]
        children = [
            (rank(names[child], middling), child)
            for child in range(parent + 1, len(names))
            if parents[child] == parent and names[child] not in _NO_ALTERNATIVE
        ]
        # Beside real alternatives, a token stands around text that strayed in between them.
        children = [one for one in children if names[one[1]] not in ("w", "pc")] or children
        for _, child in sorted(children)[1:]:
            if names[child] in ("reg", "norm"):
                tree.regularised.append((parent, tree.characters(tree.firsts[child], tree.ends[child])))
            tree.blank(tree.firsts[child], tree.ends[child])
