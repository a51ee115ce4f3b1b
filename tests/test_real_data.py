"""Floors a little under the figures in docs/results.md."""

import json
import subprocess
import sys

import numpy as np
import pytest

import varkit
from benchmarks import corpora, grouping, normalising, shifts, tagging
from varkit.models.catalogue import find_model

pytestmark = pytest.mark.real_data


def test_ren():
    result = varkit.evaluate_classifier(corpora.ren(), cut=corpora.DATING_CLAUSE, prior="corpus")
    assert result.value("place", "accuracy") >= 0.98
    assert result.value("place", "FRF") <= 0.09
    assert result.value("place", "calibration error") <= 0.085
    assert result.value("date", "mean error in years") <= 9.5
    assert 0.87 <= result.value("date", "interval coverage") <= 0.94
    assert result.value("texts", "refused") <= 0.01
    for shift in ("misread in 5% of its letters", "from another editor"):
        assert result.value(shift, "place: accepted") >= 0.9 * result.value("as given", "place: accepted")
    assert result.value("of an unseen place", "place: none of these") >= 0.7


@pytest.mark.parametrize("features", ["default", "spelling"])
def test_ren_towns_left_out(features):
    options = {"labels": "place", "features": features, "group_by": "place", "folds": 15, "shifts": False}
    result = varkit.evaluate_classifier(corpora.ren(), cut=40, **options)
    assert result.value("place", "unseen label: none accepted") >= 0.72
    assert result.value("place", "unseen label: radius coverage") >= 0.8


def test_flanders():
    result = varkit.evaluate_classifier(corpora.flanders(), cut=corpora.DATING_CLAUSE, shifts=False)
    assert result.value("place", "accuracy") >= 0.96
    assert result.value("date", "mean error in years") <= 7


def test_letters_from_beyond_the_corpus_and_by_new_writers():
    letters = corpora.letters()
    inside = [d for d in letters if 1572 <= d.date.year <= 1645]
    strangers = set(sorted({d.value("scribe") for d in inside})[::3])
    model = varkit.train_classifier([d for d in inside if d.value("scribe") not in strangers], labels="date")
    outside = [d for d in letters if not 1547 <= d.date.year <= 1670]
    assert np.mean(list(map(shifts.meets, model.classify(outside), outside))) >= 0.85
    result = varkit.evaluate_classifier([d for d in inside if d.value("scribe") in strangers], model, shifts=False)
    assert result.value("date", "year given") >= 0.85
    assert result.value("date", "interval closed") > 0.5
    assert result.value("date", "interval coverage") >= 0.85


def test_the_packaged_model_on_other_genres():
    texts = corpora.read("charters/ren-other.dev.jsonl")
    verdicts = varkit.classify(texts, "low-german-charters")
    assert np.mean(list(map(shifts.meets, verdicts, texts))) >= 0.9
    assert shifts.claims(verdicts, texts)[False] == 0


def test_writers_of_short_letters():
    assert min(map(np.mean, shifts.writer_trials())) >= 0.85


def test_norway(tmp_path):
    varkit.train_classifier(corpora.norway(), tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 50e6
    result = varkit.evaluate_classifier(corpora.norway("dev"), tmp_path / "model")
    assert result.value("place", "accuracy") >= 0.72
    assert result.value("date", "mean error in years") <= 6


def test_the_packaged_model_refuses_other_languages():
    model = varkit.load_classifier("low-german-charters")
    assert not any(verdict.in_domain for verdict in model.classify(corpora.norway("dev")))
    assert sum(verdict.in_domain for verdict in model.classify(corpora.flanders())) <= 0.2 * 147


def test_new_passages_by_known_scribes_are_not_refused():
    passages = corpora.read("writers/martijn-scribes.jsonl")
    assert (
        varkit.evaluate_classifier(passages, labels="scribe", group_by="passage", folds=3, shifts=False).value(
            "texts", "refused"
        )
        < 0.03
    )


def test_groups_without_lemmas():
    precision, recall = grouping.scores(corpora.read("charters/ren-tagged.conllu"))["varkit"]
    assert precision >= 0.8
    assert recall >= 0.45


@pytest.mark.parametrize("name", ["cg-lit.dev.tsv", "gysseling-ambtelijk.dev.tsv", "ren-texts.dev.conllu"])
def test_names_are_known_in_each_tagset(name):
    corpus = corpora.read(f"tagging/{name}")
    assert varkit.variants(corpus).summary["names"].tokens > 100
    assert {"g", "gh"} in [set(rule[:2]) for rule in varkit.rules(corpus).rules()]


def test_every_ren_word_is_found_in_its_written_text():
    for document in corpora.read("charters/ren-tagged.conllu"):
        found = ["".join(document.text[slice(*span)].split()) for span in document.word_spans()]
        assert found == [word.form for word in document.words]


def test_a_benchmark_set_beats_the_published_figure_by_the_outside_scorer_too(run, tmp_path):
    stem, _, published = corpora.NORMALISING["Icelandic"]
    train, dev = (corpora.DATA / "normalise" / f"{stem}.{part}.tsv" for part in ("train", "dev"))
    assert run("train", "normaliser", train, "-o", tmp_path / "m").status == 0
    assert run("normalise", dev, "-m", tmp_path / "m", "--threshold", 0, "-o", tmp_path / "out.tsv").status == 0
    scorer = [sys.executable, corpora.DATA.parent / "tools" / "score.py", "normalise", dev, tmp_path / "out.tsv"]
    accuracy = json.loads(subprocess.run(scorer, capture_output=True, check=True).stdout)["accuracy"]
    assert accuracy > float(published) + 2
    assert 100 * varkit.evaluate_normaliser(dev, tmp_path / "m").value("accuracy") == pytest.approx(accuracy, abs=0.01)


def test_english(english):
    pulter = corpora.pairs("english-pulter.dev")
    assert varkit.evaluate_normaliser(corpora.pairs("english-tempest.dev"), english).value("accuracy") >= 0.98
    assert varkit.evaluate_normaliser(pulter, english).value("accuracy") >= 0.95
    precision, recall = normalising.precision_and_recall(pulter, english)
    assert precision >= 0.95 and recall >= 0.75
    before, after = normalising.errors_before_and_after_adapting(pulter, english)
    assert after <= 0.8 * before


def test_dutch():
    assert normalising.clin_bleu(varkit.load_normaliser("early-modern-dutch")) >= 0.7


def test_a_word_list_alone_teaches_german():
    stem, language, _ = corpora.NORMALISING["RIDGES"]
    text = varkit.Document("old", corpora.pairs(f"{stem}.train").text)
    model = varkit.train_normaliser(text, lexicon=corpora.word_list(language))
    assert varkit.evaluate_normaliser(corpora.pairs(f"{stem}.dev"), model).value("accuracy") >= 0.7


def test_the_tagger_on_charters():
    model = varkit.train_tagger(tagging.part("gysseling-ambtelijk", "train"))
    result = varkit.evaluate_tagger(tagging.part("gysseling-ambtelijk", "dev"), model)
    every, _, unseen = result.scores
    assert (every.tag >= 0.89, every.lemma >= 0.849, unseen.lemma >= 0.48) == (True, True, True)
    assert result.calibration_error <= 0.04


def test_the_packaged_tagger():
    result = varkit.evaluate_tagger(tagging.part("ren-texts", "dev"), "middle-low-german")
    assert result.separation[-1].found >= 0.969
    assert result.scores[0].lemma >= 0.92
    assert find_model("middle-low-german").stat().st_size <= 12_000_000


def test_fragments_of_other_genres_do_not_sink_into_one_town():
    texts = corpora.read("charters/ren-other.dev.jsonl")
    fragments = [" ".join(d.text.split()[:100]) for d in texts if d.value("place") != "Riga"]
    verdicts = varkit.load_classifier("low-german-charters").pipe(fragments)
    assert np.mean(["Riga" in verdict.place.accepted for verdict in verdicts]) <= 0.04
