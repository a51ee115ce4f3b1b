import pickle
import random
import unicodedata

import numpy as np
import pytest

import varkit
from benchmarks import splices
from tests.made_up_hands import EAST, NORTH, WEST, copied
from varkit.breaks.approximate import ApproximateContrasts
from varkit.breaks.change_model import ChangeModel
from varkit.breaks.contrast import contrasts, sliding_contrasts
from varkit.breaks.text import LongText
from varkit.report import of as report_of

FIRST, SECOND = copied(WEST, 6), copied(EAST, 6, seed=1)
CHANGE = len(FIRST.split()) + 1
KNOWN = ["--known", "West=1-400", "--known", f"East={CHANGE + 300}-"]


def report(text, **options):
    return varkit.breaks(varkit.Document("text", text), **options)


@pytest.fixture
def two_hands(write):
    return write("two.txt", FIRST + SECOND)


def test_a_change_of_hand_is_found(run, two_hands):
    (found,) = run("breaks", two_hands, "--format", "jsonl").records()
    assert found["interval"][0] <= found["word"] <= found["interval"][1]
    assert abs(found["word"] - CHANGE) <= 15
    lines = [number for number, line in enumerate((FIRST + SECOND).splitlines(), 1) for _ in line.split()]
    assert found["line"] == lines[found["word"] - 1]
    assert 0.9 < found["confidence"] < 1


def test_a_variants_counts_can_be_checked_in_the_text():
    (found,) = report(FIRST + SECOND).breaks
    feature = next(feature for feature in found.features if feature.kind == "variant")
    form, other = feature.name.split(" for ")
    words = (FIRST + SECOND).split()
    for side, counts in ((words[: found.word - 1], feature.before), (words[found.word - 1 :], feature.after)):
        assert counts == (side.count(form), side.count(form) + side.count(other))


def test_a_hand_may_return_and_needs_no_line_breaks():
    middle = copied(NORTH, 6, seed=2)
    found = report(" ".join((FIRST + middle + copied(WEST, 6, seed=3)).split())).breaks
    assert [one.word for one in found] == pytest.approx([CHANGE, CHANGE + len(middle.split())], abs=15)
    assert {one.line for one in found} == {1}


def test_one_hand_has_no_break_though_its_subject_changes(run, write):
    lines = copied(WEST, 16).splitlines(keepends=True)
    by_subject = [line for n, line in enumerate(lines) if ("stat" if n < len(lines) / 2 else "wille") not in line]
    result = run("breaks", write("one.txt", "".join(by_subject)), "--format", "jsonl")
    assert result.records() == []
    assert "No break" in result.err


def test_sliding_a_split_gives_the_same_as_counting_each_anew():
    model = ChangeModel.of(LongText.of(varkit.Document("text", FIRST + SECOND)))
    start, positions, end = 50, np.array([150, CHANGE, CHANGE + 1, CHANGE + 200]), len(model) - 50
    anew = contrasts(model.ids, model.statistics, np.column_stack(np.broadcast_arrays(start, positions, end)))
    assert anew.min() > 0
    assert sliding_contrasts(model.ids[start:end], model.statistics)(positions - start) == pytest.approx(anew, rel=1e-3)


def test_approximate_contrasts_peak_where_the_hand_changes():
    model = ChangeModel.of(LongText.of(varkit.Document("text", FIRST * 3 + SECOND * 3)))
    positions = np.arange(400, len(model) - 400, 100)
    approximate = ApproximateContrasts(model.ids, model.statistics)(positions[:, None] + [-400, 0, 400])
    assert positions[approximate.argmax(axis=0)] == pytest.approx(3 * (CHANGE - 1), abs=100)


def test_a_short_stretch_shows_among_many_windows():
    before = copied(WEST, 40)
    found = report(before + copied(EAST, 3, seed=1) + copied(WEST, 40, seed=2)).breaks
    start = len(before.split()) + 1
    assert [one.word for one in found] == pytest.approx([start, start + len(copied(EAST, 3, seed=1).split())], abs=20)


def test_words_and_lines_are_counted_as_a_reader_would():
    text = LongText.of(varkit.Document("text", "\ufeffDie (en)de\r\n\r\n — die,\u00a0ghe-\rlijc\n\n"))
    assert [text.forms[number] for number in text.ids] == ["die", "ende", "", "die", "ghelijc", ""]
    assert (text.ids.tolist(), text.line_starts.tolist()) == ([0, 1, 2, 0, 3, 2], [0, 2, 2, 5, 6])
    assert text.offsets.tolist() == [1, 5, 16, 18, 23, 28]


def test_a_report_can_be_sent_to_another_process():
    result = report(FIRST + SECOND)
    assert pickle.loads(pickle.dumps(result)).evidence == result.evidence


def test_a_long_run_of_one_word_is_no_break():
    assert report(FIRST + "amen " * 1500).breaks == []


def test_the_report_holds_what_a_plot_needs():
    result = report(FIRST + SECOND)
    assert result.words == len((FIRST + SECOND).split())
    _, peak = max(zip(result.evidence.values, result.evidence.words, strict=True))
    assert abs(peak - CHANGE) < 50
    assert result.rates[0].name == result.breaks[0].features[0].name
    assert all(0 <= value <= 1 for curve in result.rates for value in curve.values)


def test_a_file_as_people_save_it_gives_the_same(run, write):
    text = (FIRST + SECOND).replace("u", "ů")
    messy = "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")
    assert run("breaks", write("a.txt", text)).out == run("breaks", write("b.txt", messy)).out


def test_known_passages_name_the_writers():
    result = report(FIRST + SECOND, known=[("West", 1, 400)], known_lines="East=90-")
    (found,) = result.breaks
    assert found.writers == ("West", "East")
    assert found.interval[0] <= CHANGE <= found.interval[1]
    assert result.known[1] == ("East", len(" ".join((FIRST + SECOND).splitlines()[:89]).split()) + 1, result.words)
    assert result.scores[0].values[0] > 0 > result.scores[0].values[-1]


def test_passages_that_touch_fix_the_break():
    (found,) = report(FIRST + SECOND, known=[f"A=1-{CHANGE - 1}", f"B={CHANGE}-"]).breaks
    assert (found.word, found.interval) == (CHANGE, (CHANGE, CHANGE))


def test_passages_by_one_writer_bring_a_warning(run, write):
    words = random.Random(0).choices(FIRST.split(), k=6000)
    result = run("breaks", write("one.txt", " ".join(words)), "--known", "A=1-2000", "--known", "B=4000-")
    assert "do not rely" in result.err


def test_lemmas_take_the_place_of_spelling():
    words = tuple(varkit.Word(form, "N", form.upper()) for form in (FIRST + SECOND).split())
    tagged = varkit.Document("text", FIRST + SECOND, words=words)
    (found,) = varkit.breaks(tagged, known=KNOWN[1::2]).breaks
    assert abs(found.word - CHANGE) < 30
    assert {feature.kind for feature in found.features} <= {"lemma", "lemmas"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--known", "1-300"], "WRITER=FROM-TO"),
        (["--known", "A=300-1"], "WRITER=FROM-TO"),
        (["--known", "A=0-300"], "WRITER=FROM-TO"),
        (["--known", "A=1-300"], "two writers"),
        (["--known", "A=1-300", "--known", "B=300-"], "overlap"),
        (["--known", "A=1-300", "--known", "B=900-99999"], "the text has"),
        (["--known", "A=1-300", "--known-lines", "B=9999-"], "the text has"),
        (["--known", "A=1-30", "--known", "B=900-"], "200 or more"),
        (["--tagger", "middle-low-german"], "--known"),
    ],
)
def test_bad_ranges_are_refused(run, two_hands, options, message):
    result = run("breaks", two_hands, *options)
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("short.txt", "een kort stuk", "too short"),
        ("dots.txt", ". " * 500, "no words"),
        ("two.jsonl", '{"id": "a", "text": "een"}\n{"id": "b", "text": "twee"}\n', "2 documents"),
    ],
    ids=["short", "dots", "two"],
)
def test_bad_input_is_refused(run, write, name, content, message):
    result = run("breaks", write(name, content))
    assert (result.status, message in result.err) == (1, True)


@pytest.mark.parametrize("text", ["ja neen " * 300, "λόγος καὶ ἔργον " * 200], ids=["two words", "Greek"])
def test_a_text_without_choices_has_no_break(text):
    assert report(text).breaks == []


def test_output_is_readable_and_never_replaces_the_input(run, two_hands):
    assert "from West to East" in run("breaks", two_hands, *KNOWN, "--format", "table").out
    assert run("breaks", two_hands, "-o", two_hands, "--force").status == 2


@pytest.mark.real_data
def test_lancelots_hands():
    text, hands = splices.lancelot()
    lines = [one.line for one in report(text).breaks]
    for wanted in ([17476], [18416], [25537], [32176, 32335], [36599]):
        assert any(abs(line - change) <= 25 for line in lines for change in wanted)
    assert sum(all(abs(line - change) > 25 for change, *_ in hands) for line in lines) <= 2


@pytest.mark.real_data
def test_a_modern_edition_has_no_break():
    assert report(" ".join(splices.modern_editions("test")["kjv"][:80_000])).breaks == []


def test_passages_of_one_hand_give_a_break_no_confidence():
    words = random.Random(0).choices([a + b for a in "abcdefg" for b in "lmnopq"], k=12_000)
    found = varkit.breaks(varkit.Document("one", " ".join(words)), known=["A=1-5000", "B=7000-"])
    assert 0 < max(one.confidence for one in found.breaks) <= round(found.apart, 2) < 0.75
    assert "do not rely" in report_of(found).text[0]


def test_wording_finds_an_author_whom_spelling_does_not_show():
    rng, words = random.Random(0), [a + b + c for a in "bdlmnprs" for b in "aeiou" for c in ("n", "st", "rk", "mp")]
    first, second = (rng.choices(words, [1 + 4 * (n % 2 == side) for n in range(160)], k=2500) for side in (0, 1))
    (found,) = varkit.breaks(varkit.Document("two", " ".join(first + second)), wording=True).breaks
    assert (abs(found.word - 2501) < 60, found.features[0].kind) == (True, "word")
    assert varkit.breaks(varkit.Document("one", " ".join(first)), wording=True).breaks == []


def test_the_seam_between_two_editions_is_a_break_unless_their_signs_are_ignored(run, write):
    joined = write("joined.txt", FIRST + copied(WEST, 6, seed=1).replace("s", "ſ").replace("en ", "ē "))
    (seam,) = run("breaks", joined, "--format", "jsonl").records()
    assert abs(seam["word"] - CHANGE) <= 15
    assert run("breaks", joined, "--transcription", "transcription", "--format", "jsonl").records() == []
