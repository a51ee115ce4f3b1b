import unicodedata

import pytest

from varkit import InputError, Word, read_corpus

CONLLU = """# newdoc id = one
# place = Lübeck
# year = 1350
# written = Weret so
1\tWere\twesen\t_\tVAFIN\t_\t_\t_\t_\t_
2\tt\tit\t_\tPPER\t_\t_\t_\t_\t_
3\tso\t_\tADV\t_\t_\t_\t_\t_\t_

# newdoc id = two
1-2\tvander\t_\t_\t_\t_\t_\t_\t_\t_
1\tvan\tvan\tADP\t_\t_\t_\t_\t_\t_
2\tder\tde\tDET\t_\t_\t_\t_\t_\t_
2.1\tis\t_\t_\t_\t_\t_\t_\t_\t_
3\tstat\tstad\tNOUN\t_\t_\t_\t_\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_
"""


def as_saved(text):
    return "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")


@pytest.mark.parametrize("save", [str, as_saved])
@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu(write, save, name):
    one, two = read_corpus(write(name, save(CONLLU)))
    assert (one.id, one.text, one.label("place"), one.date.year) == ("one", "Weret so", "Lübeck", 1350)
    assert one.words == (Word("Were", "VAFIN", "wesen"), Word("t", "PPER", "it"), Word("so", "ADV", "", "ADV"))
    assert (two.text, two.metadata) == ("vander stat.", {})
    assert [word.form for word in two.words] == ["van", "der", "stat", "."]


@pytest.mark.parametrize(
    "text",
    [
        'wi\tPD\twij\n"\tPC\t\n\nal\tADV\talsnog\tmw_1\n',
        as_saved('wi\tPD\twij\n"\tPC\n\t\t\nal\tADV\talsnog\tmw_1'),
        'Lemma\tTOKEN\tPOS\tgroup_id\nwij\twi\tPD\n\t"\tPC\n\nalsnog\tal\tADV\tmw_1\n',
        'id\tform\ttag\tlemma\tpart\n1\twi\tPD\twij\n2\t"\tPC\n\n3\tal\tADV\talsnog\tx\n',
    ],
)
def test_token_rows(write, text):
    (document,) = read_corpus(write("a.tsv", text))
    assert document.words == (Word("wi", "PD", "wij"), Word('"', "PC"), Word("al", "ADV", "alsnog", is_part=True))
    assert document.text == 'wi "\nal'


@pytest.mark.parametrize("text", ["word\nwas\n", "word\tNOUN\tword\nwas\tVERB\tbe\n"])
def test_a_first_token_that_is_a_column_name_is_kept(write, text):
    assert read_corpus(write("a.tsv", text))[0].text == "word was"


def test_token_rows_with_documents(write):
    text = "doc\tplace\tform\n" + "a\tGent\twi\n" * 3 + "b\tIeper\twij\n" * 3
    assert [(d.id, d.label("place"), d.text) for d in read_corpus(write("a.tsv", text))] == [
        ("a", "Gent", "wi wi wi"),
        ("b", "Ieper", "wij wij wij"),
    ]


def test_jsonl(write):
    text = '{"ID": 7, "Text": "wi", "year": 1350.0, "place": null}\n\n{"text": "a\u2028b", "meta": {"place": "Gent"}}'
    first, second = read_corpus(write("a.jsonl", as_saved(text)))
    assert (first.id, first.date.year, first.label("place")) == ("7", 1350, None)
    assert (second.id, second.text, second.label("place")) == ("a:3", "a\u2028b", "Gent")


@pytest.mark.parametrize(
    "table",
    [
        "file,place,year,lat,lon\na.txt,Köln,1350,50.9,6.9\n",
        as_saved("My charters\n\nFile name;PLACE;Date;Latitude;Longitude\n;;;;\na;Köln;14 mei 1350;50,9;6,9\n"),
        'sep=,\nid, place, year, lat, lon,,\n"A.TXT", Köln ,1350.0,"50,9",6.9\n',
        "file\tplace\tyear\tlat\tlon\n.\\a.txt\tKöln\t1350\t50.9\t6.9",
    ],
)
def test_metadata_as_people_save_it(write, table):
    text = write("corpus/a.txt", "wi")
    write("corpus/metadata.csv", table)
    for source in (text, text.parent):
        (document,) = read_corpus(source)
        assert (document.label("place"), document.date.year, document.position) == ("Köln", 1350, (50.9, 6.9))


def test_files_of_one_name_keep_their_own_rows(write):
    for folder in "xyz":
        write(f"corpus/{folder}/1.txt", "wi")
    table = write("corpus/metadata.csv", "file,place\nx/1.txt,Gent\ny/1.txt,Ieper\n")
    assert [document.label("place") for document in read_corpus(table.parent)] == ["Gent", "Ieper", None]


def test_what_is_left_out_is_said(write, caplog):
    for name in ("a.txt", "b.txt", "scan.png", "README.txt", ".hidden.txt"):
        write(f"corpus/{name}", "wi")
    table = write("corpus/metadata.csv", "file,place\na.txt,Gent\nc.txt,Gent\n")
    assert [document.id for document in read_corpus(table.parent)] == ["a", "b"]
    assert all(part in caplog.text for part in ("other kinds: scan.png", "1 document: b", "1 row: c.txt"))


def test_a_note_of_several_lines_is_one_cell(write):
    write("metadata.csv", 'file,note,place\na,"Seal lost,\nbut see the copy, 1402",Gent\n')
    assert read_corpus(write("a.txt", "wi"))[0].label("place") == "Gent"


def test_an_empty_file_does_not_stop_its_folder(write, caplog):
    write("b.txt", "")
    assert len(read_corpus(write("a.txt", "wi").parent)) == 1
    assert "b.txt, which is empty" in caplog.text


def test_where(write):
    path = write("a.jsonl", "".join(f'{{"id": "{s}", "text": "wi", "status": "{s}"}}\n' for s in ("Original", "copy")))
    assert [document.id for document in read_corpus(path, where={"Status": "original"})] == ["Original"]
    with pytest.raises(InputError, match="Its values are Original, copy"):
        read_corpus(path, where={"status": "forged"})


def test_encodings(write):
    path = write("a.txt", "tüch".encode("utf-16"))
    write("metadata.csv", "file;place\na;Köln".encode("cp1252"))
    with pytest.raises(InputError, match=r"metadata\.csv, line 2.*--metadata-encoding"):
        read_corpus(path, encoding="utf-16")
    (document,) = read_corpus(path, encoding="utf-16", metadata_encoding="cp1252")
    assert (document.text, document.label("place")) == ("tüch", "Köln")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "is empty"),
        ("a.txt", b"wi\n\x00\x01", "line 2: this is a binary file"),
        ("a.txt", b"wi\n\nt\xfcch", "line 3.*--encoding"),
        ("a.txt", "<?xml version='1.0'?><other/>", "markup"),
        ("a.conllu", CONLLU.replace("2\tt\tit", "2 t it"), "line 6: a CoNLL-U row"),
        ("a.jsonl", '{"text": "wi"}\n{"text": ', "line 2: not JSON"),
        ("a.jsonl", '{"txt": "wi"}', 'line 1: no "text"'),
        ("a.jsonl", "[" * 100_000, "line 1: not JSON"),
        ("a.jsonl", '{"text": "\\ud800"}', "surrogate"),
        ("a.tsv", "form\tlemma\tcomment\nwi\twij\t\n", "'comment' is no column name"),
        ("a.tsv", "wi\twij\tPD\n" * 20, "looks like lemmas"),
        ("a.tsv", '"form"\t"tag"\n"wij"\t"PD"', "in quotation marks"),
        ("a.tsv", "wi,PD,wij\n" * 3, "Save it with tabs"),
    ],
)
def test_bad_files(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_corpus(write(name, content))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("place,year\nGent,1350", "line 1: found no header"),
        ("file,lat,lon\na,50,9,6,9", "line 2: 5 cells"),
        ("file,place\na,Gent\na,Ieper", "line 3: a has other values"),
        ('file,place,date\na,Gent,1350\nb,",1351\nc,",1352', "line 3: a quotation mark"),
        ('file,place,date\na,"Gent,1350\nb,Brugge,1360', "line 2: a quotation mark"),
        ("file,place,town\na,Gent,Ieper", "two columns both mean 'place'"),
        ('file,place,year\na,"Gent,1\nb,Gent,2\nc,Gent,3\n', "line 2: a quotation mark"),
    ],
)
def test_bad_metadata(write, table, message):
    write("metadata.csv", table)
    with pytest.raises(InputError, match=message):
        read_corpus(write("a.txt", "wi"))
