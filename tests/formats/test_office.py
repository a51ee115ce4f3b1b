"""Word documents, spreadsheets in and out, and batches."""

import sys
from datetime import date

import pytest

from tests.made_up_office import WORD, docx, ods, unzipped, xlsx, zipped
from varkit import Document, InputError, convert, read_corpus, read_rules
from varkit.formats.tables.spreadsheets import read_sheets
from varkit.formats.word_lists import read_variants

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00"


def run_of(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else run_of(part) for part in parts)}</w:p>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


@pytest.mark.parametrize("namespace", [WORD, "http://purl.oclc.org/ooxml/wordprocessingml/main"])
def test_docx(write, namespace):
    box = f"<w:txbxContent>{paragraph('boxed')}</w:txbxContent>"
    boxes = f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = [
        paragraph("<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>", "W", "i", "<w:r><w:tab/></w:r>", "sce-"),
        paragraph("pe", "<w:r><w:softHyphen/></w:r>", "nen va", boxes + "</mc:AlternateContent></w:r>", "n"),
        paragraph(f"<w:del>{run_of('old')}</w:del><w:ins>{run_of('new')}</w:ins><w:r><w:br/></w:r>", "line"),
        paragraph(field("begin"), "code", field("begin"), field("separate"), "x", field("end"), field("separate")),
        paragraph("result", field("end"), run_of("no", "<w:vanish/>"), run_of("s", '<w:vanish w:val="0"/>')),
        paragraph("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", "mer", run_of("no", '<w:rStyle w:val="h"/>')),
        paragraph("ged"),
        f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr></w:tbl>",
    ]
    styles = '<w:styles><w:style w:styleId="h"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>'
    (document,) = read_corpus(write("a.bin", docx("".join(body), namespace, styles=styles, footnotes=paragraph("no"))))
    assert document.text == "Wi scepenen\nvan\nboxed\nnew\nline\nresults\nmerged\nleft\nright"


def far_cell():
    parts = unzipped(xlsx(a=[["text"], ["wi"]]))
    sheet = "xl/worksheets/sheet1.xml"
    return zipped(parts | {sheet: parts[sheet].replace('r="A2"', 'r="XFD1048576"')})


def with_strings(old, new, rows=1):
    parts = unzipped(xlsx(a=[["text"], *[["wi"]] * rows]))
    return zipped(parts | {"xl/sharedStrings.xml": parts["xl/sharedStrings.xml"].replace(old, new)})


def repeated(rows, columns, content="<text:p>wi</text:p>"):
    kind = 'office:value-type="string"' * bool(content)
    cell = f'<table:table-cell {kind} table:number-columns-repeated="{columns}">{content}</table:table-cell>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: OLD_OFFICE, "old format.*Save it as .docx"),
        (lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (lambda: zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), r"\.odt"),
        (lambda: zipped({"a.txt": "wi"}), "Unpack it"),
        (lambda: docx(paragraph("wi"))[:-30], "damaged"),
        (lambda: docx(paragraph("wi")).replace(b"word/document.xml", b"word/document.xmk", 1), "cannot be unpacked"),
        (lambda: docx("<w:p>"), r"word/document\.xml\), line 1"),
        (lambda: docx(" " * (25 << 20)), "would unpack to over"),
        (lambda: docx(""), "is empty"),
        (far_cell, "row 1,048,576, column 16,384"),
        (lambda: with_strings('uniqueCount="2"', 'uniqueCount="99999999999"'), "damaged"),
        (lambda: with_strings("<sst", '<!DOCTYPE sst [<!ENTITY a "b">]><sst'), "damaged"),
        (lambda: with_strings(">wi<", f">{'w' * 1_000_000}<", 600), "MB of text"),
        (lambda: ods(a=[repeated(1_000_000, 1000)]), "span over"),
        (lambda: ods(a=[repeated(1, 1, '<text:p><text:s text:c="9999999999"/></text:p>')]), "MB of text"),
        (lambda: zipped({"xl/workbook.xml": "<a/>"}), "damaged|no header"),
        (lambda: xlsx(a=[["place"], ["Gent"]]), "row 1: found no header with a column text or file"),
    ],
)
def test_bad_office_files(write, content, message):
    with pytest.raises(InputError, match=rf"a\.docx.*({message})"):
        read_corpus(write("a.docx", content()))


@pytest.mark.parametrize(("ending", "book"), [("xlsx", xlsx), ("ods", ods)])
def test_metadata_in_a_spreadsheet(write, ending, book):
    header = ["File name", "Place", "Date", "lat", "lon"]
    gent = [["My charters"], [""], header, [1, "Gent", 1350.0, 51.05, 3.72]]
    later = [header, ["2.txt", "Ieper", date(1905, 5, 14)], ["3", "Ieper", "soon"]]
    for name in "123":
        write(f"texts/{name}.txt", "wi")
    table = write(f"texts/metadata.{ending}", book(notes=[["name"], ["x"]], gent=gent, later=later))
    one, two, three = read_corpus(table.parent)
    assert (one.label("place"), one.value("date"), one.position) == ("Gent", "1350", (51.05, 3.72))
    assert two.value("date") == "1905-05-14"
    with pytest.raises(InputError, match="sheet later, row 3: cannot read the date"):
        _ = three.date


LONG = 'Wi scepenen,\nvan, der "stat"\n' * 1000 + "=amen"
ROWS = [["ID", "Place", "Transcription"], ["a", "Gent", LONG], ["b", "Gent", ""], ["", "Ieper", "wij"]]


def delimited(mark):
    return "".join(mark.join('"' + cell.replace('"', '""') + '"' for cell in row) + "\r\n" for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.xlsx", lambda: xlsx(t=ROWS, hidden=ROWS)),
        ("t.ods", lambda: ods(t=[*ROWS, repeated(1_048_000, 16_384, "")])),
        ("t.csv", lambda: delimited(";")),
        ("t.tsv", lambda: delimited("\t")),
        ("metadata.xlsx", lambda: xlsx(t=ROWS)),
    ],
)
def test_texts_in_a_column(write, caplog, name, content):
    table = write(f"corpus/{name}", content())
    for given in (table, table.parent):
        first, last = read_corpus(given)
        assert (first.id, first.text, last.text, last.label("place")) == ("a", LONG, "wij", "Ieper")
    assert "left out 1 row without a text" in caplog.text


def test_a_cell_of_csv_may_be_a_whole_book(write):
    assert len(read_corpus(write("t.csv", "id,text\na," + "wi " * 50_000))[0].text) == 149_999
    with pytest.raises(InputError, match=r"line 2.*Check the quotation marks"):
        read_corpus(write("t.csv", 'id,text\na,"wi\nb,wij\n'))


def test_texts_in_the_files_that_a_table_names(write):
    files = write("corpus/sub/a.txt", "wi"), write("corpus/b.docx", docx(paragraph("wij")))
    table = write("corpus/list.xlsx", xlsx(t=[["file", "place", "id"], ["sub\\a.txt", "Gent"], ["b", "Ieper", "B"]]))
    for corpus in (read_corpus(table), read_corpus(table.parent)):
        assert [(d.id, d.text, d.label("place"), d.file) for d in corpus] == [
            ("a", "wi", "Gent", files[0]),
            ("B", "wij", "Ieper", files[1]),
        ]
        assert set(files) < set(corpus.files)
    assert [d.id for d in read_corpus(table.parent, metadata=table)] == ["b", "a"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../other.txt", "lies outside"),
        ("link.txt", "lies outside"),
        (".", "lies outside"),
        ("gone.txt", "there is no gone.txt"),
        ("list.csv", "itself a list"),
        ("a", "also has a row"),
    ],
)
def test_a_table_names_only_texts_in_its_folder(write, name, message):
    write("corpus/a.txt", "wi").with_name("link.txt").symlink_to(write("other.txt", "wi"))
    table = write("corpus/list.csv", f"file,place\na.txt,Gent\n{name},Gent\n")
    with pytest.raises(InputError, match=f"line 3.*{message}"):
        read_corpus(table)


def test_rules_and_variants_in_a_spreadsheet(write):
    assert read_rules(write("r.xlsx", xlsx(t=[["from", "to"], ["a", "ae"]])))[0].target == "ae"
    (variant,) = read_variants(write("v.ods", ods(t=[["old", "new", "count"], ["haue", "have", 3]])))
    assert variant[:3] == ("haue", "have", 3)


def test_a_table_is_written_as_xlsx(write, run, tmp_path, monkeypatch):
    text, outputs = write("a.txt", "wi wi"), [tmp_path / "1.xlsx", tmp_path / "2.xlsx"]
    assert [run("search", "wi", text, "-o", output).status for output in outputs] == [0, 0]
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    assert len(read_sheets(outputs[0].read_bytes(), text)["Sheet1"]) == 3
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run("search", "wi", text, "--format", "xlsx")[:2] == (2, "")


def test_a_batch_goes_past_a_bad_file(write, run):
    write("texts/a.docx", OLD_OFFICE)
    folder = write("texts/b.txt", "wi").parent
    result = run("search", "wi", folder)
    assert (result.status, result.out.count("\nb\t")) == (1, 1)
    assert "a.docx is in an old format" in result.err
    assert result.err.endswith("varkit: 1 file failed. The rest is done.\n")
    assert run("variants", folder)[:2] == (1, "")


def test_a_folder_of_unknown_files(write):
    write("texts/a.csv", "x,y\n1,2\n")
    with pytest.raises(InputError, match=r"2 files in no format that varkit knows: a\.csv, b\.xml"):
        read_corpus(write("texts/b.xml", "<other/>").parent)


def test_a_text_too_long_for_a_cell_comes_back_whole(tmp_path):
    texts = [Document("a", "Wi 𝔤heuen a\n" * 4000 + "amen", {"place": "Gent"}), Document("b", "Allen")]
    convert(texts, tmp_path / "a.xlsx")
    assert [(one.text, one.metadata) for one in read_corpus(tmp_path / "a.xlsx")] == [
        (texts[0].text, {"place": "Gent"}),
        ("Allen", {"place": ""}),
    ]
