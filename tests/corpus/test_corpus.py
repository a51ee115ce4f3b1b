import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from varkit import Document, InputError, Word, parse_date, tokenise
from varkit.corpus.labels import unify
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import MAX_WORD_LENGTH, fold, written_words

OLD_TEXT = st.text("aeijvxtsS'’.-¬()[] \n\r\u0364\u0304þſ⁊é1", max_size=60)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("in 't jaer", ["in", "'t", "jaer"]),
        ("’s-Hertogenbosch, 'tis", ["’s-Hertogenbosch", ",", "'tis"]),
        ("den .xiiij. dach .m.ccc.", ["den", ".xiiij.", "dach", ".m.ccc."]),
        ("jaer.Wi", ["jaer", ".", "Wi"]),
        ("tuͦ yᵉ en̄ mʼtin ꝑ ⁊", ["tuͦ", "yᵉ", "en̄", "mʼtin", "ꝑ", "⁊"]),
        ("vors' 'quoted'", ["vors'", "'", "quoted", "'"]),
        ("ghe-\nlijc ghe¬\r\n lijc a - b", ["ghe-\nlijc", "ghe¬\r\n lijc", "a", "-", "b"]),
        ("en(de) [gh]elijc (ende)", ["en(de)", "[gh]elijc", "(", "ende", ")"]),
    ],
)
def test_tokens(text, tokens):
    assert [token.text for token in tokenise(text)] == tokens


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("Ghe-\n lijc", "ghelijc"),
        ("en(de)", "ende"),
        ("Þeſ", "þeſ"),
        ("e\u0301", "é"),
        ("’T", "'t"),
        ("a\u00adb", "ab"),
    ],
)
def test_folding(written, folded):
    assert fold(written) == folded


@given(OLD_TEXT)
def test_tokens_cover_the_unchanged_text(text):
    tokens = tokenise(text)
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert "".join("".join(token.text for token in tokens).split()) == "".join(text.split())
    stream = WordStream.of(["", text, "..."])
    assert [stream.types[n] for n in stream.ids] == [fold(token.text) for token in tokens if token.is_word]
    assert stream.lengths.tolist() == [0, len(stream.ids), 0]


@given(OLD_TEXT)
def test_unicode_form_and_line_endings_change_no_word(text):
    clean = text.replace("\r", "")
    saved = unicodedata.normalize("NFD", clean).replace("\n", "\r\n")
    assert list(map(fold, written_words(saved))) == list(map(fold, written_words(clean)))


@pytest.mark.parametrize("unit", ["a", ".x", "a'", "(a", "a-", "'", "a\u0304"])
def test_a_megabyte_without_a_space(unit):
    assert all(len(form) <= MAX_WORD_LENGTH for form in WordStream.of([unit * 500_000]).types)


@pytest.mark.parametrize(
    ("source", "first", "last"),
    [
        ("1350", 1350, 1350), ("1350/51", 1350, 1351), ("1399/00", 1399, 1400), ("ca. 1350", 1345, 1355),
        ("1350?", 1350, 1350), ("1340-1360", 1340, 1360), ("1340–60", 1340, 1360), ("1393-05-14", 1393, 1393),
        ("14 mei 1393", 1393, 1393), ("29 Feb 1400", 1400, 1400), ("14th century", 1301, 1400),
        ("14e eeuw", 1301, 1400), ("May 14, 1393", 1393, 1393), ("14. März 1393", 1393, 1393),
        ("14/05/1393", 1393, 1393), ("5/14/1393", 1393, 1393), ("1393-05", 1393, 1393), ("1350s", 1350, 1359),
        ("132?", 1320, 1329), ("13xx", 1300, 1399), ("14 mei 1393 (n.s.)", 1393, 1393), ("1393-05-00", 1393, 1393),
        ("13930514", 1393, 1393), ("1350 ca.", 1345, 1355), ("2e helft 14e eeuw", 1301, 1400),
        ("[1350]", 1350, 1350), ("1350.0", 1350, 1350), ("1,350", 1350, 1350), ("1393-05-14 00:00:00", 1393, 1393),
    ],
)  # fmt: skip
def test_dates(source, first, last):
    date = parse_date(source)
    assert (date.source, date.first, date.last) == (source, first, last)


@pytest.mark.parametrize("source", ["", "unknown", "?", "s.d.", "before 1350"])
def test_dates_without_bounds(source):
    assert parse_date(source) is None


@pytest.mark.parametrize("source", ["1360-1340", "31 Feb 1350", "13500", "1301-05", "Easter", "14-05-93", "9" * 5000])
def test_unreadable_dates_name_their_origin(source):
    with pytest.raises(InputError, match=r"table\.csv, line 3: .*date"):
        _ = Document("a", "", {"date": source}, origin="table.csv, line 3").date


@given(st.text("0123456789-/.? cas", max_size=12))
def test_a_date_is_an_interval_or_a_clear_error(source):
    try:
        date = parse_date(source)
    except InputError as error:
        assert "date" in str(error)
    else:
        assert date is None or date.first <= date.year <= date.last


@pytest.mark.parametrize(
    "place", ["", "unknown", "Gent?", "Gent or Brugge", "Gent of Brugge", "Gent; Brugge", "region Gent", "bij Gent"]
)
def test_no_place_label(place):
    assert Document("a", "", {"Place": place}).label("place") is None


def test_labels_are_unified():
    assert Document("a", "", {"place": "[Gent]"}).label("place") == "Gent"
    assert unify(["Gent", "GENT", "Gent", "Gent/Brugge", "Bozen/Bolzano"]) == ["Gent"] * 3 + [None, "Bozen/Bolzano"]


def test_labels_that_only_look_doubtful():
    assert Document("a", "", {"scribe": "John of Gaunt"}).label("scribe") == "John of Gaunt"
    assert Document("a", "", {"place": "Regensburg"}).label("place") == "Regensburg"


def test_words_are_found_across_the_scribes_spaces():
    text = "Weret vor ghe hat"
    words = tuple(map(Word, ["Were", "t", "vor", "ghehat"]))
    assert [text[slice(*span)] for span in Document("a", text, words=words).word_spans()] == [
        "Were",
        "t",
        "vor",
        "ghe hat",
    ]
