import http.server
import threading

import pytest

import varkit
from benchmarks.corpora import DATA
from tests.made_up_tei import tei


def read(write, content, **options):
    (document,) = varkit.read_corpus(write("a.xml", content), **options)
    return document


@pytest.mark.parametrize(
    ("markup", "expanded", "diplomatic"),
    [
        ("<choice>\n <abbr>vā</abbr>\n <expan>va<ex>n</ex></expan>\n</choice>den", "vanden", "vāden"),
        ("wed<am>'</am><ex>er</ex>", "weder", "wed'"),
        ("<abbr>wed<am>'</am></abbr>", "wed'", "wed'"),
        ("<expan><abbr>Aug<am>g</am></abbr><ex>usti</ex></expan>", "Augusti", "Augg"),
        ('<abbr expan="ende">en</abbr> <corr sic="dta">dat</corr>', "ende dat", "en dta"),
        ("<choice><sic>dta</sic><corr>dat</corr></choice>", "dat", "dta"),
        ("<choice><reg>gelijk</reg><orig>ghelijc</orig></choice>", "ghelijc", "ghelijc"),
        ("<choice><unclear>mi</unclear><unclear>nu</unclear></choice>", "mi", "mi"),
        ("<app><rdg>mi</rdg><lem>di</lem><note>sic</note></app>", "di", "di"),
        (
            "g<subst>\n <del>a</del>\n <add>o</add>\n</subst>et <del>niet</del> <restore><del>wel</del></restore>",
            "goet wel",
            "goet wel",
        ),
        ('g<supplied>oe</supplied>t da<supplied reason="omitted">e</supplied>r', "goet daer", "g〈…〉t dar"),
        ("in <surplus>in</surplus> dat", "in dat", "in in dat"),
        ("va<gap><desc>two letters</desc></gap>den", "va〈…〉den", "va〈…〉den"),
        ('ghe\n <pb break="no"/><fw>2</fw>\n <lb break="no"/>lijc es', "ghelijc\nes", "ghelijc\nes"),
        ("ghe<pc>-</pc><lb/>lijc es<lb/>dat", "ghelijc\nes\ndat", "ghelijc\nes\ndat"),
        ('ghe<g ref="char:EOLhyphen"/>lijc', "ghelijc", "ghelijc"),
        ('sto\xad<lb/><pc rend="turnover">(</pc>macks', "stomacks", "stomacks"),
        ('zee-<lb break="yes"/>en Noord-<lb/>Holland', "zee-\n\nen Noord-Holland", "zee-\n\nen Noord-Holland"),
        ("<hi>B</hi>e<!-- ? -->re<unclear>ch</unclear>t<note>a <hi>b</hi></note> mi", "Berecht mi", "Berecht mi"),
        ("<forename>Jan</forename><surname>Man</surname>s t<name>Gent</name>", "Jan Mans tGent", "Jan Mans tGent"),
        (
            'een<ref type="note">2</ref><note place="margin">x</note>twee<note place="margin"/>.',
            "een twee.",
            "een twee.",
        ),
        ("at<expan>\n <am>;</am>\n <ex>que</ex>\n</expan>", "atque", "at;"),
        (
            "<w><me:facs>k<am>ͫ</am>r</me:facs> <me:dipl>k<ex>on</ex>r</me:dipl><me:norm>konur</me:norm></w>",
            "konr",
            "kͫr",
        ),
        ('<div type="edition">ave</div><div type="translation">hail</div>', "ave", "ave"),
        ("Ein-<lb/>und ge„<lb/>„heel", "Ein-\n\nund geheel", "Ein-\n\nund geheel"),
        ("<l>een</l><l>twee</l>", "een\ntwee", "een\ntwee"),
        (
            'wed<g ref="#er"/> <g ref="#et"/> <g ref="#pilcrow"/> da<g>ꝫ</g> d<g ref="#what"/>',
            "wed͛ ⁊ daꝫ dʼ",
            "wed͛ ⁊ daꝫ dʼ",
        ),
    ],
)
def test_each_reading(write, markup, expanded, diplomatic):
    glyphs = '<char xml:id="er"><mapping>U+035B</mapping></char><glyph xml:id="et"><mapping>⁊</mapping></glyph>'
    edition = tei(f"<p>{markup}</p>", f"<title>Not this</title><charDecl>{glyphs}</charDecl>")
    assert [read(write, edition, reading=one).text for one in ("expanded", "diplomatic")] == [expanded, diplomatic]


def test_the_regularised_reading_is_the_editors(write):
    edition = tei('<p><choice><orig>ghelijc</orig><reg>gelijk</reg></choice> <orig reg="is">es</orig></p>')
    assert read(write, edition, reading="regularised").text == "gelijk is"


def test_given_tokens_keep_their_annotation(write):
    body = """<p><w lemma="it" pos="pn" join="right" reg="'t">t</w>
        <w norm="is">is</w><w lemma="wel" type="BW">we<lb/>l</w><pc>,</pc><pc/>
        <w part="I" lemma="gaan">ge-</w>
        <lb/><w part="F">gaen</w> loose <w><m>ge</m> <m>sien</m></w></p>"""
    document = read(write, tei(body))
    assert [(word.form, word.tag, word.lemma, word.norm) for word in document.words] == [
        ("t", "pn", "it", "'t"),
        ("is", "", "", "is"),
        ("wel", "BW", "wel", ""),
        (",", "", "", ""),
        ("gegaen", "", "gaan", ""),
        ("loose", "", "", ""),
        ("gesien", "", "", ""),
    ]
    assert document.text.split() == ["tis", "wel,", "gegaen", "loose", "gesien"]


@pytest.mark.parametrize(
    ("header", "date", "place"),
    [
        ('<origDate when="1393-05-14">14 mei</origDate><origPlace>Gent</origPlace>', "1393-05-14", "Gent"),
        ('<origDate when="1301-05"/><origPlace cert="low">Gent</origPlace>', "1301", "Gent?"),
        (
            '<origDate notBefore="0950" notAfter="1000"/><origPlace><region>Brabant</region></origPlace>',
            "950-1000",
            "region Brabant",
        ),
        (
            '<origDate notBefore="1350"/><origPlace>Gent</origPlace><origPlace>Brugge</origPlace>',
            "after 1350",
            "Gent or Brugge",
        ),
        ("<origDate>in the reign of Edward</origDate>", "", ""),
        ("<origDate>s. xiv in.</origDate>", "s. xiv in.", ""),
        ("<origDate>ca. 1350</origDate><bindingDesc><origDate when='1700'/></bindingDesc>", "ca. 1350", ""),
        ("<origPlace><country>Belgium</country>, <settlement>Gent</settlement></origPlace>", "", "Gent"),
        ('<correspAction type="sent"><placeName>Hoorn</placeName><date when="1664"/></correspAction>', "1664", "Hoorn"),
        (
            "<sourceDesc><bibl><pubPlace>[Imprinted at London :</pubPlace><date>1641.</date></bibl></sourceDesc>",
            "1641",
            "London",
        ),
        ("<sourceDesc><bibl><pubPlace>Leiden</pubPlace><date>1887</date></bibl></sourceDesc>", "", ""),
        (
            "<publicationStmt><date>1650</date></publicationStmt><msIdentifier><settlement>Paris</settlement></msIdentifier>",
            "",
            "",
        ),
    ],
)
def test_place_and_date_are_those_of_the_text(write, header, date, place):
    document = read(write, tei("<p>a</p>", header))
    assert (document.value("date"), document.value("place")) == (date, place)


def test_a_corpus_has_a_document_for_each_text(write):
    texts = '<TEI.2 id="a"><teiHeader><origDate value="1350"/></teiHeader><text>een</text></TEI.2>'
    texts += "<TEI.2><text>twee</text></TEI.2>"
    corpus = varkit.read_corpus(
        write("c.txt", f"<teiCorpus.2><teiHeader><origPlace>Gent</origPlace></teiHeader>{texts}</teiCorpus.2>")
    )
    assert [(d.id, d.text, d.value("place"), d.value("date")) for d in corpus] == [
        ("a", "een", "Gent", "1350"),
        ("c:2", "twee", "Gent", ""),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1", "windows-1252"])
def test_xml_is_read_in_the_encoding_that_it_declares(write, encoding):
    edition = tei("<p>þé\r\nx</p>").replace("UTF-8", encoding.removesuffix("-sig"))
    assert read(write, edition.encode(encoding)).text == "þé x"


def test_nothing_outside_the_file_is_asked_for(write, tmp_path):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address, secret = f"http://127.0.0.1:{server.server_port}", write("secret.txt", "secret").as_uri()
        entities = f'<!ENTITY % p SYSTEM "{address}/p"> %p; <!ENTITY s SYSTEM "{secret}"><!ENTITY th "þ">'
        doctype = f'<!DOCTYPE TEI SYSTEM "{address}/a.dtd" [{entities}]>'
        include = f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{secret}" parse="text"/>'
        assert read(write, tei(f"<p>&th;&eacute;{include}</p>", doctype=doctype)).text == "þé"
        for entity, cause in [("&s;", "no other file is read. Put"), ("&aolig;", "&aolig; is not declared")]:
            with pytest.raises(varkit.InputError, match=rf"line 2, column \d+: .*{cause}"):
                read(write, tei(f"<p>{entity}</p>", doctype=doctype))
        server.shutdown()
    assert not asked


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
CHAIN = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "&e{n};">' for n in range(50_000))


@pytest.mark.parametrize(
    ("body", "entities", "cause"),
    [
        ("&e12;", LAUGHS, "entities would add"),
        ("&e;" * 2000, f'<!ENTITY e "{"a" * 100_000}">', "entities would add"),
        ("&e50000;", CHAIN, "entities use other entities"),
        ("&e;", '<!ENTITY e "&e;">', "defined by itself"),
        ("<hi>" * 300 + "</hi>" * 300, "", "nested more than"),
        ("<note>" * 300 + "</note>" * 300, "", "nested more than"),
        ("a\n b <hi>c</p>", "", "line 3, column 11: this is not well-formed XML .mismatched tag"),
        ("Smith & Son", "", "not well-formed"),
    ],
    ids=range(8),
)
def test_bad_xml_is_refused_with_line_and_column(run, write, body, entities, cause):
    path = write("a.xml", tei(f"<p>{body}</p>", doctype=f"<!DOCTYPE TEI [{entities}]>"))
    with pytest.raises(varkit.InputError, match=rf"(?=.*a.xml, line \d+, column \d+).*{cause}"):
        varkit.read_corpus(path)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "date", "place", "holds", "lacks"),
    [
        ("diplomatic-martijn", "1380-1400", "Brabant", {"Berecht", "weder", "Maertin"}, {"wed", "Moors"}),
        ("folio-tempest", "1623", "London", {"Enter", "stomacks", "heauens", "〈…〉"}, {"ter", "A3", "heauēs"}),
        ("letter", "1892", "Helsingfors", {"Kitty", "onovertreffelijk"}, {"Huygens"}),
        ("p4-beatrijs", "1374", "", {"Van", "Dese", "Amen"}, {"ese", "Meder"}),
        ("tokenised-earlyprint", "1641", "London?", {"CANTERBURIE", "FINIS"}, {"castlist", "bim"}),
    ],
)
def test_real_editions(name, date, place, holds, lacks):
    (document,) = varkit.read_corpus(DATA / "formats" / f"tei-{name}.xml")
    tokens = set(varkit.convert(document, format="tsv").decode().split())
    assert (document.value("date"), document.value("place"), holds - tokens, lacks & tokens) == (
        date,
        place,
        set(),
        set(),
    )
