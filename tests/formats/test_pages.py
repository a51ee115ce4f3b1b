import pytest

from benchmarks.corpora import DATA
from varkit import InputError, read_corpus
from varkit.corpus.tokens import GAP


def equiv(text, index=1):
    return f'<TextEquiv index="{index}"><Unicode>{text}</Unicode></TextEquiv>'


def line(text, custom=""):
    return f'<TextLine custom="{custom}">{equiv(text)}</TextLine>'


def region(*lines, more="", tag="TextRegion"):
    return f"<{tag} {more}>{''.join(one if one.startswith('<') else line(one) for one in lines)}</{tag}>"


def page(*parts):
    return f'<PcGts xmlns="http://example.org/PAGE/2013-07-15"><Page>{"".join(parts)}</Page></PcGts>'


def block(*lines, more=""):
    strings = (one if one.startswith("<") else f'<String CONTENT="{one}"/>' for one in lines)
    return f"<TextBlock {more}>{''.join(f'<TextLine>{one}</TextLine>' for one in strings)}</TextBlock>"


def alto(*blocks, head="", margins=""):
    return f"<alto>{head}<Layout><Page>{margins}<PrintSpace>{''.join(blocks)}</PrintSpace></Page></Layout></alto>"


@pytest.fixture
def lines_of(write):
    return lambda content, **options: read_corpus(write("a.xml", content), **options)[0].text.splitlines()


def test_reading_order(lines_of):
    order = """<ReadingOrder><OrderedGroup><RegionRefIndexed index="10" regionRef="c"/>
        <OrderedGroupIndexed index="2"><RegionRefIndexed index="1" regionRef="b"/>
        <RegionRefIndexed index="0" regionRef="a"/></OrderedGroupIndexed>
        <RegionRefIndexed index="3" regionRef="gone"/></OrderedGroup></ReadingOrder>"""
    swapped = line("two", "readingOrder {index:1;}"), line("one", "readingOrder {index:0;}")
    regions = region("five"), region("four", more='id="c"'), region("three", more='id="b"')
    assert lines_of(page(order, *regions, region(*swapped, more='id="a"'))) == ["one", "two", "three", "four", "five"]


def test_text_is_taken_once_from_the_level_that_has_it(lines_of):
    words = f"<TextLine><Word>{equiv('in')}</Word><Word><Glyph>{equiv('w')}</Glyph></Word></TextLine>"
    readings = f"<TextLine>{equiv('worse', 2)}{equiv('best')}</TextLine>"
    cells = [region(text, more=f'row="0" col="{n}"', tag="TableCell") for n, text in ((1, "right"), (0, "left-"))]
    content = page(
        region(words, readings, equiv("again")),
        region("<TextLine/>", equiv("only\nhere")),
        region(region("inner"), equiv("inner")),
        region(*cells, tag="TableRegion"),
    )
    assert lines_of(content) == ["in w", "best", "only", "here", "inner", "left-", "", "right"]


def test_a_drop_capital_joins_its_word(lines_of):
    order = '<ReadingOrder><RegionRef regionRef="a"/></ReadingOrder>'
    assert lines_of(page(order, region("W", more='id="a" type="drop-capital"'), region("ij"))) == ["Wij"]


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        ("expanded", f"𝔄 et cetera dye{GAP} vorseide\nstat"),
        ("diplomatic", f"𝔄 &c dye{GAP} vors\n{GAP}at"),
        ("regularised", f"𝔄 et cetera die{GAP} vorseide\nstat"),
    ],
)
def test_the_tags_of_transkribus(lines_of, reading, expected):
    broken = "continued:true;expansion:vorseide;}"
    tags = r"abbrev {offset:3; length:2;expansion:et\u0020cetera;} sic {offset:6; length:3;correction:die;}"
    first = line("𝔄 &amp;c dye vo¬", f"{tags} gap {{offset:9; length:0;}} abbrev {{offset:10; length:3;{broken}")
    second = line("rs stat", f"abbrev {{offset:0; length:2;{broken} supplied {{offset:3; length:2;}}")
    assert "\n".join(lines_of(page(region(first, second)), reading=reading)) == expected


def test_alto(lines_of, caplog):
    caplog.set_level("INFO")
    half = '<String CONTENT="{}" SUBS_TYPE="HypPart{}" SUBS_CONTENT="{}"/>'.format
    short = '<String CONTENT="en" SUBS_TYPE="Abbreviation" SUBS_CONTENT="ende"/>'
    content = alto(
        block("last", more='ID="b"'),
        block(
            f'<String CONTENT="wi"/><SP/>{half("sce", 1, "scepenen")}<HYP CONTENT="-"/>',
            half("penen", 2, "scepenen") + short + half("oost", 1, "oost-west"),
            half("west", 2, "oost-west") + '<String CONTENT="ma"/><HYP CONTENT="172"/>',
            "ken cont",
            more='ID="a" IDNEXT="b"',
        ),
        block("xij", more='TAGREFS="t"'),
        head='<Tags><OtherTag ID="t" LABEL="NumberingZone:page#1"/></Tags>',
        margins=f"<TopMargin>{block('Title')}</TopMargin><LeftMargin>{block('nota')}</LeftMargin>",
    )
    assert lines_of(content) == ["wi scepenen", "ende oost-west", "maken", "cont", "last", "nota"]
    assert "left out 1 page number, 1 running head" in caplog.text


def test_the_reading_order_of_alto(lines_of):
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder>'
    blocks = block("three"), block("two", more='ID="a" IDNEXT="a"'), block("one", more='ID="b"')
    assert lines_of(alto(*blocks, head=order)) == ["one", "two", "three"]


@pytest.fixture
def export(write):
    furniture = region("penen", more='type="catch-word"'), region("nota", more='custom="structure {type:marginalia;}"')
    pages = {"p2": page(region("wi sce¬"), *furniture), "p3": page(), "p10": page(region("7"), region("penen van"))}
    for name, content in pages.items():
        write(f"all/book.1/page/{name}.xml", content)
        write(f"all/book.1/alto/{name}.xml", alto(block("again")))
        write(f"all/book.1/txt/{name}.txt", "again")
    write("all/book.1/metadata.xml", "<trpDocMetadata/>")
    return write("all/book.1/mets.xml", "<mets/>").parent


def test_a_folder_of_pages_is_one_document(export, write, monkeypatch):
    write("all/metadata.csv", "file,place\nbook.1,Gent\n")
    monkeypatch.chdir(export / "page")
    for given in (export.parent, export, export / "page", sorted(export.glob("page/*")), "*.xml", "."):
        (book,) = read_corpus(given)
        assert (book.id, book.file, book.original, book.label("place")) == ("book.1", export, None, "Gent")
        assert book.text.split() == ["wi", "scepenen", "van", "nota", "7"]
    assert read_corpus("p2.xml")[0].id == "p2"


@pytest.mark.parametrize("metadata", [True, False])
def test_pages_with_rows_of_their_own_stay_apart(export, write, metadata):
    write("all/book.1/metadata.csv", "file,place\np2,Gent\np10.xml,Ieper\n")
    assert [document.id for document in read_corpus(export, metadata=metadata)] == ["p10", "p2"]


def test_pages_among_other_texts_stay_apart(write):
    files = [write(f"mixed/{name}.xml", page(region("wi"))) for name in ("letter", "will")]
    write("mixed/other.xml", "<other>")
    assert [document.id for document in read_corpus(files)] == ["letter", "will"]
    assert [document.id for document in read_corpus(files[0].parent, batch=True)] == ["letter", "will"]


@pytest.mark.parametrize("content", [page(region("wi"))[:-9], b"\xff\x00"])
def test_a_bad_page_leaves_no_hole(export, write, content):
    bad = write("all/book.1/page/p4.xml", content)
    write("all/letter.txt", "wi")
    with pytest.raises(InputError, match=r"p4\.xml, line 1"):
        read_corpus(export)
    corpus = read_corpus(export.parent, batch=True)
    assert ([document.id for document in corpus], list(corpus.failed)) == (["letter"], [bad])


@pytest.mark.real_data
@pytest.mark.parametrize(("name", "lines"), [("page-transkribus", 29), ("page-escriptorium", 42), ("alto-cremma", 24)])
def test_real_pages(name, lines):
    (document,) = read_corpus(DATA / "formats" / f"{name}.xml")
    assert len(document.text.splitlines()) == lines
    assert "⸗\n" not in document.text
