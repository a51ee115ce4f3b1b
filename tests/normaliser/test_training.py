"""Aligning, training, adapting and evaluating, on a made-up language."""

import json
import zipfile

import pytest

import varkit
from tests import made_up_language
from tests.conftest import ROOT
from varkit.engine.matching.phonetic import PhoneticIndex
from varkit.engine.variants import letters
from varkit.normaliser.evaluation import TokenOutcome, bleu, evaluate

LEXICON = dict.fromkeys(made_up_language.WORDS, 1)


@pytest.fixture
def gold(write):
    return write("gold.tsv", made_up_language.pair_rows(800, seed=1))


def test_unseen_forms_are_spelled_and_context_decides(normaliser_path, gold):
    result = varkit.evaluate_normaliser(gold, normaliser_path)
    assert min(result.value("accuracy"), result.value("accuracy on unseen forms")) > 0.97
    assert varkit.load_normaliser(normaliser_path).normalise("na tho ut tho").text == "na do ut to"


def test_the_character_model_spells_words_that_no_list_has(normaliser_path):
    assert varkit.load_normaliser(normaliser_path).normalise("Cycocabucyne", threshold=0).text == "Kikokabukin"


def test_the_same_pairs_give_the_same_file_however_they_are_saved(write, tmp_path):
    rows = made_up_language.pair_rows(80, seed=0)
    for name, content in (("clean", rows), ("windows", "\ufeffOriginal\tModern\r\n" + rows.replace("\n", "\r\n"))):
        varkit.train_normaliser(write(f"{name}.tsv", content), tmp_path / name)
    assert (tmp_path / "clean").read_bytes() == (tmp_path / "windows").read_bytes()


def test_a_handful_of_pairs_are_all_applied(write):
    pairs = {"vnde": "und", "ſy": "sie", "dar umb": "darum", "zeuil": "zu viel", "x": "y"}
    model = varkit.train_normaliser(write("few.tsv", "".join(f"{old}\t{new}\n" for old, new in pairs.items())))
    assert [model.normalise(old).text for old in pairs] == list(pairs.values())


def test_a_dictionary_of_changes_does_not_teach_that_every_word_changes():
    pairs = {"haue": "have", "loue": "love", "vnto": "unto", "vs": "us", "giue": "give", "vp": "up"}
    assert varkit.train_normaliser(pairs).normalise("very true house, haue").text == "very true house, have"


def test_running_text_is_no_word_list(write):
    with pytest.raises(varkit.InputError, match="running text"):
        varkit.train_normaliser(write("old.txt", "I haue it"), lexicon=write("new.txt", "I have it here\nand so on\n"))


def test_corrections_take_and_right_rows_do_no_harm(english):
    rows = [("of", "of"), ("Wilde", "Wilde"), ("&", "&"), ("our selues", "our selves"), ("the", "the"), ("bee", "bee")]
    model = varkit.train_normaliser([*rows, ("to", "to"), ("bee", "be"), ("to day", "today")], base=english)
    found = model.normalise("Let it bee wilde, said Wilde & our selues to day").text
    assert found == "Let it be wild, said Wilde & our selves today"


def test_a_word_list_and_old_text_are_enough(gold):
    text = "\n".join(" ".join(form for form, _ in words) for words in made_up_language.sentences(1200, seed=0))
    result = varkit.evaluate_normaliser(gold, varkit.train_normaliser(varkit.Document("old", text), lexicon=LEXICON))
    assert result.scores[0].unchanged < 0.4 < 0.75 < result.value("accuracy")


def test_adapting_takes_on_words_and_endings_and_keeps_the_rest(normaliser_path, write):
    words = made_up_language.WORDS[::40]
    rows = "".join(f"{word}\t{word[:-1]}m\n" for word in words[:-1]) + "ut\tuit\n"
    newer = {word[:-1] + "m": 1 for word in made_up_language.WORDS}
    model = varkit.train_normaliser(write("own.tsv", rows), base=normaliser_path, lexicon=newer)
    assert model.normalise(f"ut na tho {words[-1]}e", threshold=0).text == f"uit na do {words[-1][:-1]}m"


def test_the_aligner_finds_joins_and_splits_in_lines_of_unequal_length():
    lines = [("It shalbe for our selues, I say, to day", "It shall be for ourselves today"), ("a booke", "a good book")]
    first, second = ([(word.form, word.norm) for word in line] for line in varkit.align(lines).lines)
    assert first[1:4] == [("shalbe", "shall be"), ("for", "for"), ("our selues", "ourselves")]
    assert (first[-1], ("say", "") in first, second[-1]) == (("to day", "today"), True, ("booke", "book"))


def test_unlike_words_are_linked_only_if_they_recur():
    lines = [(f"hy wiert {word}", f"hij raakte {word}") for word in ("arm", "oud", "wit")] + [
        ("de kat at", "de hond at")
    ]
    lexicon = varkit.align(lines).lexicon
    assert (lexicon["wiert", "raakte"], lexicon["kat", "hond"]) == (3, 0)


def test_kvec_uses_equal_lines_only_and_drops_single_pairs():
    lines = [(f"{word} ende", f"en {word}x") for word in "abc"] + [(word, word) for word in "defghijklmno"]
    assert varkit.align([*lines, *[("ofte", "of dan")] * 3], method="k-vec").lexicon == {("ende", "en"): 3}


def test_parallel_text_may_be_two_files_and_trains_a_model(run, write, tmp_path):
    old, modern = zip(
        *(line.split("\t") for line in (ROOT / "examples/parallel.tsv").read_text("utf-8").splitlines()), strict=True
    )
    files = write("old.txt", "\n".join(old)), write("modern.txt", "\r\n".join(modern) + "\r\n")
    assert run("train", "normaliser", *files, "--parallel", "-o", tmp_path / "m").status == 0
    assert varkit.load_normaliser(tmp_path / "m").normalise("I haue receiued").text == "I have received"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("I haue a booke\tI have a book\n" * 3, [], "--parallel"),
        ("haue\nloue\n", [], "no word has a modern form"),
        ("haue\thave\n", [], "at least"),
        ("1\tI haue\tI have\n", ["--parallel"], "line 1: more than 2 columns"),
        ("a" * 30_000 + "\tb\n", ["--parallel"], "line 1: more than 20,000"),
    ],
    ids=range(5),
)
def test_training_names_what_is_wrong_and_writes_nothing(run, write, tmp_path, content, options, message):
    result = run("train", "normaliser", write("in.tsv", content), "-o", tmp_path / "m", *options)
    assert (result.status, message in result.err, (tmp_path / "m").exists()) == (1, True, False)


def test_the_measures_on_a_worked_example():
    rows = [("Haue", "have", "Have", 0.9, True), ("the", "the", "the", 1, True), ("doe", "doe", "do", 0.6, True)]
    rows += [("loue", "love", "loue", 0.5, False), (",", ".", ",", 1, None)]
    result = evaluate([TokenOutcome(*row) for row in rows], [(["a"], ["a"], ["a"])])
    assert [score.value for score in result.scores[:4]] == pytest.approx([2 / 4, 2 / 3, 0, 2 / 14])
    assert (result.thresholds[0], result.thresholds[3]) == ((0, 0.5, 0.5, 0.5), (0.7, 0.75, 1, 0.5))
    assert result.mistakes == [("doe", "doe", "do", 1), ("loue", "love", "loue", 1)]
    assert bleu([list("abcde")], [list("abcdx")]) == pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_cross_validation_scores_only_held_out_words(run, write):
    records = run(
        "evaluate", "normaliser", write("g.tsv", made_up_language.pair_rows(160, 2)), "--folds", 2, "--format", "jsonl"
    ).records()
    scores = {record["name"]: record for record in records if record["section"] == "score"}
    assert scores["accuracy"]["words"] == 160
    assert scores["accuracy on unseen forms"]["words"] > 100


def test_a_model_keeps_its_phonetic_key_also_when_it_is_adapted(run, write, tmp_path):
    pairs, path = write("p.tsv", made_up_language.pair_rows(80, 2)), tmp_path / "m"
    assert run("train", "normaliser", pairs, "-o", path, "--phonetic", "nysiis").status == 0
    for phonetic, key in ((None, "nysiis"), ("metaphone", "metaphone")):
        model = varkit.train_normaliser([("knite", "knight")], base=path, phonetic=phonetic)
        vocabulary = model.trained.vocabulary
        assert model.manifest["settings"]["phonetic"] == key
        assert (vocabulary.phonetic.buckets == PhoneticIndex.of(vocabulary.index.words, key).buckets).all()
    assert run("evaluate", "normaliser", pairs, "--folds", 2, "--phonetic", "soundex").status == 0
    assert (
        "has its word list and its phonetic"
        in run("evaluate", "normaliser", pairs, "-m", path, "--phonetic", "soundex").err
    )


def test_a_damaged_model_is_refused(run, write, normaliser_path, tmp_path):
    with zipfile.ZipFile(normaliser_path) as whole, zipfile.ZipFile(tmp_path / "bad", "w") as damaged:
        state = json.loads(whole.read("state.json"))
        del state["matcher"]["methods"]["vocabulary"]["index"]["words"][5:]
        for name in whole.namelist():
            damaged.writestr(name, json.dumps(state) if name == "state.json" else whole.read(name))
    assert "is damaged" in run("normalise", write("a.txt", "tho"), "-m", tmp_path / "bad").err


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/stored/normaliser-*.varkit")), ids=lambda path: path.stem)
def test_normalisers_of_every_released_format_keep_their_answers(path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    model = varkit.load_normaliser(path)
    for loaded in (model, varkit.load_normaliser(model.to_bytes())):
        words = loaded.normalise(expected["text"], threshold=0).words
        assert [[word.normalised, pytest.approx(word.confidence, abs=0.002)] for word in words] == expected["words"]


def test_a_trained_model_keeps_its_archaic_and_foreign_words_and_expands_whole(run, write, tmp_path):
    pairs, model = write("p.tsv", "haue\thave\nvp\tup\nhath\thath\nthe\tthe\n" * 5), tmp_path / "m"
    lists = "--archaic", write("a.tsv", "hath\thas\n"), "--foreign", write("f.txt", "vp\nhoc\n")
    assert run("train", "normaliser", pairs, "-o", model, *lists).status == 0
    text = write("t.txt", "vp the the hath the the hoc vp")
    assert run("normalise", text, "-m", model, "--modernise").out == "up the the has the the hoc vp"
    records = run("expand", "--all", "-m", model, "--format", "jsonl").records()
    assert [(record["word"], record["spellings"][0]["form"]) for record in records] == [
        ("hath", "hath"),
        ("have", "haue"),
        ("the", "the"),
        ("up", "vp"),
    ]


def test_an_adapted_model_keeps_the_vowels_of_its_base(normaliser_path, monkeypatch, request):
    def adapted():
        return varkit.train_normaliser([("cabane", "kaban"), ("tho", "do")], base=normaliser_path).to_bytes()

    before = adapted()
    request.addfinalizer(letters.is_vowel.cache_clear)
    letters.is_vowel.cache_clear()
    monkeypatch.setattr(letters, "vowels", lambda: "ab")
    assert adapted() == before
