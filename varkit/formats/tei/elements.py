"""What TEI's elements mean for the words of a text. Any that is not named here is read through, like `<hi>`."""

from varkit.formats.input_file import DIPLOMATIC, EXPANDED, REGULARISED

DOCUMENTS = {"TEI", "TEI.2"}
ROOTS = {*DOCUMENTS, "teiCorpus", "teiCorpus.2"}
TEXTS = {"text", "sourceDoc"}

NOT_TEXT = {
    "note", "noteGrp", "fw", "figDesc", "desc", "metamark", "formula", "binaryObject", "index", "interp", "interpGrp",
    "span", "spanGrp", "linkGrp", "fs", "fLib", "fvLib", "listApp", "wit", "witDetail", "certainty", "respons",
    "listWit", "listPerson", "listPlace", "listOrg", "listEvent", "egXML", "teiHeader",
}  # fmt: skip
BLOCKS = {
    "text", "front", "body", "back", "group", "floatingText", "div", *(f"div{n}" for n in range(8)), "p", "ab", "l",
    "lg", "head", "sp", "speaker", "stage", "list", "item", "label", "table", "row", "cell", "figure", "opener",
    "closer", "dateline", "salute", "signed", "byline", "trailer", "postscript", "argument", "epigraph", "addrLine",
    "titlePage", "titlePart", "docTitle", "docImprint", "docEdition", "imprimatur", "castList", "castItem", "u",
    "surface", "zone", "listBibl",
}  # fmt: skip
LINE_ENDS = {"lb", "pb", "cb", "gb", "line"}
WITHIN_WORD = {"inword", "worddiv", "nobreak", "hyphen", "shy"}  # the type or rend of a line end, before P5 had `break`
BESIDE_EDITION = ("translation", "commentary", "apparatus", "bibliography")  # types of <div>
# Two of these that touch are two words.
NAMES = {
    "name", "persName", "placeName", "orgName", "forename", "surname", "roleName", "addName", "genName", "nameLink",
    "settlement", "region", "country", "date", "rs",
}  # fmt: skip
TURNED_OVER = ("turnover", "turnunder")  # the bracket before the end of a verse that did not fit its line
HYPHENS = ("EOLhyphen", "EOLunhyphen")  # the Text Creation Partnership's glyphs for a broken word

# Of the children of these, one is read: the first of the best rank.
ALTERNATIVES = {"choice", "app", "rdgGrp"}
PREFERENCES = {
    EXPANDED: ("lem", "expan", "ex", "corr", "orig", "dipl", "", "sic", "abbr", "am", "reg", "norm"),
    DIPLOMATIC: ("lem", "abbr", "am", "sic", "orig", "facs", "", "dipl", "expan", "ex", "corr", "reg", "norm"),
    REGULARISED: ("lem", "reg", "norm", "expan", "ex", "corr", "dipl", "", "orig", "sic", "abbr", "am"),
}
LEVELS = {"facs", "dipl", "norm"}  # Menota's, which may stand in a <w> without a <choice>
# P4 has the other reading in an attribute: <abbr expan="ende">.
COUNTERPARTS = {"abbr": "expan", "expan": "abbr", "sic": "corr", "corr": "sic", "orig": "reg", "reg": "orig"}

# A <w> goes around these if it can, so that it holds both readings. Some of them may not hold one.
WORD_PARTS = {"choice", "subst", "app", "abbr", "expan", "ex", "am", "g", "c", "m"}
# What TEI allows in a <w>, with the children of those.
IN_A_WORD = {
    *WORD_PARTS, "hi", "q", "seg", "w", "pc", "add", "del", "corr", "sic", "orig", "reg", "supplied", "surplus",
    "unclear", "damage", "restore", "retrace", "mod", "secl", "rhyme", "lem", "rdg", "rdgGrp",
}  # fmt: skip

ATTRIBUTES = {"norm": "norm", "lemma": "lemma", "tag": "pos", "upos": "msd", "semantic": "function"}
FIELD = "metadata"  # the type of a note in the header that holds a field for which TEI has no place
UNIVERSAL = "UPosTag="  # in msd, as in the ParlaMint corpora
