import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest

import varkit
from benchmarks import writers as benchmark
from varkit.classify.methods.stylometry import delta_distances
from varkit.classify.writers import richness

VOCABULARY = [
    first + second
    for first in ["ba", "de", "ghi", "co", "lu", "mae", "ne", "zo"]
    for second in ["l", "n", "r", "st", "ck", "m"]
]
COPYISTS = [("", ""), ("gh", "g"), ("ae", "a"), ("z", "s")]


def poem(author, number, rng):
    """Each author favours some words. Each work has a copyist's spelling, whoever wrote it."""
    weights = [3 if n % 3 == author else 1 for n in range(len(VOCABULARY))]
    lemmas = rng.choices(VOCABULARY, weights, k=150)
    words = [varkit.Word(lemma.replace(*COPYISTS[number % 4]), lemma[-1], lemma) for lemma in lemmas]
    metadata = {"author": "ABC"[author], "work": f"{author}-{number % 4}"}
    return replace(varkit.Document.of_lines(f"{author}-{number}", [words]), metadata=metadata)


@pytest.fixture(scope="module")
def poems():
    rng = random.Random(0)
    return [poem(author, number, rng) for number in range(14) for author in range(3)]


def as_scribes(documents):
    return [replace(d, metadata={"scribe": d.value("place")}) for d in documents]


def test_a_scribe_is_known_and_a_stranger_is_none_of_these(charters, unknowns, tmp_path):
    known = [d for d in as_scribes(charters) if d.value("scribe") != "Westhaven"]
    trained = varkit.train_classifier(known, tmp_path / "hands", labels="scribe")
    assert trained.manifest["settings"] == {
        "method": "likelihood",
        "features": ["ngrams", "words"],
        "mask": ["names", "numerals"],
    }
    answers = [
        (d.value("place"), v) for d, v in zip(unknowns, varkit.classify(unknowns, tmp_path / "hands"), strict=True)
    ]
    assert np.mean([v.labels["scribe"].accepted == [hand] for hand, v in answers if hand != "Westhaven"]) >= 0.8
    assert np.mean([not v.labels["scribe"].accepted for hand, v in answers if hand == "Westhaven"]) >= 0.8


@pytest.mark.parametrize(
    "options", [{}, {"method": "combined"}, {"method": "delta"}, {"features": "lemmas,tags"}], ids=str
)
def test_an_author_is_known_under_any_copyist_and_after_saving(poems, options, tmp_path):
    trained = varkit.train_classifier(poems[:36], tmp_path / "poets", labels="author", **options)
    verdicts = varkit.classify(poems[36:], tmp_path / "poets")
    assert verdicts == trained.classify(poems[36:])
    assert [v.labels["author"].best for v in verdicts] == [d.value("author") for d in poems[36:]]
    favourite = verdicts[0].labels["author"].evidence[0].spelling
    assert VOCABULARY.index(favourite) % 3 == 0


def test_a_model_of_lemmas_asks_for_them(poems):
    model = varkit.train_classifier(poems[:24], labels="author", features="lemmas")
    with pytest.raises(varkit.InputError, match="--tagger"):
        model.classify(replace(poems[-1], words=()))
    assert varkit.evaluate_classifier(poems[24:], model, cut=20, words=100).value("author", "accuracy") >= 0.8


def test_the_samples_of_one_work_are_held_out_together(poems):
    assert "12 groups" in varkit.evaluate_classifier(poems, labels="author", folds=2, method="delta").method


def test_richness_of_a_small_text():
    found = richness(np.array([3, 2, 1, 1, 1]))
    assert (found.type_token, found.sichel_s, found.yule_k) == (5 / 8, 1 / 5, 1e4 * (16 - 8) / 64)
    assert found.honore_h == pytest.approx(100 * math.log(8) / (1 - 3 / 5), abs=1e-3)
    assert found.brunet_w == pytest.approx(8 ** (5**-0.172), abs=1e-3)
    assert found.entropy == pytest.approx(-100 * sum(n / 8 * math.log(n / 8) for n in (3, 2, 1, 1, 1)), abs=1e-3)
    assert richness(np.ones(4)).honore_h is None


def test_delta_is_the_mean_difference():
    assert delta_distances(np.array([[1.0, -1]]), np.array([[0.0, 0], [1, 2]])).tolist() == [[1, 1.5]]


def test_a_text_is_never_its_own_evidence(poems):
    lonely, unknown = replace(poems[0], metadata={"author": "D"}), replace(poems[1], metadata={})
    first, second, *rest = varkit.writers([lonely, unknown, *poems[2:]], sample=100).texts
    assert (first.nearest, first.is_tested) == ("A", False)
    assert (second.writer, second.nearest) == (None, "B")
    assert np.mean([text.nearest == text.writer for text in rest]) > 0.8


def test_writers_without_labels(run, write):
    paths = [write(f"{n}.txt", " ".join(VOCABULARY[n:])) for n in range(2)]
    rows = run("writers", *paths, "--format", "jsonl").records()
    assert [(row["nearest"], row["type_token"], row["honore_h"]) for row in rows] == [(None, 1, None)] * 2
    assert "no scribe" in run("writers", *paths, "--label", "scribe").err.lower().replace("document has a ", "")


@pytest.mark.real_data
@pytest.mark.parametrize(("signs", "accuracy"), [(True, 0.91), (False, 0.88)])
def test_martijn_scribes_on_fifty_words(signs, accuracy):
    result = varkit.evaluate_classifier(
        benchmark.martijn(signs), labels="scribe", group_by="passage", words=50, shifts=False
    )
    assert result.value("scribe", "accuracy") >= accuracy
    assert result.value("scribe", "equal error rate") <= 0.04


@pytest.mark.real_data
def test_poets_with_each_work_held_out():
    result = varkit.evaluate_classifier(benchmark.poets(), labels="author", folds=26, min_documents=5, shifts=False)
    assert result.value("author", "accuracy") >= 0.76
    assert result.value("author", "equal error rate") <= 0.115


@pytest.mark.real_data
def test_a_martijn_scribe_who_is_left_out_is_none_of_these():
    passages = benchmark.martijn()
    held, none, own = sorted({d.value("passage") for d in passages})[::5], [], []
    for scribe in sorted({d.value("scribe") for d in passages}):
        for writer, accepted in benchmark.left_out(passages, scribe, held):
            none.append(not accepted) if writer == scribe else own.append(writer in accepted)
    assert min(np.mean(none), np.mean(own)) >= 0.85


def test_the_command_learns_scribes(run, write, charters, unknowns, tmp_path):
    lines = [json.dumps({"id": d.id, "text": d.text, "scribe": d.value("place")}) for d in charters]
    model = tmp_path / "hands.varkit"
    assert (
        run("train", "classifier", write("hands.jsonl", "\n".join(lines)), "--label", "scribe", "-o", model).status == 0
    )
    own, other = write("own.txt", unknowns[0].text), write("other.txt", "quod erat demonstrandum")
    first, second = run("classify", own, other, "-m", model, "--format", "jsonl").records()
    assert (first["scribe"]["best"], second["scribe"]["accepted"]) == ("Westhaven", [])
