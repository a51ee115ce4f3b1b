"""Made-up TEI, and what a test needs to know of it through another parser than varkit's."""

import random

from lxml import etree

ENTITIES = '<!ENTITY th "þ"><!ENTITY firm "Ye Olde &th;ing"><!ENTITY rubric "<hi>Heere</hi> endeth">'


def tei(body, header="", doctype=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0">'
        f"<teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>\n"
    )


def without_tokens(content):
    """In canonical form, with comments."""
    root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", no_network=True))
    etree.strip_tags(root, "{*}w", "{*}pc", "w", "pc")
    return etree.tostring(root, method="c14n").replace(b' xmlns=""', b"")


ATOMS = [
    *("haue", "loue", "our", "selues", "vn", "to", "ſh", "e\u0304", "𝔞", "B", "'t", ".xij.", "1350"),
    *(" ", " ", " ", " ", "\n  ", "\r\n", "-", ",", ".", "\xad", "\xa0"),
    *("&amp;", "&lt;", "&#383;", "&#32;", "&th;", "&firm;", "&rubric;", "<![CDATA[a <b> & c]]>"),
    *("<lb/>", '<lb break="no"/>', '<lb break="yes"></lb>', '<pb n="1>2"/>', "<gap/>", "<space/>"),
    *('<g ref="#bar"/>', '<g ref="char:EOLhyphen"/>', "<!-- a b -->", "<?page 4?>", "<pc>/</pc>"),
    *('<abbr expan="et cetera">&amp;c</abbr>', "<am>'</am><ex>er</ex>"),
]
NAMES = "hi", "hi", "persName", "del", "add", "supplied", "unclear", "note", "foreign", "ex", "c", "l", "fw"
PAIRS = ("abbr", "expan"), ("sic", "corr"), ("orig", "reg"), ("del", "add")


def _markup(rng, depth):
    kind = rng.random() if depth else 1
    if kind < 0.3:
        return "<{0}>{1}</{0}>".format(rng.choice(NAMES), _content(rng, depth - 1))
    if kind < 0.4:
        pair, space = rng.choice(PAIRS), rng.choice(["", "\n "])
        children = "".join(f"{space}<{name}>{_content(rng, depth - 1)}</{name}>" for name in pair)
        return "<{0}>{1}</{0}>".format("subst" if "del" in pair else "choice", children)
    return rng.choice(ATOMS)


def _content(rng, depth, most=4):
    return "".join(_markup(rng, depth) for _ in range(rng.randint(1, most)))


def edition(seed):
    """With a reading."""
    rng = random.Random(seed)
    body = f"<p>Heere {_content(rng, rng.randint(1, 3), 10)}</p>"
    return tei(body, doctype=f"<!DOCTYPE TEI [{ENTITIES}]>"), rng.choice(["expanded", "diplomatic", "regularised"])
