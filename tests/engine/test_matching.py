"""The engine's search: each fast structure against a slow and plain way to the same answer."""

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import varkit
from tests.conftest import ROOT
from varkit.arrays import code_points
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.ngrams import END, NGrams
from varkit.engine.matching.phonetic import PHONETIC_KEYS, VARD_SOUNDEX, phonetic_codes
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.rules import Rule

WORD = st.text("abcé𐌰", min_size=1, max_size=6)
WORDS = st.lists(WORD, min_size=1, max_size=25, unique=True)


def test_soundex_gives_the_codes_of_the_vard_slides():
    words = ["disapont", "disappoint", "dispense", "deceiving", "despond"]
    assert set(phonetic_codes(words, VARD_SOUNDEX)) == {"D215"}


@pytest.mark.parametrize(
    ("key", "codes"),
    [
        ("vard-soundex", ["A226", "S24", "A", "O624"]),  # h and w part equal digits
        ("soundex", ["A261", "S400", "A000", "O624"]),
        ("metaphone", ["AXKRFT", "SXL", "A", "ORSLS"]),
        ("nysiis", ["ASCRAFT", "SAL", "A", "OARSAL"]),
        ("match-rating", ["ASHRFT", "SCHL", "A", "ORSLS"]),
    ],
)
def test_the_phonetic_codes(key, codes):
    assert phonetic_codes(["Ashcraft", "ſchall", "à", "our selues"], key) == codes


@pytest.mark.parametrize("key", PHONETIC_KEYS)
def test_any_form_has_a_code_and_other_alphabets_do_not_share_one(key):
    forms = ["", " ", "1598", "'tis", "king•ome", "ǰ", "a\ud800", "þæð" * 9, "𐌰𐌱", "москва", "новгород"]
    codes = phonetic_codes(forms, key)
    assert (len(codes), codes[-1] != codes[-2]) == (len(forms), True)


def test_match_may_override_the_phonetic_key():
    pairs = [(word, word) for word in ("the", "old", "man", "and", "his", "dog")]
    model = varkit.train_normaliser(pairs, lexicon={"knight": 1})

    def finds_knight(**options):
        return "knight" in [one.word for one in varkit.match("nyght", model, top=50, **options)[0]]

    assert finds_knight(phonetic="metaphone")  # the only key with a silent k
    assert not finds_knight()
    with pytest.raises(varkit.UsageError, match="phonetic must be one of vard-soundex, soundex, metaphone"):
        varkit.match("a", model, phonetic="cologne")


def test_plain_distances_are_those_of_the_vard_slides():
    words = ["disappoint", "dispense", "deceiving"]
    assert EditCosts.plain(["disapont", *words]).distances(["disapont"] * 3, words).tolist() == [2, 4, 7]


@given(st.lists(st.tuples(WORD, WORD), min_size=1, max_size=10))
def test_the_aligner_agrees_with_levenshtein_and_loses_no_letter(pairs):
    sources, targets = map(list, zip(*pairs, strict=True))
    costs = EditCosts.plain(sources + targets)
    assert costs.distances(sources, targets).tolist() == [Levenshtein.distance(*pair) for pair in pairs]
    assert ["".join(pieces) for pieces in costs.pieces(sources, targets)] == targets


def test_an_edit_that_is_often_made_becomes_cheap():
    costs = EditCosts.fit(["loue", "haue", "giue", "bone"] * 5, ["love", "have", "give", "bone"] * 5)
    usual, strange = costs.distances(["naue", "naue"], ["nave", "nabe"])
    assert usual < strange / 4


@given(WORDS, WORDS, st.integers(0, 2))
@settings(max_examples=60)
def test_the_index_finds_what_a_scan_finds(words, forms, edits):
    index = WordIndex(sorted(words))
    found = {(forms[row], index.words[word], cost) for row, word, cost in zip(*index.near(forms, edits), strict=True)}
    scanned = {(form, word, Levenshtein.distance(form, word)) for form in forms for word in words}
    assert found == {triple for triple in scanned if triple[2] <= edits}


def test_letter_rules_combine_and_keep_to_their_context():
    index = WordIndex(["baced", "music", "vivid"])
    rules = [Rule("ck", "c", "_#"), Rule("v", "u"), Rule("u", "v"), Rule("y", "i")]
    forms = ["mvsyck", "backed", "uiuid"]
    found = {
        (forms[row], index.words[word], used) for row, word, used in zip(*index.rewritten(forms, rules), strict=True)
    }
    assert found == {("mvsyck", "music", 3), ("uiuid", "vivid", 2)}


@given(WORDS, WORD, st.sampled_from([20, 10_000]))
@settings(max_examples=40)
def test_ngram_probabilities_add_up_to_one_with_or_without_pruning(words, history, most):
    model = NGrams.fit(code_points(words), 4, most)
    state = model.begin(1)
    for letter in history:
        state = model.advance(state, np.array([ord(letter)]))[1]
    symbols = np.array([END, *map(ord, set("".join(words)))])
    # Costs are rounded, and a little is kept back for symbols that were never seen.
    assert 0.7 < np.exp(-model.advance(np.repeat(state, len(symbols)), symbols)[0]).sum() < 1.15


def test_match_ranks_the_slides_examples_first_and_gives_its_reasons(english):
    found = varkit.match(["disdainefull", "disapont", "vnhardned", "Haue"], english)
    assert [matches[0].word for matches in found] == ["disdainful", "disappoint", "unhardened", "have"]
    for matches in found:
        assert sum(one.confidence for one in matches) <= 1.0001
        assert sum(matches[0].shares.values()) == pytest.approx(1, abs=1e-4)
    assert found[0][0].shares["known variants"] < found[3][0].shares["known variants"]


def test_a_decision_wins_and_moves_the_weights_and_is_saved(normaliser_path, tmp_path):
    model = varkit.load_normaliser(normaliser_path)

    def unchanged():
        return next(one.confidence for one in varkit.match("cabcabe", model, top=20)[0] if one.word == "cabcabe")

    before = unchanged()
    for form in ("cobcobe", "cubcube", "cibcibe"):
        model.decide(form, form)
    assert unchanged() > before
    model.decide("Tho", "zo")
    model.save(tmp_path / "decided.varkit")
    assert varkit.load_normaliser(tmp_path / "decided.varkit").normalise("na tho").text == "na zo"


def test_the_match_command_shows_confidence_and_shares(run):
    (record,) = run("match", "peece", "-m", "early-modern-english", "--format", "jsonl").records()
    best = record["candidates"][0]
    assert (best["word"], max(best["shares"], key=best["shares"].get)) == ("piece", "known variants")
    assert best["confidence"] > 0.9


@pytest.mark.parametrize("command", ["match", "expand"])
def test_a_huge_word_is_refused(run, normaliser_path, command):
    result = run(command, "a" * 10_000, "-m", normaliser_path)
    assert (result.status, "1 to 40 letters" in result.err) == (1, True)


def test_a_match_is_the_same_to_the_last_bit_in_any_batch(english):
    forms = ["disdainefull", "vnhardned", "ye", "ſweete", "king•ome", "counterfeitinge"]
    assert varkit.match(forms, english) == [varkit.match(form, english)[0] for form in forms]


def test_a_matcher_may_be_a_plug_in(run, tmp_path, monkeypatch):
    shutil.copy(ROOT / "tests/plug_in/u_for_v.py", tmp_path)
    (info := tmp_path / "u_for_v-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: u-for-v\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[varkit.matchers]\nu-for-v = u_for_v:UForV\nnone = builtins:object\n")
    monkeypatch.syspath_prepend(tmp_path)
    records = run("match", "Vpon", "vs", "-m", "u-for-v", "--format", "jsonl").records()
    assert [[(one["word"], one["confidence"]) for one in row["candidates"]] for row in records] == [[("upon", 0.9)], []]
    assert "made no matcher" in run("match", "vs", "-m", "none").err
    assert "Leave out --phonetic" in run("match", "vs", "-m", "u-for-v", "--phonetic", "nysiis").err
