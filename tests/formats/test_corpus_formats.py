"""CorA-XML, the Corpus Gysseling, the thesis's charters, and VARD's markup."""

import pytest

from benchmarks.corpora import DATA
from varkit import InputError, Word, read_corpus
from varkit.corpus.tokens import GAP
from varkit.formats import vard

CORA = """<text id="T1"><header>text:A charter
place:Stade
hands:-
date:1401/02</header>
<layoutinfo><line range="d1..d2"/><line range="d3..d4"/><line range="d5"/></layoutinfo>
<token><dipl id="d1" trans="Jn§de{X_n}" utf="Jnden"/>
  <anno trans="Jn§" utf="Jn"><pos tag="APPR"/><morph tag="--"/><lemma tag="in"/></anno>
  <anno trans="de{X_n}" utf="den"><pos tag="DDART"/><morph tag="Dat"/><norm tag="dem"/></anno></token>
<comment>no text</comment>
<token><dipl id="d2" utf="kerk="/><dipl id="d3" utf="hof"/><anno utf="kerk=hof"><pos tag="NE"/></anno></token>
<token><dipl id="d4" utf="to"/><anno utf="to"/><anno utf="(.)"/></token>
<token><dipl id="d5" utf="St[...]"/></token></text>"""

FROMDB = """<header>
<docId>0007</docId>
</header>
<datering  jaar_tot='1281' jaar_van='1280'>
<lokalisering  plaats_1='41' plaats_2='' regio_1='9' regio_2=''>
<L 1:1> <C 404_WIJ> Wi <C 204#_-GEVEN> gheue<A >n</A> <VN type=1> <C 204*_OP-> [o]p,
<L 1:2> <C 700+470_IN+HET> int <C 510_DAARNA> daer+na <C 0_HEER> .h<A >ere</A>. <q> amén
<end-datering  jaar_tot='1281' jaar_van='1280'>
<datering  jaar_tot='1400' jaar_van='1350'>
<L 1:3> <q> dorso
<L 1:50> <q> an <q> editor
"""

KLOEKE = "id\tkloeke\tplace\tpoint\n1\tZ001p\tAdorp\t52.5, 4.5\n2\tZ002p\tBergen\t51, 4\n3\tZ003a\tBergen\t50, 3\n"


def written(document):
    return [document.text[start:end] for start, end in document.word_spans()]


@pytest.mark.parametrize("names", [{}, {"dipl": "tok_dipl", "anno": "tok_anno", "morph": "infl"}, {"anno": "mod"}])
def test_cora(write, names):
    content = CORA
    for old, new in names.items():
        content = content.replace(old, new)
    (document,) = read_corpus(path := write("a.xml", content))
    assert (document.id, document.text) == ("T1", f"Jnden kerkhof\nto\nSt{GAP}")
    assert document.metadata == {"title": "A charter", "place": "Stade", "date": "1401/02"}
    assert document.words[:3] == (
        Word("Jn", "APPR", "in"),
        Word("den", "DDART.Dat", norm="dem"),
        Word("kerkhof", "NE", universal_tag="PROPN"),
    )
    assert written(read_corpus(path, reading="diplomatic")[0]) == ["Jn", "de", "kerkhof", "to", f"St{GAP}"]


def test_a_cora_header_of_elements(write, caplog):
    header = "<header><place>Stade</place><date>vor Ostern</date></header><layoutinfo>"
    (document,) = read_corpus(write("a.xml", '<text id="a">' + header + CORA.partition("<layoutinfo>")[2]))
    assert (document.label("place"), document.date) == ("Stade", None)
    assert "cannot read the date 'vor Ostern'" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_fromdb(write, encoding):
    (document,) = read_corpus(path := write("a.txt", FROMDB.encode(encoding)))
    assert document.text == "Wi gheuen op,\nint daer na here amén\ndorso\n"
    assert (document.id, document.metadata) == ("0007", {"date": "1280-1281", "place": "41", "region": "9"})
    assert document.words[1:5] == (
        Word("gheuen", "204", "-geven", is_part=True),
        Word("op", "204", "op-", is_part=True),
        Word(","),
        Word("int", "700+470", "in+het"),
    )
    assert written(read_corpus(path, reading="diplomatic")[0])[1:7] == [
        "gheue",
        f"{GAP}p",
        ",",
        "int",
        "daer na",
        ".h.",
    ]


def test_a_cartulary_spans_its_dates(write):
    (document,) = read_corpus(write("a.fromdb", FROMDB.replace("<q> dorso", "<q> wi " * 9)))
    assert document.value("date") == "1280-1400"


@pytest.mark.parametrize("around", ["{}", '<?xml version="1.0"?>\n<charters>{}</charters>'])
def test_charter_xml(write, around):
    charters = """<charter><number>12</number><place>Gent of Aalst</place><date>omstreeks Pasen</date>
        <localisation>Gent</localisation><year>1290</year><description>Not the text.</description>
        <text>Wi sce-<nl>penen va_@a:van g..t@r:gent <nl/> & dat@n:sic
        es@x:gloss</text></charter>
        <charter><place>Gent</place><location>unknown</location><date>1280-90</date><year>unknown</year>
        <text>wi</text></charter>"""
    one, two = read_corpus(path := write("a.xml", around.format(charters)))
    assert (one.id, one.label("place"), one.date.year) == ("12", "Gent", 1290)
    assert one.text == "Wi scepenen\nvan gent\n& dat es"
    assert (two.id, two.label("place"), two.date) == ("a:2", None, None)
    assert f"va g{GAP}t" in read_corpus(path, reading="diplomatic")[0].text


def test_charter_lines_and_kloeke_codes(write, caplog):
    codes = ["Z001p39509", "Z501r40001", "Z002p30001", "Z003a30001", "Z009p30001"]
    path, table = write("a", "".join(f"_o:{code} Wi en_@a:ende <nl> si\n" for code in codes)), write("k.tsv", KLOEKE)
    town, region, *_ = read_corpus(path)
    assert (town.id, town.text, town.label("place"), town.date.year) == (codes[0], "Wi ende\nsi", "Z001p", 1395)
    assert (region.label("place"), region.date.year) == (None, 1400)
    corpus = read_corpus(path.parent, kloeke=table)
    assert [d.value("place") for d in corpus] == ["Adorp", "region Adorp", "Bergen (Z002p)", "Bergen (Z003a)", "Z009p"]
    assert corpus[0].position == corpus[1].position == (52.5, 4.5)
    assert "lacks 1 code" in caplog.text


def test_kloeke_codes_in_metadata(write, run):
    table = write("k.csv", "Code;Plaats;lat;lon\nZ 1;Adorp;52,5;4,5\n")
    for name in ("a", "b", "c", "Z001p35001"):
        write(f"texts/{name}.txt", "wi")
    folder = write("texts/metadata.csv", "file,place,Kloeke code\na,z001p,\nb,,Z1\nc,Oud-Adorp,Z001p\n").parent
    corpus = read_corpus(folder, kloeke=table)
    assert [d.label("place") for d in corpus] == ["Adorp", "Adorp", "Adorp", "Oud-Adorp"]
    assert {d.position for d in corpus} == {(52.5, 4.5)}
    assert run("search", "wi", folder, "--kloeke", table, "--where", "place=Adorp").out.count("Adorp") == 3


MARKED = """I <normalised orig="haue" auto="true">have</normalised> <variant>nyght</variant> &amp; <notvariant>thou
</notvariant> <normalised orig="tomorow"><join original="to morow">tomorrow</join></normalised>,
<replaced original="'tis">it is</replaced>"""


@pytest.mark.parametrize(
    "content",
    [
        MARKED,
        "<P 12>" + MARKED.replace("&amp;", "&"),
        f'<?xml version="1.0"?><doc>{MARKED}</doc>',
        f"<TEI><teiHeader>{'<p>no</p>' * 300}</teiHeader><text><body><p>{MARKED}</p></body></text></TEI>",
    ],
    ids=["bare", "plain", "rooted", "tei"],
)
def test_vard(write, content):
    (document,) = read_corpus(write("a.xml", content))
    assert " ".join(document.text.split()) == "I haue nyght & thou to morow, 'tis"
    assert written(document) == ["I", "haue", "nyght", "&", "thou", "to morow", ",", "'tis"]
    assert [word.norm for word in document.words] == ["I", "have", "", "&", "thou", "tomorrow", ",", "it is"]


@pytest.mark.parametrize("norm", ["have", "haue"])
@pytest.mark.parametrize("ids", [["one"], ["one", "two"]])
def test_what_was_written_as_vard_is_read_back(write, ids, norm):
    corpus = read_corpus(write("a.xml", vard.write([(id, [("<I>\n  ", "haue", norm), (".\n", "", "")]) for id in ids])))
    assert [(d.id, d.text, d.words[3]) for d in corpus] == [
        (id, "<I>\n  haue.\n", Word("haue", norm=norm)) for id in ids
    ]


def test_a_normaliser_is_scored_on_vard(write, run):
    result = run("evaluate", "normaliser", write("a.xml", MARKED), "-m", "early-modern-english")
    assert result.status == 0
    assert "with a modern form" in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("_o:Z001p39509 wi\n_o:Z1 wi", "line 2: '_o:Z1' is no charter code"),
        ("<charter>\n<date>1300</date></charter>", "line 1: this <charter> has no <text>"),
        ("<charter>\n<text>wi</charter>", "line 2.*not well-formed"),
        ('<text><variant>a</variant>\n<normalised reg="b">c</normalised></text>', "line 2: <normalised> has no orig"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "b.txt">]><a><variant>&x;</variant></a>', "no other file is read"),
        (FROMDB.replace("<q> dorso", "<q dorso"), "line 10: a < has no >"),
    ],
)
def test_bad_files(write, content, message):
    with pytest.raises(InputError, match=rf"a\.txt.*{message}"):
        read_corpus(write("a.txt", content))


@pytest.mark.real_data
def test_real_cora_has_the_words_of_its_conllu():
    (document,) = read_corpus(DATA / "formats" / "cora-ren-bremen.xml")
    words = [word for charter in read_corpus(DATA / "charters" / "ren-tagged.conllu") for word in charter.words]
    start = next(n for n, word in enumerate(words) if word == document.words[0] and words[n + 2] == document.words[2])
    assert list(document.words) == words[start : start + 623]
    assert (document.label("place"), document.date.year, len(written(document))) == ("Bremen", 1447, 623)


@pytest.mark.real_data
@pytest.mark.parametrize("reading", ["expanded", "diplomatic"])
def test_real_fromdb(reading):
    (document,) = read_corpus(DATA / "formats" / "gysseling-reinaert-g.fromdb", reading=reading)
    assert written(document) == [word.form for word in document.words]
    assert (len(document.words), document.date.year, document.label("place")) == (386, 1270, None)


@pytest.mark.real_data
def test_real_kloeke_codes_give_the_places_of_the_flemish_charters():
    folder = DATA / "charters" / "flanders"
    coded = read_corpus(folder, metadata=False, kloeke=DATA / "charters" / "kloeke.tsv")
    assert [(d.value("place"), d.position) for d in coded] == [
        (d.value("place"), d.position) for d in read_corpus(folder)
    ]
