import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree, html

import varkit
from tests.conftest import ROOT
from varkit import report
from varkit.corpus.geography import kilometres, to_vectors
from varkit.report.maps import Map

HOSTILE = '</script><img src=x onerror="document.title=1">$\\x$ {{1}} __proto__'
OLD_LETTERS = "ſþȝꝫꝑ⁊ᵗ\u0364\u0366"


@pytest.fixture(scope="module")
def explanation(model, unknowns):
    odd = replace(unknowns[0], id=HOSTILE, text=f"{unknowns[0].text} {HOSTILE[:40]} constructor")
    return varkit.explain([odd, varkit.Document("scrap", "ſo þat")], model)


@pytest.fixture(scope="module")
def evaluation(charters, unknowns, model):
    misfiled = [replace(unknowns[0], metadata={"place": "Oosterbrink", "year": "1420"}), *unknowns[1:]]
    return varkit.evaluate_classifier(misfiled, model, by_length=True)


def test_the_evidence_is_what_the_training_texts_hold(explanation, charters, model, unknowns):
    case, scrap = explanation.cases
    assert case.verdict == model.classify(case.document)[0]
    outside = case.verdict.date.before + case.verdict.date.after
    assert (sum(case.curve.values()) + outside, scrap.curve, scrap.nearest) == (pytest.approx(1, abs=1e-3), {}, [])
    for place, count in explanation.spreads["place"].spellings["zonder"].items():
        assert count == sum("zonder" in d.text.split() for d in charters if d.value("place") == place)
    assert case.nearest[0].labels == {"place": unknowns[0].value("place")}
    assert varkit.explain(charters[3], model).cases[0].nearest[0].id == charters[3].id


def test_the_page_holds_the_text_as_text_and_needs_nothing_else(explanation):
    page = html.fromstring(report.of(explanation).html())
    assert page.find_class("text")[0].text_content() == explanation.cases[0].document.text
    marked = {span.text for span in page.find_class("text")[0].find_class("for-label")}
    assert marked == {item.spelling for item in explanation.verdicts[0].place.evidence}
    assert page.xpath("//img") == []
    assert all(link.startswith(("#", "data:")) for _, _, link, _ in page.iterlinks())
    assert "too short to judge" in page.text_content()


def test_without_coordinates_there_is_no_map(charters, unknowns):
    plain = [replace(d, metadata={"place": f"_{HOSTILE[-22:]} {d.value('place')}"}) for d in charters[:24]]
    shown = report.of(varkit.explain(unknowns[0], varkit.train_classifier(plain)))
    assert list(shown.charts) == ["1-charter00-place"]
    assert "$\\x$ {{1}}" in "".join(etree.fromstring(shown.charts["1-charter00-place"].inline()).itertext())


def test_a_misfiled_charter_is_the_most_doubted(evaluation):
    assert evaluation.doubted_labels("place")[0].id == evaluation.doubted_dates()[0].id == "charter00"
    matrix = evaluation.acceptance["place"]
    assert 1 - np.diag(matrix.shares) == pytest.approx([c.frr for c in evaluation.classes["place"]])
    assert list(evaluation.by_length) == [25, 50, 100]


def test_figures_are_saved_in_every_format_with_their_numbers(run, model_path, folder, tmp_path):
    arguments = ["classify", folder / "charter00.txt", "-m", model_path, "--figures", tmp_path / "figures"]
    assert run(*arguments, "--figure-format", "svg,png,pdf").status == 0
    starts = {path.suffix: path.read_bytes()[:4] for path in (tmp_path / "figures").glob("*-map.*")}
    assert starts == {".svg": b"<?xm", ".png": b"\x89PNG", ".pdf": b"%PDF", ".tsv": b"plac"}
    with (tmp_path / "figures" / "1-charter00-date.tsv").open() as file:
        assert sum(float(row["probability"]) for row in csv.DictReader(file, delimiter="\t")) == pytest.approx(1, 1e-3)
    assert "--force" in run(*arguments).err


def test_a_page_never_replaces_an_input_or_is_no_page(run, model_path, write):
    text = write("charter.html", "wi scepenen")
    arguments = ["classify", text, "--input-format", "text", "-m", model_path, "--force", "--report"]
    assert "one of the inputs" in run(*arguments, text).err
    assert "--figures" in run(*arguments, text.with_suffix(".pdf")).err
    assert text.read_text() == "wi scepenen"


def test_the_map_keeps_distances_and_knows_land_from_sea():
    lübeck, riga, baltic = (53.87, 10.69), (56.9, 24.2), (55.8, 18.0)
    area = Map([lübeck, riga])
    points = area.project([lübeck, riga, baltic])
    assert np.hypot(*(points[0] - points[1])) == pytest.approx(kilometres(*to_vectors(np.array([lübeck, riga]))), 0.01)
    assert area._layers["land"].contains_points(points).tolist() == [True, True, False]
    assert Map([(50, 70)])._layers["land"].contains_point((0, 0))


def test_the_font_has_the_old_letters():
    from matplotlib.ft2font import FT2Font

    assert {*map(ord, OLD_LETTERS)} <= FT2Font(str(report.chart.ASSETS / "junicode.otf")).get_charmap().keys()


def opened(browser, result, path, width):
    report.of(result).save(path)
    page, troubles = browser.new_page(viewport={"width": width, "height": 700}, offline=True), []
    page.on("pageerror", lambda error: troubles.append(error.message))
    page.on("console", lambda message: troubles.append(message.text))
    page.goto(path.as_uri())
    return page, troubles


@pytest.mark.browser
@pytest.mark.parametrize("width", [360, 1280])
def test_choosing_a_spelling_shows_where_it_is_attested(browser, explanation, tmp_path, width):
    page, troubles = opened(browser, explanation, tmp_path / "page.html", width)
    page.click("[data-form=zonder]")
    count = explanation.spreads["place"].spellings["zonder"]["Westhaven"]
    assert re.search(rf"Westhaven\s+{count} of 20", page.inner_text("#attested"))
    assert page.locator("#attested circle").count() == 4
    page.click("#attested button")
    page.click("[data-form=constructor]")
    assert "No labelled training text" in page.inner_text("#attested")
    with page.expect_download() as download:
        page.click("a[data-svg]")
    assert etree.parse(download.value.path()).getroot().tag.endswith("svg")
    assert (troubles, page.evaluate("document.documentElement.scrollWidth")) == ([], width)


@pytest.mark.browser
@pytest.mark.parametrize("kind", ["evaluation", "dialects", "unplaced", "writers", "breaks", "known"])
def test_every_page_fits_a_phone(browser, kind, evaluation, charters, tmp_path):
    hands = ROOT / "examples" / "two-hands.txt"
    result = {
        "evaluation": lambda: evaluation,
        "dialects": lambda: varkit.dialects(charters, words="huys"),
        "unplaced": lambda: varkit.dialects([replace(d, metadata={"place": d.value("place")}) for d in charters[:2]]),
        "writers": lambda: varkit.writers([replace(charters[0], metadata={}), *charters[1:]], label="place"),
        "breaks": lambda: varkit.breaks(hands),
        "known": lambda: varkit.breaks(hands, known=[("West", 1, 400), ("East", 1200, None)]),
    }[kind]()
    page, troubles = opened(browser, result, tmp_path / "page.html", 360)
    assert page.locator("figure svg").count() == len(report.of(result).charts) > 1
    assert (troubles, page.evaluate("document.documentElement.scrollWidth")) == ([], 360)


def test_a_text_from_a_place_without_coordinates_gets_no_position(charters, unknowns):
    known = [replace(d, metadata={**d.metadata, "lat": ""}) if n % 4 == 0 else d for n, d in enumerate(charters[:40])]
    found = varkit.explain(unknowns[:2], varkit.train_classifier(known, labels="place"))
    assert [(v.place.best, bool(v.place.position)) for v in found.verdicts] == [
        ("Westhaven", False),
        ("Middelveld", True),
    ]
    assert "not shown: Westhaven" in report.of(found).charts["1-charter00-map"].caption


@pytest.mark.parametrize("label", ["place", "date"])
def test_an_evaluation_of_one_label_has_its_figures(charters, label):
    result = varkit.evaluate_classifier(charters[:48], labels=label, folds=2, method="delta", by_length=True)
    assert {name.split("-")[0] for name in report.of(result).charts} == {label}


@pytest.mark.parametrize(
    ("arguments", "figure", "header"),
    [
        (["evaluate", "classifier", "--label", "place", "--folds", "2"], "place-by-length", "words\twrong\trefused"),
        (["dialects", "--rule", "a>ae"], "trace-1-a-ae-timeline", "period\tspelling\ttimes\tchances\tshare"),
        (["writers", "--label", "place"], "components", "text\tplace\tfirst\tsecond"),
        (["breaks", "--wording"], "evidence", "curve\tword\tlog-odds"),
    ],
    ids=["evaluate", "dialects", "writers", "breaks"],
)
def test_each_command_saves_its_figures_with_their_numbers(run, folder, tmp_path, arguments, figure, header):
    source = ROOT / "examples" / "two-hands.txt" if "breaks" in arguments else folder
    assert run(*arguments, source, "--figures", tmp_path).status == 0
    first, *rows = (tmp_path / f"{figure}.tsv").read_text("utf-8").splitlines()
    assert (first, len(rows) > 2) == (header, True)
    assert etree.parse(tmp_path / f"{figure}.svg").getroot().tag.endswith("svg")
