import json
import random
from xml.etree import ElementTree

import pytest

import varkit
from benchmarks.corpora import DATA
from tests.made_up_tei import tei
from varkit import Document, Word
from varkit.formats.tables.rows import read_table

ENGLISH = "-m", "early-modern-english"
CONLLU = (
    "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC MINE\r\n# newdoc id = a\r\n# a remark\r\n"
    "1-2\tIhaue\t_\t_\t_\t_\t_\t_\t_\t_\t*\r\n"
    "1\tI\tego\tPRON\tpers\tCase=Nom\t2\tnsubj\t_\tNorm=me|Gloss=x\t*\r\n"
    "2\thaue\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\t*\r\n"
    "2.1\tit\t_\t_\t_\t_\t_\t_\t2:obj\t_\t*\r\n"
    "3\t.\t_\t_\t_\t_\t2\tpunct\t_\t_\t*\r\n\r\n# newdoc id = b\r\n"
    "1\tshalbe\t_\t_\t_\t_\t0\troot\t_\t_\t*\r\n"
)


def folia(text, annotations="", provenance=""):
    return (
        f'<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="f" version="2.5.3"><metadata><annotations>{annotations}'
        f'</annotations>{provenance}<meta id="place">Gent</meta></metadata><text>{text}</text></FoLiA>'
    )


def is_within(old, new):
    """Whether the new element has all that the old one has, in the same order."""
    others = iter(new)
    is_same = (
        old.tag == new.tag
        and old.attrib.items() <= new.attrib.items()
        and (old.text or "").strip() == (new.text or "").strip()
    )
    return is_same and all(any(is_within(child, other) for other in others) for child in old)


def enriched(path, english, tagger):
    path.write_bytes(varkit.convert(varkit.normalise(path, english)))
    path.write_bytes(varkit.convert(varkit.tag(path, tagger)))
    return path.read_bytes()


def check_folia(path, english, tagger):
    original, (before,) = path.read_bytes(), varkit.read_corpus(path)
    once = enriched(path, english, tagger)
    (after,) = varkit.read_corpus(path)
    assert is_within(ElementTree.fromstring(original), ElementTree.fromstring(once))
    assert after.text.split() == before.text.split(), original
    assert all(word.lemma and word.norm for word in after.words if word.form.isalpha()), original
    assert enriched(path, english, tagger) == once


def test_conllu_comes_back_with_only_our_cells_changed(run, write):
    path = write("a.conllu", CONLLU)
    expected = CONLLU.replace("SpaceAfter=No", "SpaceAfter=No|Norm=have").replace(
        "root\t_\t_", "root\t_\tNorm=shall\\sbe"
    )
    assert run("normalise", path, *ENGLISH, "--format", "conllu").out == expected
    assert [word.norm for d in varkit.read_corpus(write("b.conllu", expected)) for word in d.words] == [
        "me",
        "have",
        "",
        "shall be",
    ]
    assert "Gloss=x|Norm=I\t" in run("normalise", path, *ENGLISH, "--format", "conllu", "--overwrite").out
    assert run("convert", path, "--format", "conllu").out == CONLLU


def test_tags_fill_only_the_empty_cells_of_conllu(write, tagger):
    rows = [
        row.split("\t") for row in varkit.convert(varkit.tag(write("a.conllu", CONLLU), tagger)).decode().split("\r\n")
    ]
    for old, new in zip((row.split("\t") for row in CONLLU.split("\r\n")), rows, strict=True):
        if old[0].isdigit() and old[1] != "I":
            assert (new[2] == "_", new[4] == "_") == (old[1] == ".", False)
            assert "Confidence=" in new[9]
            new[2], new[4], new[9] = old[2], old[4], old[9]
        assert new == old


def test_folia_is_read_as_corrected(write):
    text = """<p><t>Not this</t><s><w><t>een</t><t class="contemporary">1</t><pos class="TW"/></w>
        <correction><new><w space="no"><t>twee</t></w></new><original><w><t>tvee</t></w></original></correction>
        <w><t>,</t><alt><lemma class="no"/></alt></w></s><note><t>nor this</t></note></p>
        <p><t>d<t-style>r</t-style>ie vi<t-hbr/>er<br/>vijf</t></p>"""
    (document,) = varkit.read_corpus(write("a.xml", folia(text)))
    assert (document.id, document.value("place"), document.text) == ("f", "Gent", "een twee,\ndrie vier\nvijf")
    assert document.words[:3] == (Word("een", "TW", norm="1"), Word("twee"), Word(","))


def test_generated_folia_survives(write, english, tagger):
    atoms = [
        "haue",
        "vs",
        " ",
        " ",
        "\n ",
        ",",
        "-",
        "&amp;",
        "<br/>",
        "<t-hbr/>",
        "<t-style>lou</t-style>",
        "<!-- a -->",
    ]
    for rng in map(random.Random, range(25)):
        raw = [f"<t>I {''.join(rng.choices(atoms, k=rng.randint(1, 9)))}</t>" for _ in range(2)]
        words = '<w><t>haue</t><lemma class="mine"/></w><w><t>vs</t></w><entities><entity class="x"/></entities>'
        units = rng.choices(
            [f"<p>{raw[0]}<lang class='en'/></p>", f"<div><head>{raw[1]}</head></div>", f"<s>{words}</s>"], k=3
        )
        check_folia(write("a.xml", folia("".join(units))), english, tagger)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<t>haue</t><t class="contemporary">hath</t>', [("haue", "")]),
        ('<part space="no"><t>ha</t></part><part><t>ue vs</t></part>', [("haue", "have"), ("vs", "us")]),
        ("<t>haue<t-gap/>vs</t>", [("haue", "haue"), ("〈…〉", ""), ("vs", "vs")]),
    ],
)
def test_folia_words_spell_the_text_above_them(write, english, text, words):
    content = varkit.convert(varkit.normalise(write("a.xml", folia(f"<p>{text}</p>")), english))
    assert [(word.form, word.norm) for word in varkit.read_corpus(write("b.xml", content))[0].words] == words


@pytest.mark.parametrize("parts", [' space="no"><t>ha</t></part><part><t>ue vs', "><t>our</t></part><part><t>selues"])
def test_a_folia_word_in_two_parts_is_annotated_once(write, english, parts):
    content = folia(f"<p><part{parts}</t></part></p>")
    once = varkit.convert(varkit.normalise(write("a.xml", content), english))
    assert b".continued" in once
    assert varkit.convert(varkit.normalise(write("b.xml", once), english)) == once


def test_convert_gathers_a_folder_into_one_table(run, folder, tmp_path):
    assert run("convert", folder, "-o", tmp_path / "all.xlsx").status == 0
    assert [d.value("place") for d in varkit.read_corpus(tmp_path / "all.xlsx")] == [
        d.value("place") for d in varkit.read_corpus(folder)
    ]


def test_folia_tells_our_annotation_from_the_users(write, tagger):
    declared = '<pos-annotation set="cgn"><annotator processor="me"/></pos-annotation>'
    words = '<s><w><t>a</t><pos class="mine"/></w><w><t>b</t></w></s>'
    path = write("a.xml", folia(words, declared, '<provenance><processor xml:id="me" name="me"/></provenance>'))
    for overwrite, makers in [(False, ["me", "varkit"]), (True, ["varkit", "varkit"])]:
        root = ElementTree.fromstring(varkit.convert(varkit.tag(path, tagger), overwrite=overwrite))
        assert [pos.get("processor") for pos in root.findall(".//{*}pos")] == makers
        assert [one.get("name") for one in root.findall(".//{*}processor")] == ["me", "varkit"]
        assert root.find(".//{*}lemma-annotation").get("set") == "varkit"


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["corrections", "untokenised"])
def test_real_folia_survives(write, english, tagger, name):
    path = write("a.xml", (DATA / "formats" / f"folia-{name}.xml").read_bytes())
    assert varkit.convert(path) == path.read_bytes()
    words = varkit.read_corpus(path)[0].text.split()
    assert words == [f"word{n}" for n in range(1, 11)] or (name == "untokenised" and "yremained." in words)
    check_folia(path, english, tagger)


@pytest.mark.real_data
def test_real_conllu_survives(english):
    path = DATA / "charters" / "ren-tagged.conllu"
    assert varkit.convert(path) == path.read_bytes()
    rows = varkit.convert(varkit.normalise(path, english)).decode().splitlines()
    assert [row.split("\t")[:9] for row in rows] == [
        row.split("\t")[:9] for row in path.read_text("utf-8").splitlines()
    ]


@pytest.mark.parametrize("name", ["a.tei.xml", "a.folia.xml", "a.conllu", "a.vrt", "a.tsv"])
def test_words_go_through_every_format_that_has_them(tmp_path, name):
    words = [
        Word("Vpon", "P", "upon", norm="Upon"),
        Word('<"&', "=X", "a|b"),
        Word("our selues", "N", "self", norm="a b"),
    ]
    document = Document.of_lines("a", [words[:2], words[2:]]).with_metadata({"place": "Gent", "scribe": "<A>"}, "")
    varkit.convert(document, tmp_path / name)
    (again,) = varkit.read_corpus(tmp_path / name)
    assert (again.id, again.text, again.words) == ("a", document.text, document.words)
    assert name == "a.tsv" or again.metadata.items() >= document.metadata.items()


@pytest.mark.parametrize("name", ["a.xml", "a.conllu", "a.jsonl", "a.csv", "a.xlsx"])
def test_documents_go_through_every_format_that_has_them(tmp_path, name):
    documents = [Document("1 a", "=1+1, ghe\nlijc", {"date": "ca. 1350"}), Document("b", "<x> & y", {"place": "@Gent"})]
    varkit.convert(documents, tmp_path / name)
    assert [(d.id, d.text, d.value("date"), d.value("place")) for d in varkit.read_corpus(tmp_path / name)] == [
        (d.id, d.text, d.value("date"), d.value("place")) for d in documents
    ]


def test_the_vertical_format(run, write):
    out = run("normalise", write("my-text.txt", "haue &\n<"), *ENGLISH, "--format", "vertical").out
    assert out.splitlines() == [
        *('<text id="my_text">', "<s>", "haue\t_\t_\thave", "&amp;\t_\t_\tand", "</s>"),
        *("<s>", "&lt;\t_\t_\t_", "</s>", "</text>"),
    ]


def test_a_word_that_looks_like_a_formula_stays_text(run, write, tmp_path):
    run("normalise", write("a.txt", "=SUM(A1) haue"), "--tokenised", *ENGLISH, "-o", tmp_path / "a.xlsx")
    rows = read_table(tmp_path / "a.xlsx", [{"form"}])
    assert [row.cells["form"] for row in rows] == ["=SUM(A1)", "haue"]


def test_a_batch_names_its_bad_file_and_hands_the_rest_back(run, write, tmp_path):
    edition = write("in/a.xml", tei("<p>haue</p>"))
    write("in/b.xml", tei("<p>haue"))
    write("in/more/c.conllu", CONLLU)
    write("in/d.txt", "haue")
    result = run("normalise", edition.parent, *ENGLISH, "-o", tmp_path / "out")
    assert (result.status, "b.xml, line 2, column" in result.err) == (1, True)
    files = {file.relative_to(tmp_path / "out").as_posix(): file.read_text() for file in tmp_path.glob("out/**/*.*")}
    assert (sorted(files), all("have" in text for text in files.values())) == (
        ["a.xml", "d.txt", "more/c.conllu"],
        True,
    )
    assert run("normalise", edition, *ENGLISH, "-o", edition, "--force").status == 2
    assert run("convert", edition, tmp_path / "out" / "a.xml", "--format", "tei").status == 2


def test_each_document_gets_a_folia_file(run, write, tmp_path):
    path = write("a.jsonl", "".join(json.dumps({"id": id, "text": "a"}) + "\n" for id in ("x", "../y")))
    assert run("convert", path, "--format", "folia", "-o", tmp_path / "out").status == 0
    assert [document.id for document in varkit.read_corpus(tmp_path / "out")] == ["../y", "x"]


def test_convert_shows_what_was_read(run, write):
    path = write("a.xml", tei("<p>een <w lemma='x'>twee</w>.</p>", "<origPlace>Gent</origPlace>"))
    result = run("convert", path, "--format", "table")
    assert result.out.split()[-7:] == ["a", "tei", "2", "Gent", "lemma", "een", "twee."]
    assert "Read 1 document with 2 words, as tei." in result.err
    assert run("convert", path).out == "een twee.\n"
