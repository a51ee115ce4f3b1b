"""Verdicts on text that is unlike the corpus. All texts here are made up."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import varkit
from tests.classify.test_classifier import ENGLISH, relabelled
from tests.conftest import ROOT, made_up
from varkit import Document, UsageError
from varkit.classify import caution, shifts
from varkit.classify.grouping import grouping
from varkit.classify.verdicts import date_text
from varkit.corpus.stream import WordStream

MODERN_GERMAN = """Ich, Johann von Berge, Ritter, bekenne vor allen, die diesen Brief sehen, hören oder lesen, dass ich
dem Rate und den Bürgern der Stadt Hildesheim meinen Hof mit allem Rechte und mit aller Zubehör, an Holz, an Feld, an
Wasser und an Weide, verkauft habe. Ich und meine Erben sollen und wollen ihnen des rechte Gewähr sein, wo und wann sie
des bedürfen. Alle diese Stücke gelobe ich in Treuen stet und fest zu halten. Zeugen sind Herr Dietrich, Herr Hermann
und andere gute Leute genug."""
FAMILIES = {"Westhaven": "Brakel", "Middelveld": "Pluvier", "Noordmolen": "Quaestor", "Oosterbrink": "Zwindrecht"}


def rewritten(documents, change):
    return [replace(document, text=change(document.text)) for document in documents]


def misread(documents):
    stream = shifts.misread(WordStream.of(documents))
    texts = np.split(np.array(stream.types)[stream.ids], stream.bounds[1:-1])
    return [replace(document, text=" ".join(text)) for document, text in zip(documents, texts, strict=True)]


def with_family(document, place):
    name = FAMILIES[place]
    return replace(document, text=f"{name} {name}szoon van {name}dam {document.text} {name} {name}szoon xiiij")


def kinds(verdict):
    return {doubt.kind for doubt in verdict.doubts}


@pytest.fixture(scope="module")
def named(charters):
    return [with_family(document, document.value("place")) for document in charters]


@pytest.fixture(scope="module")
def named_model(named):
    return varkit.train_classifier(named, labels="place")


def test_a_text_from_beyond_the_corpus_gets_an_open_interval():
    corpus = made_up(300)
    model = varkit.train_classifier([d for d in corpus if 1335 <= d.date.year <= 1365], labels="date")
    early, late = ([d for d in corpus if start <= d.date.year <= start + 10] for start in (1300, 1390))
    assert np.mean([v.date.interval[0] is None and "years" in kinds(v) for v in model.classify(early)]) > 0.85
    assert np.mean([v.date.interval[1] is None for v in model.classify(late)]) > 0.85
    record = json.loads(json.dumps(model.classify(early[0])[0].to_dict()))["date"]
    assert (record["interval"][0], record["corpus_years"], record["prior"]) == (None, [1335, 1365], "uniform")


def test_there_is_no_year_where_the_text_is_probably_beyond_the_corpus(model, unknowns):
    earliest = min(unknowns, key=lambda document: document.date.year)
    (verdict,) = model.classify(replace(earliest, text=f"{earliest.text} {' '.join(ENGLISH.split()[:14])}"))
    assert (verdict.in_domain, verdict.date.year, verdict.date.interval[0]) == (True, None, None)
    assert verdict.date.before > 0.5 > verdict.date.after


@pytest.mark.parametrize(
    ("year", "interval", "text"),
    [
        (1400, (1390, 1410), "1400, between 1390 and 1410"),
        (None, (None, 1580), "before about 1580"),
        (1640, (1625, None), "after about 1625, at a guess 1640"),
        (None, (None, None), "cannot be dated; probably outside the corpus's years"),
    ],
)
def test_dates_in_words(year, interval, text):
    assert date_text(year, interval) == text


def test_the_curve_follows_the_corpus_s_sampling_only_on_request():
    def share_of_the_gap(prior):
        curve = varkit.explain(ROOT / "examples/charter.txt", "low-german-charters", prior=prior).cases[0].curve
        return sum(curve[year] for year in range(1460, 1486))  # the corpus has no charter from these years

    assert share_of_the_gap(None) > 0.3 > 0.05 > share_of_the_gap("corpus")


def test_modern_german_gets_no_verdict_unless_that_is_overridden(run, write):
    path = write("modern.txt", MODERN_GERMAN)
    (refused,) = run("classify", path, "-m", "low-german-charters", "--format", "jsonl").records()
    assert (refused["in_domain"], refused["overridden"], refused["place"]["best"]) == (False, False, None)
    assert refused["date"]["corpus_years"] == [1300, 1500]
    (forced,) = run("classify", path, "-m", "low-german-charters", "--format", "jsonl", "--anyway").records()
    assert (forced["in_domain"], forced["overridden"], forced["reason"]) == (False, True, refused["reason"])
    assert (forced["doubts"][0]["kind"], forced["place"]["accepted"]) == ("overridden", [])
    assert 0 < forced["place"]["probability"] < 0.8
    assert "REFUSED" in run("classify", path, "-m", "low-german-charters", "--format", "table", "--anyway").out


def test_the_same_words_in_other_phrases_are_not_accepted_and_get_wider_bounds(model, unknowns):
    def shuffled(text):
        words = text.split()
        return " ".join(random.Random(0).sample(words, len(words)))

    usual, odd = model.classify(unknowns), model.classify(rewritten(unknowns, shuffled))
    assert all("phrases" in kinds(v) and not v.place.accepted and v.place.probability < 0.8 for v in odd)
    assert np.mean([v.place.position.radius_km for v in odd]) > 2 * np.mean([v.place.position.radius_km for v in usual])
    assert sum(None in v.date.interval for v in odd) > sum(None in v.date.interval for v in usual)


def test_misread_letters_cost_confidence_and_not_the_verdict(model, unknowns):
    clean, noisy = model.classify(unknowns), model.classify(misread(unknowns))
    assert not any("misread" in kinds(verdict) for verdict in clean)
    assert np.mean(["misread" in kinds(verdict) for verdict in noisy]) > 0.9
    assert np.mean([b.place.accepted == a.place.accepted for a, b in zip(clean, noisy, strict=True)]) > 0.85
    assert np.mean([v.place.probability for v in noisy]) < np.mean([v.place.probability for v in clean])


def test_an_editor_s_letters_are_no_evidence(charters, unknowns):
    """One town's edition has ſ and í, and another's writes v for u."""
    editors = {"Westhaven": str.maketrans("si", "ſí"), "Noordmolen": str.maketrans("u", "v")}
    corpus = [replace(d, text=d.text.translate(editors.get(d.value("place"), {}))) for d in charters]
    model = varkit.train_classifier(corpus)
    plain = model.classify(unknowns)
    assert [verdict.place.best for verdict in plain] == [document.value("place") for document in unknowns]
    for letters in editors.values():
        edited = model.classify([replace(d, text=d.text.translate(letters)) for d in unknowns])
        assert [(v.place.accepted, v.date.year) for v in edited] == [(v.place.accepted, v.date.year) for v in plain]
    assert any("ſ" in item.spelling for item in model.classify(corpus[0])[0].place.evidence)


def test_signs_tell_scribes_apart_in_texts_that_have_them(charters):
    """Both spell alike and use both shapes of s, but one has the long one at the start of a word."""
    habits = (lambda text: text.replace(" s", " ſ"), lambda text: text.replace("s ", "ſ "))
    texts = [d for d in made_up(200) if d.value("place") == "Noordmolen"]
    corpus = [Document(d.id, habits[n % 2](d.text), {"scribe": "AB"[n % 2]}) for n, d in enumerate(texts)]
    model = varkit.train_classifier(corpus[:40], labels="scribe")
    assert [verdict.labels["scribe"].best for verdict in model.classify(corpus[40:])] == [*"AB" * 5]
    assert np.mean([v.labels["scribe"].spelling.probability for v in model.classify(texts[40:])]) < 0.7


def test_a_model_keeps_its_own_table_of_letters(write, tmp_path, charters, unknowns):
    table = write("letters.csv", "from;to\nÿ;ij\n")
    varkit.train_classifier(charters[:24], tmp_path / "model", transcription=table)
    table.unlink()
    text = unknowns[1].text
    ordinary, edited, long_s = varkit.load_classifier(tmp_path / "model").pipe(
        [text, text.replace("ij", "ÿ"), text.replace("s", "ſ")]
    )
    assert ordinary.place.ranking == edited.place.ranking != long_s.place.ranking
    assert str(tmp_path).encode() not in (tmp_path / "model").read_bytes()


def test_names_that_contradict_the_spelling_are_not_accepted(named_model, unknowns):
    own = [document for document in unknowns if document.value("place") == "Westhaven"]
    names = " ".join(with_family(Document("", ""), "Noordmolen").text.split()[:-1] * 6)
    verdicts = named_model.classify(rewritten(own, lambda text: f"{names} {text} {names}"), anyway=True)
    assert all(v.place.spelling.best == "Westhaven" and "Noordmolen" not in v.place.accepted for v in verdicts)
    assert all(v.place.probability < 0.8 for v in verdicts if v.place.best == "Noordmolen")


def test_a_dispute_shares_the_probability_with_what_spelling_says():
    posterior, sizes = np.array([[0.98, 0.01, 0.0, 0.01]] * 2), np.array([10, 10, 10])
    agreed, disputed = caution.reconciled(posterior, np.array([[0.7, 0.2, 0.1], [0.004, 0.47, 0.526]]), sizes)
    assert agreed == pytest.approx(posterior[0])
    assert disputed == pytest.approx([0.502, 0.233, 0.255, 0.01], abs=0.002)


def test_an_interval_holds_nine_tenths_of_its_curve(model, unknowns):
    for case in varkit.explain(unknowns[:20], model).cases:
        date, (first, last) = case.verdict.date, case.verdict.date.interval
        inside = sum(p for year, p in case.curve.items() if (first or 0) <= year <= (last or 9999))
        assert inside + date.before * (first is None) + date.after * (last is None) > 0.82


def test_look_alike_letters_are_mended(model, unknowns):
    rng, alike = random.Random(0), dict(zip("nucteo", "untcoe", strict=True))
    noisy = rewritten(unknowns, lambda text: "".join(alike.get(c, c) if rng.random() < 0.09 else c for c in text))
    verdicts = model.classify(noisy)
    assert np.mean([v.place.accepted == [d.value("place")] for v, d in zip(verdicts, unknowns, strict=True)]) > 0.8


def test_a_half_century_is_scored_by_whether_the_interval_meets_it(model, unknowns):
    vague = [Document(d.id, d.text, {"date": "1301-1350" if d.date.year <= 1350 else "1351-1400"}) for d in unknowns]
    assert varkit.evaluate_classifier(vague, model).value("date", "vague date: interval meets it") > 0.9


@pytest.mark.parametrize("options", [{"mask": True}, {"cut": "40"}, {"cut": 4.5}, {"cut": -1}, {"prior": "flat"}])
def test_bad_questions(model, unknowns, options):
    with pytest.raises(UsageError, match=f"{next(iter(options))} must be"):
        model.classify(unknowns[0], **options)


def test_names_numerals_and_closing_words_can_be_masked(named_model, unknowns):
    def read(document, **options):
        return {item.spelling for item in named_model.classify(document, **options)[0].place.evidence}

    document = with_family(unknowns[0], "Westhaven")
    assert "brakel" in read(document)
    assert not any("brakel" in word for word in read(document, mask="names"))
    assert not any("brakel" in word for word in read(replace(document, text=document.text.lower()), mask="names"))
    assert named_model.classify(document, cut=3)[0].words == named_model.classify(document)[0].words - 3
    (verdict,) = named_model.classify(document, mask="numerals,names", cut=3)
    assert verdict.to_dict()["unread"] == {"mask": ["names", "numerals"], "cut": 3}
    assert "names" not in verdict.place.spelling_text(verdict.unread)
    masked = named_model.classifier.masker_.masked(WordStream.of(["Brakel gaf .xiiij. ende drie Pont"]), ["numerals"])
    assert masked.types[:2] == ["brakel", "gaf"]
    assert ".xiiij." not in masked.types
    with pytest.raises(UsageError, match="names, numerals"):
        named_model.classify(document, mask="places")


@pytest.mark.parametrize("label", ["scribe", "author"])
def test_a_model_of_writers_reads_no_names(label, named, unknowns):
    model = varkit.train_classifier(relabelled(named, **{label: lambda n: named[n].value("place")}), labels=label)
    own, other = (model.classify(with_family(unknowns[0], place))[0] for place in ("Westhaven", "Noordmolen"))
    assert own.labels[label].ranking == other.labels[label].ranking
    with pytest.raises(UsageError, match="train with --mask none"):
        model.classify(unknowns[0], mask="none")


def test_writers_and_near_copies_are_held_out_together(charters):
    def grouped(documents):
        return grouping(WordStream.of(documents), {"place": [document.value("place") for document in documents]})

    assert grouped(relabelled(charters, scribe=lambda n: n % 7, collection=lambda n: n % 5)).field == "scribe"
    # With its archive held out, a town would have no texts left.
    assert grouped(relabelled(charters, archive=lambda n: n % 4, collection=lambda n: n % 5)).field == "collection"
    rng, syllables = random.Random(0), [a + b + c for a in "bdklmnrs" for b in "ao" for c in "klmnrs"]
    texts = [" ".join(rng.choices(syllables, k=60)) for _ in range(20)]
    texts.append(texts[3].replace("k", "c").replace("o", "oe") + " amen")
    numbers = grouped([Document(str(n), text, {"place": "AB"[n % 2]}) for n, text in enumerate(texts)]).numbers
    assert (numbers[3], len(set(numbers.tolist()))) == (numbers[20], 20)


def test_training_s_own_figure_is_for_new_writers(charters):
    """Each scribe has a word and a year of his own, and nothing else tells the year."""
    rng = random.Random(1)
    years = [rng.randint(1300, 1400) for _ in range(10)]
    corpus = [
        Document(d.id, f"{d.text} {'bcdfgklmnp'[n % 10] * 3}usk " * 2, {"scribe": n % 10, "year": years[n % 10]})
        for n, d in enumerate(charters)
    ]
    by_default, singly = (varkit.train_classifier(corpus, group_by=field).manifest for field in (None, "id"))
    assert by_default["training"]["held_out_by"] == "scribe"
    assert by_default["quality"]["date"]["mean_error"] > 15 > 5 > singly["quality"]["date"]["mean_error"]


def test_the_table_of_shifts(run, folder):
    records = run("evaluate", "classifier", folder, "--folds", "2", "--format", "jsonl").records()
    table = {(r["section"].removeprefix("shift: "), r["name"]): r["value"] for r in records if "shift" in r["section"]}
    assert list(dict.fromkeys(shift for shift, _ in table)) == [
        *("as given", "without names or numerals", "misread in 5% of its letters", "from another editor"),
        *("cut to 100 words", "cut to 50 words", "of an unseen place"),
        *("earlier than the corpus", "later than the corpus"),
    ]
    assert table["as given", "place: right"] == next(r["value"] for r in records if r["name"] == "accuracy")
    assert table["of an unseen place", "place: none of these"] > 0.6
    assert table["later than the corpus", "date: holds"] > 0.7 > table["later than the corpus", "date: closed"]


def test_a_model_of_format_3_says_what_it_cannot_do(unknowns):
    path = ROOT / "tests/stored/format-3-ridge.varkit"
    (verdict,) = varkit.classify(unknowns[0], path, cut=5)
    assert (None in verdict.date.interval, verdict.date.prior, verdict.place.spelling) == (False, "corpus", None)
    assert varkit.classify(Document("x", ENGLISH * 3), path, anyway=True)[0].place.accepted == []
    for options in ({"prior": "uniform"}, {"mask": "names"}):
        with pytest.raises(UsageError, match="Train it again"):
            varkit.classify(unknowns[0], path, **options)
