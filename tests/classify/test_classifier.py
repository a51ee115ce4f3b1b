import io
import random
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import varkit
from tests.conftest import made_up
from varkit import Document, InputError, UsageError
from varkit.classify.methods.catalogue import SAVED_METHODS
from varkit.classify.targets import Targets

ENGLISH = "This indenture was made between the abbot of the one part and the mayor with all his burgesses of the other "


def relabelled(documents, **fields):
    return [
        replace(d, metadata={**d.metadata, **{k: v(n) for k, v in fields.items()}}) for n, d in enumerate(documents)
    ]


def width_within_the_corpus(verdict):
    (first, last), (start, end) = verdict.date.interval, verdict.date.corpus_years
    return (last or end) - (first or start)


def test_verdicts(model, unknowns):
    verdicts = model.classify(unknowns)
    assert [verdict.place.best for verdict in verdicts] == [document.label("place") for document in unknowns]
    assert np.mean([abs(v.date.year - d.date.year) for v, d in zip(verdicts, unknowns, strict=True)]) < 12
    assert np.mean([verdict.place.accepted == [verdict.place.best] for verdict in verdicts]) > 0.85
    for verdict, document in zip(verdicts, unknowns, strict=True):
        place = verdict.place
        assert sum(ranked.probability for ranked in place.ranking) + place.elsewhere == pytest.approx(1, abs=1e-3)
        assert abs(place.position.lat - document.position.lat) * 111 <= place.position.radius_km
        assert all(document.text.split().count(item.spelling) == item.count for item in place.evidence)


def test_the_evidence_is_the_towns_own_spelling(model, unknowns):
    (verdict,) = model.classify(next(d for d in unknowns if d.label("place") == "Noordmolen"))
    assert sum("y" in item.spelling or "gh" in item.spelling for item in verdict.place.evidence) >= 8


def test_a_verdict_does_not_depend_on_its_neighbours(model, unknowns):
    alone, together = model.classify(unknowns[5])[0], model.classify(unknowns)[5]
    assert (alone.date.year, alone.place.accepted) == (together.date.year, together.place.accepted)
    assert alone.date.interval == together.date.interval
    assert alone.place.probability == pytest.approx(together.place.probability, abs=1e-3)


def test_short_texts_get_wider_intervals(model, unknowns):
    def width(words):
        verdicts = model.classify([replace(d, text=" ".join(d.text.split()[:words])) for d in unknowns])
        return np.mean([width_within_the_corpus(verdict) for verdict in verdicts if verdict.in_domain])

    assert width(25) > width(200)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "too short"),
        ("wi scepenen van der stat", "too short"),
        ("ende dat " * 50, "repetitive"),
        (ENGLISH * 3, "unlike"),
    ],
)
def test_no_verdict(model, text, reason):
    record = model.classify(Document("x", text))[0].to_dict()
    assert reason in record["reason"]
    assert (record["in_domain"], record["place"]["best"], record["place"]["accepted"]) == (False, None, [])
    assert record["date"]["year"] is None


def test_unseen_towns_can_be_rejected(charters):
    result = varkit.evaluate_classifier(charters, labels="place", group_by="place", shifts=False)
    assert result.value("place", "unseen label: none accepted") >= 0.75


def test_stray_coordinates_do_not_move_a_town(charters, unknowns):
    stray = relabelled(charters[:4], lat=lambda _: 0, lon=lambda _: 0) + relabelled(charters[4:8], lat=lambda _: 5.1)
    (verdict,) = varkit.train_classifier(stray + charters[8:], labels="place").classify(unknowns[0])
    assert verdict.place.position.lat == pytest.approx(51, abs=0.5)


def test_intervals_reach_into_a_gap_in_the_corpus():
    corpus = made_up(200)
    inside = [document for document in corpus if 1325 < document.date.year < 1375]
    model = varkit.train_classifier([document for document in corpus if document not in inside], labels="date")
    assert varkit.evaluate_classifier(inside, model).value("date", "interval coverage") > 0.8


def test_auxiliary_views_read_nothing_that_the_user_has_left_out(model, charters):
    assert list(model.classifier.views_.features_) == ["opening", "spelling"]  # these texts have no names
    assert varkit.train_classifier(charters[:12], features="spelling").classifier.views_.features_ == {}
    assert varkit.train_classifier(charters[:12], features="trigrams").classifier.views_ is None


def test_labels_that_mean_nothing_get_no_confidence(unknowns):
    rng = random.Random(0)
    shuffled = relabelled(made_up(120), place=lambda _: rng.choice("ABCD"), year=lambda _: rng.randint(1300, 1400))
    verdicts = varkit.train_classifier(shuffled).classify(unknowns)
    assert np.mean([verdict.place.probability for verdict in verdicts]) < 0.45
    assert np.mean([width_within_the_corpus(verdict) for verdict in verdicts]) > 75


def test_copies_do_not_vouch_for_each_other():
    rng = random.Random(0)
    shuffled = relabelled(made_up(60), place=lambda _: rng.choice("AB"))
    assert varkit.evaluate_classifier(shuffled * 2, labels="place", folds=3).value("place", "accuracy") < 0.7


def test_grouped_folds_hide_the_group(charters):
    # Each town's texts are one scribe's, and two scribes share a label that their spelling does not.
    mixed = relabelled(charters, scribe=lambda n: n % 4, school=lambda n: "AB"[n % 4 in (0, 3)])
    evaluate = partial(varkit.evaluate_classifier, mixed, labels="school", features="trigrams")
    assert evaluate(folds=3).value("school", "accuracy") > 0.95
    assert evaluate(group_by="scribe").value("school", "accuracy") < 0.6


def test_evaluation_has_baselines_and_the_thesis_date_classes():
    corpus = made_up(130)
    result = varkit.evaluate_classifier(relabelled(corpus, year=lambda n: corpus[n].date.year + 50), folds=3)
    baselines = {measure.name: measure.baseline for measure in result.measures["place"]}
    assert baselines["accuracy"] == pytest.approx(0.25, abs=0.02)
    assert baselines["FRF"] > 0.4
    assert [found.name for found in result.classes["centuries"]] == ["1301-1400", "1401-1500"]
    assert all(result.value(kind, "FRF") < 0.35 for kind in ("centuries", "decades", "windows", "halves"))


def test_scoring_a_model(model, charters, unknowns):
    assert varkit.evaluate_classifier(unknowns, model).value("place", "accuracy") == 1
    refused = [replace(d, text=ENGLISH) for d in unknowns[:30]] + unknowns[30:]
    assert varkit.evaluate_classifier(refused, model).value("place", "accuracy") == 0.5
    with pytest.raises(InputError, match="trained on 80 of these"):
        varkit.evaluate_classifier(charters, model, cut=5)


def test_rare_places_are_ranked_and_regions_are_no_rivals(charters, unknowns):
    corpus = [d for n, d in enumerate(charters) if d.label("place") != "Noordmolen" or n < 12]
    corpus += relabelled(made_up(8, seed=5)[::4], place=lambda _: "region Westhaven")
    verdicts = varkit.train_classifier(corpus, labels="place").classify(unknowns[2::4])
    assert np.mean([verdict.place.best == "Noordmolen" for verdict in verdicts]) > 0.8
    assert len(verdicts[0].place.ranking) == 4


@pytest.mark.parametrize("count", [5, 6, 8, 12])
@pytest.mark.parametrize("method", SAVED_METHODS)
def test_tiny_corpora_train(count, method, unknowns):
    (verdict,) = varkit.train_classifier(made_up(count), method=method).classify(unknowns[0])
    assert not verdict.in_domain or 0 <= verdict.place.probability < 1
    assert (verdict.date is None) == (count < 10)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"place": lambda _: "", "year": lambda _: ""}, "no document has a place; no documents have a date"),
        ({"place": lambda _: "Gent", "year": lambda _: 1350}, "the only place is Gent.*all documents are from 1350"),
        ({"year": lambda n: 1300 + n if n else 132}, "the year 132 is far from the others"),
        ({"lat": lambda _: "north"}, "lat is 'north'"),
    ],
)
def test_corpora_that_teach_nothing(charters, fields, message):
    with pytest.raises(InputError, match=message):
        varkit.train_classifier(relabelled(charters, **fields))


@pytest.mark.parametrize(
    "options",
    [*({"method": method} for method in SAVED_METHODS), {"features": "spelling,rules", "rules": "middle-dutch"}],
)
def test_a_saved_model_answers_as_the_trained_one(tmp_path, charters, unknowns, options):
    charters, unknowns = charters[:24], unknowns[:8]
    trained = varkit.train_classifier(charters, tmp_path / "first", **options)
    assert varkit.classify(unknowns, tmp_path / "first") == trained.classify(unknowns)
    varkit.train_classifier(charters, tmp_path / "second", **options)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_comparison_methods_are_not_saved(tmp_path, charters):
    with pytest.raises(UsageError, match="cannot be saved"):
        varkit.train_classifier(charters, tmp_path / "model", method="svm")


def rewritten(path, name, change):
    content = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(content, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return content.getvalue()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: b"", "not a varkit model"),
        (lambda path: path.read_bytes()[:9000], "damaged"),
        (lambda path: path.read_bytes()[:9000] + b"xx" + path.read_bytes()[9002:], "damaged"),
        (lambda path: rewritten(path, "state.json", lambda b: b.replace(b"pool_", b"pond_")), "damaged"),
        (lambda path: rewritten(path, "state.json", lambda b: b.replace(b"arrays/1.", b"arrays/2.")), "damaged"),
        (
            lambda path: rewritten(path, "manifest.json", lambda b: b.replace(b'_version": ', b'_version": 9')),
            "Upgrade varkit",
        ),
        (lambda path: rewritten(path, "manifest.json", lambda b: b.replace(b'"classifier', b'"tagger')), "is a tagger"),
    ],
)
def test_broken_models(write, model_path, damage, message):
    with pytest.raises(InputError, match=message):
        varkit.load_classifier(write("broken.varkit", damage(model_path)))


def test_a_large_corpus_s_sample_has_texts_of_every_target():
    targets = Targets({"place": ["A"] * 990 + [None] * 10}, [None] * 990 + [1300] * 10, None)
    assert set(range(990, 1000)) < set(targets.sample(100).tolist())
