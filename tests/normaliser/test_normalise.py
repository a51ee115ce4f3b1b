"""The packaged normalisers on made-up sentences, the user's lists, and the outputs."""

import json
import shutil
import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import varkit
from tests.conftest import ROOT
from varkit.engine.variants import letters
from varkit.models import normaliser as normaliser_model
from varkit.storage.files import MODELS

MODEL = ("-m", "early-modern-english")
OLD = "I haue a minde to loue. "
MODERN = """The colour of the centre's new theatre, she said, was 'grey' - and the color of the center's old theater was
gray. We do not know; then again, the bee and the doe may not either. "It's a wee bit odd," said Mr Moore of AT&T, who'd
co-operated with NASA in 1998 (see fig. 2) & hadn't heard. O'Brien's e-mail, vs. McDonald's, was well-
known for its humane tone: 'To be or not to be' was the least of it. Oh, it’s  spaced   oddly, too!
"""


@pytest.mark.parametrize(
    ("old", "modern"),
    [
        ("Haue you seene HER disdainefull lookes?", "Have you seen HER disdainful looks?"),
        ("He is wiser then I, and then hee spake.", "He is wiser than I, and then he spake."),
        ("The bee would bee a king.", "The bee would be a king."),
        ("I, my Lord, I will goe.", "Ay, my Lord, I will go."),
        ("by her Majesties commaund", "by her Majesty's command"),
        ("It shalbe for our selues and our acquain-tance.", "It shall be for ourselves and our acquaintance."),
        ("'Tis true he hath it, and loueth it; Ile goe.", "'Tis true he hath it, and loveth it; I'll go."),
        ("VVhen yᵉ Queene ſhall come frō the cōmon", "When the Queen shall come from the common"),
        ("the gouern∣ment of the king•ome, 〈◊〉 gouer〈…〉", "the government of the kingdom, 〈◊〉 gouer〈…〉"),
        ("he com-\nmeth, and HONOVR too", "he\ncometh, and HONOUR too"),
        ("'gainst thee, ‘the loue’ I’le giue", "'gainst thee, ‘the love’ I’ll give"),
        ("hee said, vt vnum sit in seculum, to Quisquilius", "he said, vt vnum sit in seculum, to Quisquilius"),
    ],
)
def test_english(english, old, modern):
    assert english.normalise(old).text == modern
    assert unicodedata.normalize("NFC", english.normalise(unicodedata.normalize("NFD", old)).text) == modern


def test_dutch_also_loses_the_capitals_of_common_nouns():
    dutch, old = varkit.load_normaliser("early-modern-dutch"), "Ende hy quam oock uyt het Huys van Petrus."
    assert dutch.normalise(old).text == "En hij kwam ook uit het huis van Petrus."
    assert dutch.normalise("'t Is Michiel de Ruyter, die quam").text == "'t Is Michiel de Ruiter, die kwam"
    assert "Huis" in dutch.normalise(old, capitals="keep").text


def test_archaic_forms_are_replaced_only_when_asked(english):
    assert english.normalise("'Tis he that loueth, and hath", modernise=True).text == "It is he that loves, and has"


def test_modern_prose_comes_back_as_it_was(english):
    assert english.normalise(MODERN * 3).text == MODERN * 3
    short = "Mr. Smith met Mrs. Browne today. Oh, I will see you tomorrow at the theater, said Oscar Wilde. "
    short += "It was a wee bit gray, and the color of the post-war doe was fine."
    assert english.normalise(short).text == short


def test_a_doubtful_word_is_left_and_marked(english):
    word = english.normalise(OLD + "disapont", threshold=0.999).words[-1]
    assert (word.normalised, word.status, word.alternatives[0][0]) == ("disapont", "doubtful", "disappoint")


@given(
    st.lists(st.sampled_from([*OLD.split(), "our", "selues", "ſo", *" \n\r\t-'’•∣̄.,<&\"é", "〈…〉", "9"]), max_size=25)
)
@settings(max_examples=60)
def test_every_word_links_back_and_nothing_else_moves(english, pieces):
    source = "".join(pieces)
    result = english.normalise(source)
    assert all(source[word.start : word.end] == word.original and word.normalised for word in result.words)
    assert "".join(gap + original for gap, original, _ in result.pieces()) == source
    assert result.text.count("\n") == source.count("\n")


def test_a_text_gets_the_same_answer_alone_and_in_a_batch(english):
    texts = ["more", "then I haue", "", "our", "selues", MODERN, "..."]
    together = varkit.normalise([varkit.Document(str(n), text) for n, text in enumerate(texts)], english)
    assert [one.words for one in together] == [english.normalise(text).words for text in texts]


@pytest.mark.parametrize(
    "monster", ["a" * 1_000_000, "ab-" * 300_000, "•" * 10_000 + "a", "ō" * 40, "a•" * 20], ids=range(5)
)
def test_monsters_pass_through(english, monster):
    assert english.normalise(f"haue {monster} loue").text == f"have {monster} love"


def test_keep_outranks_variants_then_rules_then_the_model(english):
    rules = [varkit.WordRule("haue|loue|minde", "ruled")]
    result = english.normalise(OLD + "giue", keep=["Haue"], variants={"haue": "x", "loue": "Listed"}, rules=rules)
    assert result.text == "I haue a ruled to Listed. give"
    assert [word.status for word in result.words][1::2] == ["kept", "rule", "variant"]


def test_entries_may_hold_punctuation_and_a_long_s_is_an_s(english):
    old = "St. Iames, Iames and his ſonne, her Ma:tie, &c. &c"
    found = english.normalise(old, keep=["St. Iames", "sonne"], variants={"Ma:tie": "Majesty", "&c.": "etc."})
    assert found.text == "St. Iames, James and his ſonne, her Majesty, etc. etc"


def test_the_users_lists_make_and_stop_joins(english):
    assert english.normalise("our selues in stead", keep=["our selues"]).text == "our selues instead"
    assert english.normalise("To morrow, to, morrow", variants={"to morrow": "tomorrow"}).text == "Tomorrow, to, morrow"


@pytest.mark.parametrize(
    "content",
    [
        "hôuse\thome\n",
        "\ufeffOld;Modern\r\n;\r\nHôuse;Home\r\n",
        'My list\nnorm,form\n"home","ho\u0302use"\n',
        "hôuse\thut\t1\nhôuse\thome\t9",
    ],
)
def test_a_variant_table_is_read_as_people_save_it(english, write, content):
    assert english.normalise("my hôuse", variants=write("own.csv", content)).text == "my home"


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("variants", "a\tb\nlonely\n", "line 2: a row needs"),
        ("variants", "a\tb\na\tc\n", "line 2: a is b in an earlier row"),
        ("rules", "word\tto\nab(\tc\n", "line 2: cannot read"),
        ("rules", "word\tto\tbefor\na\tb\tc\n", "got 'befor'"),
        ("variants", "Nr,Oud,Nieuw\n1,haue,have\n", "first column holds numbers"),
        ("keep", "\n", "holds no words"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(english, write, option, content, message):
    with pytest.raises(varkit.InputError, match=message):
        english.normalise(OLD, **{option: write("list.tsv", content)})


def test_rules_test_neighbours_breaks_and_letters(english, write):
    words = write("words.tsv", "word\tto\tbefore\tafter\n*ies\t*y's\tthe|a\t!#\n")
    letters = write("letters.tsv", "from\tto\tcontext\nqq\tk\t_#\n")
    found = english.normalise("the Ladies booqq, the ladies, two ladies qqing", rules=[words, letters]).text
    assert found == "the Lady's book, the ladies, two ladies qqing"


def test_rules_test_tags_as_on_the_slide(english, write):
    rules = write("tags.tsv", "word\tto\ttag\ttag_before\nladies\tlady's\tNN2\tAPP*\n")
    tokens = write("in.tsv", "their\tAPPGE\nladies\tNN2\nthe\tAT\nladies\tNN2\n")
    assert varkit.normalise(tokens, english, rules=rules)[0].text == "their lady's the ladies"


def test_token_files_keep_their_rows_and_lose_their_other_columns(run, write):
    source = write("in.tsv", 'Our\tx\tOur\nselues\n"\n\n\t,\nshalbe\nto morrow\n')
    assert (
        run("normalise", source, *MODEL).out
        == 'Our\tOur\nselues\tselves\n"\t"\n\nshalbe\tshall be\nto morrow\tto-morrow\n'
    )


@pytest.mark.parametrize("word", ["to", "from", "word"])
def test_a_first_pair_that_could_name_a_column_is_no_header(english, write, word):
    assert varkit.normalise(write("in.tsv", f"{word}\t{word}\nloue\tlove\n"), english)[0].text == f"{word} love"


def test_tokenised_text_is_split_at_spaces_only(run, write):
    result = run("normalize", write("in.txt", "our selues haue, ."), *MODEL, "--tokenised", "--format", "tsv")
    assert result.out == "our\tour\nselues\tselves\nhaue,\thave,\n.\t.\n"


def test_each_format_goes_by_its_ending_and_keeps_the_text_as_text(run, write, tmp_path):
    text = 'I haue <b> & "our\tselues"\r\n'
    source = write("in.txt", text)
    for name in ("out.txt", "out.xml", "out.jsonl"):
        assert run("normalise", source, *MODEL, "-o", tmp_path / name, "--keep", write("keep.txt", "&")).status == 0
    assert (tmp_path / "out.txt").read_bytes() == b'I have <b> & "ourselves"\r\n'
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert root.text + "".join(word.get("orig") + word.tail for word in root.iter("normalised")) == text
    word = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))["words"][1]
    assert (word["original"], word["normalised"], word["start"], word["end"]) == ("haue", "have", 2, 6)


def test_several_inputs_go_to_a_folder_and_never_over_an_input(run, write, tmp_path):
    first, _ = write("in/a.txt", "haue"), write("in/sub/a.txt", "loue")
    assert run("normalise", first.parent, *MODEL, "-o", tmp_path / "out").status == 0
    assert [(tmp_path / "out" / name).read_text() for name in ("a.txt", "sub/a.txt")] == ["have", "love"]
    corrected = write("out/sub/a.txt", "my own")
    assert "--force" in run("normalise", first.parent, *MODEL, "-o", tmp_path / "out").err
    assert corrected.read_text() == "my own"
    assert "one of the inputs" in run("normalise", first.parent, *MODEL, "-o", first.parent, "--force").err
    assert first.read_text() == "haue"


def test_the_wrong_kind_of_model_is_named(run, write):
    assert (
        "is a classifier, not a normaliser" in run("normalise", write("a.txt", "haue"), "-m", "low-german-charters").err
    )


@pytest.mark.usefixtures("own_models")
def test_a_packaged_model_follows_edits_to_its_tables(tmp_path, monkeypatch):
    for folder in ("rules", "lexicons"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, row in (
        ("lexicons/early-modern-dutch.tsv", "xqz\tzebra\t9\n"),
        ("rules/early-modern-dutch-context.tsv", "ook\teveneens\n"),
    ):
        with (tmp_path / name).open("a", encoding="utf-8") as table:
            table.write(row)
    monkeypatch.setattr(normaliser_model, "DATA", tmp_path)
    assert varkit.load_normaliser("early-modern-dutch").normalise("oock xqz").text == "eveneens zebra"


@pytest.mark.parametrize("name", ["early-modern-english", "early-modern-dutch"])
def test_a_packaged_model_is_small_and_matches_its_lists(name):
    assert (MODELS / f"{name}.varkit").stat().st_size < 8_000_000
    lists = {path.name: normaliser_model.checksum(path) for path in normaliser_model.packaged_lists(name)}
    assert varkit.describe_model(name)["training"]["lists"] == lists


def test_the_packaged_model_has_every_stage(english):
    assert english.manifest["format_version"] >= 4
    assert english.trained.style_reranker.weights.any()


def test_a_model_keeps_its_vowels(english, monkeypatch, request):
    forms = ["disdainefull", "iudgeinge", "bookes"]
    before = varkit.match(forms, english)
    request.addfinalizer(letters.is_vowel.cache_clear)
    letters.is_vowel.cache_clear()
    monkeypatch.setattr(letters, "vowels", lambda: "ab")
    assert varkit.match(forms, english) == before


def test_a_speakers_name_stays_unless_it_is_a_known_name(english):
    found = english.normalise("Gon. Nay, he is gon.\n  Gon. I haue done,\nGon is he.\nIohn. I loue it.").text
    assert found == "Gon. Nay, he is gone.\n  Gon. I have done,\nGone is he.\nJohn. I love it."


@pytest.mark.parametrize("text", ["", '"Haue" our selues\n\\ ſhall then bee? ' * 3])
def test_json_in_pieces_is_the_json_of_the_whole(english, text, monkeypatch):
    monkeypatch.setattr("varkit.normaliser.results._PIECE", 4)
    result = english.normalise(text + (ROOT / "examples" / "letter.txt").read_text("utf-8") * bool(text))
    assert "".join(result.json_pieces()) == json.dumps(result.to_dict(), ensure_ascii=False)
