"""A few of the fuzzer's cases for each target, and an input for each kind of fault that readers have had."""

import io
import json
import random
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import varkit
from fuzz.running import run_case
from fuzz.targets import STORED, TARGETS, Target, seeds_of
from tests.made_up_office import docx, zipped
from tests.made_up_tei import tei
from varkit import InputError
from varkit.corpus.annotated import Annotated
from varkit.corpus.tokens import cut_at_tokens
from varkit.engine.matching.ngrams import NGrams
from varkit.formats.uploads import read_uploads
from varkit.formats.word_lists import read_variants, read_words
from varkit.formats.writing import written

SLOW = {"normaliser": 3, "tagger": 3, "classifier": 4, "project": 4}
MANY = 200_000  # quadratic time on so many would take minutes
ROW = "\twi\twi\t_\tPRON\t_\t_\t_\t_\t_\n"


@pytest.mark.parametrize("target", TARGETS)
def test_spoilt_input_gives_a_result_or_a_message(target, tmp_path):
    outcomes = [run_case(target, number, tmp_path) for number in range(SLOW.get(target, 12))]
    assert [(number, one.kind, one.details) for number, one in enumerate(outcomes) if one.kind] == []


@pytest.mark.parametrize("target", [one for one in TARGETS if one not in SLOW])
def test_the_seeds_are_sound(target, write):
    for ending, seed in seeds_of(target):
        TARGETS[target].use(write(f"input{ending}", seed), random.Random(0))


def test_the_fuzzer_sees_a_fault_and_repeats_its_input(tmp_path, monkeypatch):
    monkeypatch.setitem(TARGETS, "text", Target(lambda path, _: {}[path]))
    inputs = [run_case("text", number, tmp_path).path.read_bytes() for number in (1, 2, 1)]
    assert inputs[0] == inputs[2] != inputs[1] != seeds_of("text")[0][1]
    assert run_case("text", 1, tmp_path).kind.startswith("KeyError")


def declaring(encoding):
    return tei("<p>+2AA- \\ud800</p>").replace("UTF-8", encoding)


CHAIN = "".join(f'<!ENTITY e{n + 1} "a &e{n};">' for n in range(21))
REFUSED = {
    "utf-7.xml": (declaring("utf-7"), "unknown encoding"),
    "escapes.xml": (declaring("unicode_escape"), "unknown encoding"),
    "undefined.xml": (declaring("undefined"), "unknown encoding"),
    "defaults.xml": (tei("<lb/>" * 9000, doctype=f'<!DOCTYPE TEI [<!ATTLIST lb n CDATA "{"a" * 9000}">]>'), "default"),
    "long-name.xml": (
        tei(f"&{'n' * 201};" * 200, doctype=f'<!DOCTYPE TEI [<!ENTITY {"n" * 201} "{"a" * 60_000}">]>'),
        "entities would add",
    ),
    "chain.xml": (tei("&e21;", doctype=f'<!DOCTYPE TEI [<!ENTITY e0 "a">{CHAIN}]>'), "over 20 deep"),
    "marks.txt": ("a" + "\u0301\u0323" * 500, "combining marks"),
    "marks.csv": ("id,text,place\na,wi,G" + "\u0301\u0323" * MANY, "combining marks"),
    "sign.conllu": (f"1{ROW}+2{ROW}", "line 2: a CoNLL-U row"),
    "space.conllu": (f"1{ROW}\xa02{ROW}", "line 2: a CoNLL-U row"),
    "late.conllu": (f"1{ROW}\r\n" * 2000 + "1\twi\n", "line 4001: a CoNLL-U row"),
    "wide.csv": ("id,text," + ",".join(map(str, range(3000))) + "\na,wi" * 2000, "rows have far fewer"),
    "long.tsv": (f"form\ttag\t{'a' * 5000}\nwi\tPRON\twi\n", r"line 1: .{300,700} Remove or rename it\.$"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(write, name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        varkit.read_corpus(write(name, content))


FIELD = '<w:fldChar w:fldCharType="begin"/><w:fldChar w:fldCharType="separate"/>'
GLYPH = f'<glyph xml:id="a"><mapping>{"a" * 101}</mapping></glyph>'
READ = {
    "number.vrt": (f"<text>\n&#{'9' * 5000};\tN\n", ["\ufffd"]),
    "number.fromdb": (f"<L 1:1> <q> &#{'9' * 5000};", ["\ufffd\n"]),
    "name.vrt": (f"<text {'a' * MANY}>\nwi\tN\n", ["wi"]),
    "fields.docx": (docx(f"<w:p>{FIELD * 3}<w:t>wi</w:t></w:p>"), ["wi"]),
    "stray.xml": (tei("<choice><orig>a </orig><w>b</w></choice> c d"), ["a b c d"]),
    "glyph.xml": (tei('<p>e<g ref="#a"/></p>', GLYPH), ["eʼ"]),
    "nested.xml": (
        '<adelheid><manuscript><manuscript><token Tform="wi"/></manuscript></manuscript></adelheid>',
        ["wi"],
    ),
    "charters.xml": ("<charter><text>wi<charter><text>r</text></charter></text></charter>", ["wir"]),
}


@pytest.mark.parametrize("name", READ)
def test_read(write, name):
    content, texts = READ[name]
    assert [document.text.strip() for document in varkit.read_corpus(write(name, content))] == list(
        map(str.strip, texts)
    )


def test_long_runs_take_linear_time(write):
    assert cut_at_tokens("." * MANY + "a")[-4:] == [".", "", "a", ""]
    assert read_words(write("a.txt", "wi" + "," * MANY + "ghi")) == {"wi": 1, "ghi": 1}
    (document,) = varkit.read_corpus(write("a.xml", tei(f'<{"p" * MANY}:w norm="">wi</{"p" * MANY}:w>')))
    assert b':w norm="wij">' in written([Annotated(document, {"norm": ["wij"]})], "tei")


def test_a_deep_header_is_read_flat(write):
    header = "<origPlace>" * 200 + "<region>Gent</region>" + "</origPlace>" * 200
    assert varkit.read_corpus(write("a.xml", tei("wi", header)))[0].value("place") == "Gent"


def test_folia_is_never_handed_back_spoilt(write):
    def back(content):
        (document,) = varkit.read_corpus(write("a.xml", content), input_format="folia")
        return written([Annotated(document, {"norm": ["wij"]})], "folia", overwrite=True).decode()

    word = "<w><t class='contemporary'>we</t></w>"
    assert back(f"<FoLiA>{word}</FoLiA>") == f"<FoLiA>{word}</FoLiA>"
    with pytest.raises(InputError, match="begins with <FoLiA>"):
        back(f"<text>{word}</text>")
    with pytest.raises(InputError, match="elements in entities"):
        back(f'<!DOCTYPE FoLiA [<!ENTITY w "{word}">]><FoLiA>&w;</FoLiA>')


def test_a_count_of_any_length(write):
    assert read_variants(write("a.tsv", f"haue\thave\t{'9' * 400}\n"))[0].times == 1e15


def test_uploads_that_hold_no_text():
    with pytest.raises(InputError, match="is empty"):
        read_uploads([varkit.Upload("a.tsv", "\xa0".encode())])
    with pytest.raises(varkit.UsageError, match="must name an encoding"):
        read_uploads([varkit.Upload("a.txt", b"a", encoding="punycode")])


def altered(name, member, change):
    with zipfile.ZipFile(STORED / f"{name}.varkit") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped(parts | {member: change(parts[member])})


def header(shape):
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue()


def with_value(*keys, value):
    def change(content):
        node = tree = json.loads(content)
        for key in keys[:-1]:
            node = node[key]
        node[keys[-1]] = value
        return json.dumps(tree)

    return change


@pytest.mark.parametrize(
    ("member", "change", "reason"),
    [
        ("arrays/0.npy", lambda _: header((10**5, 10**5)), "cannot reshape"),
        ("arrays/0.npy", lambda _: header((0, 10**9)), "rows or columns"),
        ("state.json", lambda state: state.replace(b'"<f4"', b'"<U99999"'), "holds no numbers"),
        ("state.json", with_value("matcher", "methods", "vocabulary", "index", "words", 0, value=1), "int for str"),
        ("manifest.json", with_value("credit", value="\ud800"), "surrogates"),
        ("manifest.json", with_value("training", value=[]), "list for dict"),
    ],
)
def test_an_altered_model_is_refused(member, change, reason):
    with pytest.raises(InputError, match=f"damaged.*{reason}"):
        varkit.load_normaliser(altered("normaliser-format-3", member, change))


def test_a_classifier_with_endless_ngrams_is_refused():
    change = with_value("features_", "sets_", 0, "sizes", value=[2**63])
    with pytest.raises(InputError, match=r"damaged.*n-gram"):
        varkit.load_classifier(altered("format-3-ridge", "state.json", change))


def test_ngrams_that_would_back_off_for_ever():
    ngrams = NGrams.fit(np.array([[5, 6, 7, 0], [6, 5, 0, 0]]), 3)
    with pytest.raises(ValueError, match="lacks its suffix"):
        replace(ngrams, symbols=np.arange(len(ngrams.symbols)) + 1).cost(np.array([[5, 6, 0]]))


def test_readings_without_a_name():
    model = varkit.load_tagger(STORED / "tagger-format-3-neural.varkit")
    found = replace(model.tagger.analyse([["wi"]]), lemma_names=[])
    with pytest.raises(InputError, match="a reading has no name"):
        replace(model, tagger=SimpleNamespace(analyse=lambda _: found)).tag("wi")


def test_a_decision_beyond_its_text_is_a_misfit(tmp_path):
    path = shutil.copy(STORED / "format-1.review", tmp_path)
    decisions = json.dumps([["set", "a", 0, "I", "", "", "one", "i", None, None, None, None, [9000]]])
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE steps SET decisions = ? WHERE id = 1", (decisions,))
    with varkit.Project(path) as project:
        assert [one.others for one in project.misfits()] == [[9000]]


def test_a_model_that_fails_later_says_so():
    model = varkit.load_normaliser(STORED / "normaliser-format-3.varkit")
    model.trained.matcher.ranker.weights.resize(0, refcheck=False)
    with pytest.raises(InputError, match=r"The normaliser failed .* damaged"):
        model.normalise("panalane")


@pytest.mark.parametrize(
    "change",
    [
        "CREATE TRIGGER wipe AFTER INSERT ON steps BEGIN DELETE FROM files; END",
        "UPDATE settings SET value = '1'",
        "UPDATE documents SET text = x'ff'",
        "UPDATE documents SET text = 'a'",
        "UPDATE documents SET metadata = '['",
        "UPDATE documents SET file = 99",
        "UPDATE documents SET words = x'00'",
        f"UPDATE documents SET words = x'{zlib.compress(bytes(480_000)).hex()}'",
        "UPDATE steps SET threshold = 1e999",
        """UPDATE steps SET decisions = '[["set", "a", "0", "I", "", ""]]'""",
        """INSERT INTO suggestions VALUES ('a', '{"norm_chance": NaN}')""",
    ],
    ids=lambda change: change[:40],
)
def test_an_altered_project_is_refused_and_let_go(change, tmp_path):
    path = shutil.copy(STORED / "format-1.review", tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(f"PRAGMA synchronous=OFF; {change}")
    for _ in range(2):
        with pytest.raises(InputError, match="is damaged"):
            varkit.Project(path)
