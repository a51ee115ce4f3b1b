import pytest

import varkit
from tests.made_up_office import xlsx
from varkit import Document, InputError, Word
from varkit.engine.variants.transcription import Transcription


def test_documents_in_plain_letters_keep_capitals_punctuation_and_annotation():
    document = Document("a", "Vnſí hertē, en̄ DAT.", {"place": "Gent"}, (Word("hertē", "N", "hêrte"),))
    (plain,) = Transcription.read().plain_documents([document])
    assert plain == Document("a", "Unsi herten, ende DAT.", {"place": "Gent"}, (Word("herten", "N", "hêrte"),))
    assert Transcription.read("none").plain_documents([document]) == [document]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "\ufeffMy table;;\r\nFrom;To;Context\r\nſ;s;\r\n;;\r\nē;en;_#\r\nM;0;\r\n".encode()),
        ("t.xlsx", xlsx(t=[["from", "to", "context"], ["ſ", "s"], ["ē", "en", "_#"], ["M", "0"]])),
    ],
    ids=["csv", "xlsx"],
)
def test_a_table_from_a_spreadsheet(write, name, content):
    assert Transcription.read(write(name, content)).plain(["vnſí", "hertē", "mēsch"]) == ["vnsi", "herten", "mesch"]


def test_a_sign_that_a_spreadsheet_lost_is_named_by_its_line(write):
    with pytest.raises(InputError, match=r"t\.tsv, line 3: from and to hold letters only"):
        Transcription.read(write("t.tsv", "from\tto\nv\tu\n?\ts\n"))


def test_variants_and_rules_read_plain_letters_only_on_request():
    corpus = Document.of_lines("a", [[Word(form, "N", "huis") for form in ["huſ", "hus", "huys"] * 2]])
    assert varkit.variants(corpus).lists[0].forms == {"hus": 2, "huys": 2, "huſ": 2}
    assert varkit.variants(corpus, transcription="transcription").lists[0].forms == {"hus": 4, "huys": 2}
    assert set(map(str, varkit.rules(corpus, transcription="transcription").rules())) == {"u → u", "u → uy"}
