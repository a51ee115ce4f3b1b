import random
import re

import numpy as np
import pytest
from lxml import etree

import varkit
from benchmarks.corpora import DATA
from tests.made_up_tei import edition, tei, without_tokens
from varkit.corpus.annotated import Annotated
from varkit.formats.writing import written

SEEDS = range(40)


def read(write, content, **options):
    (document,) = varkit.read_corpus(write("a.xml", content), metadata=False, **options)
    return document


def normalised(write, english, content, overwrite=False, **options):
    return varkit.convert(varkit.normalise(read(write, content, **options), english), overwrite=overwrite)


def body(content):
    return re.search("<body><p>(.*)</p></body>", content.decode(), re.DOTALL)[1]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("I haue, sir", '<w norm="I">I</w> <w norm="have">haue</w>, <w norm="sir">sir</w>'),
        ("<hi>haue</hi>", '<hi><w norm="have">haue</w></hi>'),
        ("<hi>H</hi>aue", '<w norm="Have"><hi>H</hi>aue</w>'),
        ('ha<lb break="no"/>ue', '<w norm="have">ha<lb break="no"/>ue</w>'),
        ("our selues", '<w norm="ourselves">our selues</w>'),
        ("shalbe", '<w norm="shall be">shalbe</w>'),
        (
            "<hi>I ha</hi>ue",
            '<hi><w norm="I">I</w> <w part="I" norm="have">ha</w></hi><w part="F">ue</w>',
        ),
        (
            "<name>lou</name>e",
            '<name><w part="I" norm="love">lou</w></name><w part="F">e</w>',
        ),
        (
            "<choice><abbr>vpō</abbr><expan>vpo<ex>n</ex></expan></choice>",
            '<w norm="upon"><choice><abbr>vpō</abbr><expan>vpo<ex>n</ex></expan></choice></w>',
        ),
        (
            "<choice><orig>haue</orig><reg>hath</reg></choice>",
            '<w norm="hath"><choice><orig>haue</orig><reg>hath</reg></choice></w>',
        ),
        (
            "<choice><orig>to morow</orig><reg>tomorrow</reg></choice>",
            '<w norm="tomorrow"><choice><orig>to morow</orig><reg>tomorrow</reg></choice></w>',
        ),
        ("vpo<ex>n</ex><am>~</am>", '<w norm="upon">vpo<ex>n</ex><am>~</am></w>'),
        ("haue<gap/>haue", '<w norm="haue">haue</w><gap/><w norm="haue">haue</w>'),
        ("<foreign>haue</foreign><note>haue</note> vs", '<foreign>haue</foreign><note>haue</note> <w norm="us">vs</w>'),
        ("&#383;hall", '<w norm="shall">&#383;hall</w>'),
        ("<w xml:id='a' >haue</w>", "<w xml:id='a'  norm=\"have\">haue</w>"),
        ('<w norm="mine">haue</w> <w reg="too">vs</w>', '<w norm="mine">haue</w> <w reg="too">vs</w>'),
    ],
)
def test_where_a_w_goes(write, english, given, expected):
    assert body(normalised(write, english, tei(f"<p>{given}</p>"))) == expected


def test_the_users_annotation_gives_way_only_if_asked(run, write):
    path = write("a.xml", tei("""<p><w n=' norm="x"' norm='mine'>haue</w></p>"""))
    kept = run("normalise", path, "-m", "early-modern-english")
    assert (kept.out, "kept its own 1 normal form" in kept.err) == (path.read_text(), True)
    replaced = run("normalise", path, "-m", "early-modern-english", "--overwrite")
    assert body(replaced.out.encode()) == """<w n=' norm="x"' norm="have">haue</w>"""


def test_a_prefix_an_encoding_and_a_doctype_are_respected(write, english):
    head = '<?xml version="1.0" encoding="{}"?>\r\n<!DOCTYPE t:TEI SYSTEM "tei.dtd"><t:TEI xmlns:t="x"><t:text>'
    given = f"{head.format('ISO-8859-1')}\xfe&eacute;</t:text></t:TEI>".encode("latin-1")
    expected = f'{head.format("UTF-8")}<t:w norm="þé">þ&eacute;</t:w></t:text></t:TEI>'
    assert varkit.convert(varkit.normalise(read(write, given), english, keep=["þé"])).decode() == expected


def test_each_text_of_a_corpus_gets_its_own_words(write, english):
    texts = "".join(f"<TEI><teiHeader/><text><p>{word}</p></text></TEI>" for word in ("haue", "", "vs"))
    corpus = varkit.read_corpus(write("a.xml", f"<teiCorpus><teiHeader/>{texts}</teiCorpus>"))
    assert re.findall('norm="(.*?)"', varkit.convert(varkit.normalise(corpus, english)).decode()) == ["have", "us"]


def test_a_tagger_joins_and_splits_but_not_across_a_verse_or_a_gap(write):
    model = varkit.load_tagger("middle-low-german")

    def forms(markup):
        tagged = varkit.tag(read(write, tei(f"<p>Weret dat wy dat {markup} hebben</p>")), model)
        document = read(write, varkit.convert(tagged))
        assert [(w.tag, w.lemma) for w in document.words if w.tag] == [
            (w.tag, w.lemma) for w in tagged[0].words if w.form != "〈…〉"
        ]
        return [word.form for word in document.words]

    assert forms("ghe geuen") == ["Were", "t", "dat", "wy", "dat", "ghe geuen", "hebben"]
    assert "," in forms("Tuesday, mooier, kon,")
    assert forms("<l>ghe</l><l>geuen</l>")[5:7] == ["ghe", "geuen"]
    assert forms("ghe<gap/>geuen")[5:8] == ["ghe", "〈…〉", "geuen"]


def survives(write, english, seed):
    original, reading = edition(seed)
    once = normalised(write, english, original, reading=reading)
    assert without_tokens(once) == without_tokens(original.encode()), original
    before, after = (read(write, content, reading=reading).text for content in (original, once))
    assert after.split() == before.split(), original
    assert normalised(write, english, once, reading=reading) == once, original


def test_generated_markup_survives_and_a_second_run_changes_nothing(write, english):
    for seed in SEEDS:
        survives(write, english, seed)


def may_be_cut(write, seed):
    (original, reading), rng = edition(seed), random.Random(seed)
    document = read(write, original, reading=reading)
    pieces = rf"[^\W\d_]{{1,{rng.randint(1, 5)}}}(?: [^\W\d_]+){{0,{rng.randint(0, 1)}}}"
    found = list(re.finditer(pieces, document.text))
    words = [one[0] for one in found], np.array([one.span() for one in found])
    content = written([Annotated(document, {"lemma": words[0]}, words)], "tei")
    assert without_tokens(content) == without_tokens(original.encode()), original
    again = read(write, content, reading=reading)
    assert "".join(again.text.split()) == "".join(document.text.split()), original
    for word in again.words:
        assert not word.lemma or re.sub(r"[\W\d]", "", word.lemma) == re.sub(r"[\W\d]", "", word.form), original


def test_words_may_be_cut_anywhere(write):
    for seed in SEEDS:
        may_be_cut(write, seed)


@pytest.mark.real_data
@pytest.mark.parametrize(
    "name", ["diplomatic-martijn", "folio-tempest", "letter", "p4-beatrijs", "tokenised-earlyprint"]
)
@pytest.mark.parametrize("reading", ["expanded", "diplomatic"])
def test_real_editions_survive(write, english, name, reading):
    original = (DATA / "formats" / f"tei-{name}.xml").read_bytes()
    assert varkit.convert(read(write, original)) == original

    def enriched(content):
        document = read(write, normalised(write, english, content, reading=reading), reading=reading)
        return varkit.convert(varkit.tag(document, "middle-low-german"))

    once = enriched(original)
    assert enriched(once) == once
    assert without_tokens(once) == without_tokens(original)
    assert read(write, once, reading=reading).text == read(write, original, reading=reading).text
    tokens = etree.fromstring(once).iter("{*}w")
    assert all(w.get("lemma") and (w.get("norm") or w.get("reg") or w.get("pos")) for w in tokens if not w.get("part"))


@pytest.mark.parametrize("between", ["<space/>", " <damage/> ", "<damage/> "])
def test_no_words_are_joined_across_a_space_or_damage(write, english, between):
    assert body(normalised(write, english, tei(f"<p>our{between}selues</p>"))).count("<w ") == 2
